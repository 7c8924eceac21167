// The reference servers, with the client of the handshake generation.

import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { test, type TestContext } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { installed, openSite, said } from "./site.ts";

async function connect(t: TestContext, policy: object, words: string[]) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { tasks: {} } });
  t.after(() => client.close());
  const site = await openSite(t, policy);
  const { env, cwd } = site;
  await client.connect(
    new StdioClientTransport({ command: "sayso", args: ["mcp", ...words], env, cwd, stderr: "ignore" }),
  );
  return { site, client };
}

test("server-filesystem: a rejected write_file leaves no file", { timeout: 180_000 }, async (t) => {
  const rules = [{ tool: "files/read_*", path: "./**", mode: "run" }];
  const { site, client } = await connect(t, { rules }, [
    "--name",
    "files",
    "--",
    installed("mcp-server-filesystem"),
    "..",
  ]);
  const call = (name: string, path: string, more = {}) =>
    client.callTool({ name, arguments: { path: `${site.cwd}/${path}`, ...more } });

  const rejected = call("write_file", "no.txt", { content: "no" });
  const request = await site.pending("no.txt");
  assert.deepEqual([request.tool, request.context.paths], ["files/write_file", [`${site.cwd}/no.txt`]]);
  await site.server.decide(request, "reject", { reason: "Not there" });
  assert.match(said(await rejected), /Not there/);
  assert.ok(!existsSync(`${site.cwd}/no.txt`));

  const approved = call("write_file", "yes.txt", { content: "yes" });
  await site.server.decide(await site.pending("yes.txt"), "approve");
  await approved;
  assert.equal(readFileSync(`${site.cwd}/yes.txt`, "utf8"), "yes");
  assert.equal(said(await call("read_text_file", "yes.txt")), "yes");

  // The server marks this tool read-only, and would follow the link.
  symlinkSync("../server.db", `${site.cwd}/link`);
  const outside = call("read_text_file", "link");
  await site.server.decide(await site.pending("server.db"), "reject", { reason: "Outside the project" });
  assert.equal((await outside).isError, true);
});

test("server-everything: its features pass through, and it never sees the key", { timeout: 180_000 }, async (t) => {
  const rules = [{ tool: "{get-*,trigger-*}", mode: "run" }];
  const { site, client } = await connect(t, { rules }, ["--", installed("mcp-server-everything")]);
  await client.ping();
  await client.listTools();
  assert.ok((await client.listPrompts()).prompts.length > 0);
  const [{ uri }] = (await client.listResources()).resources;
  assert.equal((await client.readResource({ uri })).contents[0].uri, uri);

  const environment = said(await client.callTool({ name: "get-env" }));
  assert.ok(environment.includes(site.env.HOME) && !environment.includes(site.env.SAYSO_TOKEN));

  const steps: number[] = [];
  const slow = { name: "trigger-long-running-operation", arguments: { duration: 1, steps: 2 } };
  await client.callTool(slow, undefined, { onprogress: ({ progress }) => steps.push(progress) });
  assert.equal(steps[0], 1);

  // The task exists before anyone has decided, and then stands for the one that the server makes.
  const research = { name: "simulate-research-query", arguments: { topic: "otters" } };
  let ended, request;
  for await (ended of client.experimental.tasks.callToolStream(research, CallToolResultSchema, { task: {} })) {
    if (ended.type === "taskCreated") request = await site.server.decide(await site.pending("otters"), "approve");
  }
  assert.ok(ended?.type === "result", JSON.stringify(ended));
  assert.match(said(ended.result), /otters/);
  await site.recorded(request.id, "succeeded");
});
