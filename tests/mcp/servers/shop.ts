// A server of both generations whose tools append to the file `ran`. It speaks stdio, or with the argument `http` it
// prints the address that it listens on.

import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { McpServer, acceptedContent, createMcpHandler, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function did(text: string) {
  appendFileSync("ran", `${text}\n`);
  return { content: [{ type: "text" as const, text }] };
}

function create() {
  const mcp = new McpServer({ name: "shop", version: "1" });
  const item = z.object({ item: z.string().meta({ "x-mcp-header": "Item" }) });
  mcp.registerTool("look", { inputSchema: item }, ({ item }) => did(`looked at ${item}`));
  mcp.registerTool("order", { inputSchema: item }, ({ item }) => did(`ordered ${item}`));
  mcp.registerTool("ship", { inputSchema: item }, ({ item }, context) => {
    const requestedSchema = z.object({ city: z.string() });
    const city = acceptedContent(context.mcpReq.inputResponses, "where", requestedSchema)?.city;
    if (city) return did(`shipped ${item} to ${city}`);
    return inputRequired({ inputRequests: { where: inputRequired.elicit({ message: "Where to?", requestedSchema }) } });
  });
  return mcp;
}

if (process.argv[2] === "http") {
  const handler = createMcpHandler(create);
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? new Uint8Array(await buffer(request)) : undefined;
    const init = { method: request.method, headers: request.headers as Record<string, string>, body };
    const reply = await handler.fetch(new Request(`http://${request.headers.host}${request.url}`, init));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    Readable.from(reply.body ?? []).pipe(response);
  });
  server.listen(0, "127.0.0.1", () => console.error(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`));
} else {
  serveStdio(create);
}
