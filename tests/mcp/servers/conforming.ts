// A server of the handshake generation with what the conformance suite asks for. It speaks stdio, or with the argument
// `http` it prints the address that it listens on.

import { randomUUID } from "node:crypto";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const words = (text: string) => ({ type: "text" as const, text });
const image = { type: "image" as const, data: "iVBORw0KGgo=", mimeType: "image/png" };
const embedded = (uri: string) => ({ type: "resource" as const, resource: { uri, mimeType: "text/plain", text: "…" } });

function addTools(mcp: McpServer) {
  const fixed = {
    test_simple_text: [words("Hello")],
    test_image_content: [image],
    test_audio_content: [{ type: "audio" as const, data: "UklGRg==", mimeType: "audio/wav" }],
    test_embedded_resource: [embedded("test://embedded-resource")],
    test_multiple_content_types: [words("Hello"), image, embedded("test://mixed-content-resource")],
  };
  for (const [name, content] of Object.entries(fixed)) mcp.tool(name, "Fixed content", () => ({ content }));
  mcp.tool("test_error_handling", "Fails", () => ({ content: [words("It failed")], isError: true }));
  mcp.tool("test_tool_with_logging", "Logs", async ({ sendNotification }) => {
    for (const data of ["started", "working", "done"]) {
      await sendNotification({ method: "notifications/message", params: { level: "info", data } });
      await sleep(20);
    }
    return { content: [words("Logged")] };
  });
  mcp.tool("test_tool_with_progress", "Reports progress", async ({ sendNotification, _meta }) => {
    for (const progress of [0, 50, 100]) {
      const params = { progressToken: _meta?.progressToken ?? 0, progress, total: 100 };
      await sendNotification({ method: "notifications/progress", params });
      await sleep(20);
    }
    return { content: [words("Done")] };
  });
  mcp.tool("test_sampling", "Asks the client's model", { prompt: z.string() }, async ({ prompt }, { sendRequest }) => {
    const params = { messages: [{ role: "user" as const, content: words(prompt) }], maxTokens: 100 };
    const reply = await sendRequest({ method: "sampling/createMessage", params }, types.CreateMessageResultSchema);
    return { content: [words(JSON.stringify(reply))] };
  });
  mcp.tool("test_elicitation", "Asks the user", { message: z.string() }, async ({ message }, { sendRequest }) => {
    const requestedSchema = { type: "object" as const, properties: { username: { type: "string" as const } } };
    const params = { message, requestedSchema };
    const reply = await sendRequest({ method: "elicitation/create", params }, types.ElicitResultSchema);
    return { content: [words(JSON.stringify(reply))] };
  });
}

function create() {
  const capabilities = { logging: {}, completions: {}, resources: { subscribe: true } };
  const mcp = new McpServer({ name: "conforming", version: "1" }, { capabilities });
  addTools(mcp);
  const about = { description: "For the suite" };
  const text = ({ href }: URL) => ({ contents: [{ uri: href, mimeType: "text/plain", text: href }] });
  mcp.registerResource("text", "test://static-text", about, text);
  mcp.registerResource("data", new ResourceTemplate("test://template/{id}/data", { list: undefined }), about, text);
  mcp.registerResource("binary", "test://static-binary", about, ({ href }) => ({
    contents: [{ uri: href, mimeType: image.mimeType, blob: image.data }],
  }));
  const prompt = (content: types.ContentBlock) => ({ messages: [{ role: "user" as const, content }] });
  mcp.prompt("test_simple_prompt", "Text", () => prompt(words("Hello")));
  mcp.prompt("test_prompt_with_image", "An image", () => prompt(image));
  mcp.prompt("test_prompt_with_arguments", "Both", { arg1: z.string(), arg2: z.string() }, (given) =>
    prompt(words(JSON.stringify(given))),
  );
  mcp.prompt("test_prompt_with_embedded_resource", "A resource", { resourceUri: z.string() }, ({ resourceUri }) =>
    prompt(embedded(resourceUri)),
  );
  mcp.server.setRequestHandler(types.SubscribeRequestSchema, () => ({}));
  mcp.server.setRequestHandler(types.UnsubscribeRequestSchema, () => ({}));
  mcp.server.setRequestHandler(types.CompleteRequestSchema, () => ({ completion: { values: [] } }));
  return mcp;
}

if (process.argv[2] === "http") {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  const app = createMcpExpressApp();
  app.all("/mcp", async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport!),
      });
      await create().connect(transport);
    }
    await transport.handleRequest(request, response, request.body);
  });
  const server = app.listen(0, "127.0.0.1", () => {
    console.error(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`);
  });
} else {
  await create().connect(new StdioServerTransport());
}
