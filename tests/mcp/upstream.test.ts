// HTTP servers that are guarded, drop their streams or are not there.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { run } from "../support/server.ts";
import { openSite } from "./site.ts";

/** What a stdio client reads after one allowed call to a server that answers as `listener` does. */
async function callThrough(t: TestContext, listener: RequestListener, words: string[] = []) {
  const { env, cwd } = await openSite(t);
  const upstream = createServer(listener);
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  t.after(() => upstream.close().closeAllConnections());
  const url = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}/mcp?key=hunter2`;
  const proxy = run("sayso", ["mcp", "--upstream", url, ...words], { env, cwd });
  proxy.child.stdin!.write('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"look"}}\n');
  proxy.child.stdout!.once("data", () => proxy.child.stdin!.end());
  return (await proxy).stdout;
}

test("a stream that breaks is resumed, and the call is not made again", async (t) => {
  const seen: unknown[] = [];
  const response = '{"jsonrpc":"2.0","id":1,"result":{"n":9007199254740993}}';
  const answer: RequestListener = ({ method, headers }, reply) => {
    seen.push([method, headers.authorization, headers["last-event-id"]]);
    reply.writeHead(200, { "content-type": "text/event-stream" });
    reply.end(method === "POST" ? "id: 7\r\nretry: 10\r\ndata:\r\n\r\n" : `data: ${response}\n\n`);
  };
  assert.equal(await callThrough(t, answer, ["--header", "Authorization: Bearer theirs"]), `${response}\n`);
  assert.deepEqual(seen, [
    ["POST", "Bearer theirs", undefined],
    ["GET", "Bearer theirs", "7"],
  ]);
});

test("a server that gives no response is named as the cause, without its address", async (t) => {
  const failures: [RequestListener, RegExp][] = [
    [(_, reply) => reply.writeHead(401).end("Sign in"), /HTTP 401 Unauthorized.*Sign in/],
    [(_, reply) => reply.writeHead(307, { location: "/elsewhere" }).end(), /HTTP 307/],
    [(request) => request.socket.destroy(), /cannot reach the MCP server/],
  ];
  for (const [listener, cause] of failures) {
    const { id, error } = JSON.parse(await callThrough(t, listener));
    assert.equal(id, 1);
    assert.match(error.message, cause);
    assert.doesNotMatch(error.message, /hunter2/);
  }
});
