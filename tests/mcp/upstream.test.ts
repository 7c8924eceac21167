// HTTP servers that are guarded, drop their streams or are not there.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { run } from "../support/server.ts";
import { openSite } from "./site.ts";

async function startUpstream(t: TestContext, listener: RequestListener) {
  const upstream = createServer(listener);
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  t.after(() => upstream.close().closeAllConnections());
  return `http://127.0.0.1:${(upstream.address() as AddressInfo).port}/mcp?key=hunter2`;
}

/** What a stdio client reads after one allowed call to a server that answers as `listener` does. */
async function callThrough(t: TestContext, listener: RequestListener, words: string[] = []) {
  const { env, cwd } = await openSite(t);
  const url = await startUpstream(t, listener);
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

test("an HTTP client needs the proxy's secret, which lasts across restarts and never reaches the upstream", async (t) => {
  const site = await openSite(t);
  const seen: unknown[] = [];
  const upstream = await startUpstream(t, ({ url, headers }, reply) => {
    seen.push([url, headers.authorization]);
    reply.writeHead(200, { "content-type": "application/json" }).end('{"jsonrpc":"2.0","id":1,"result":{}}');
  });
  const start = async (...words: string[]) => new URL(await site.serve(["--upstream", upstream, ...words]));
  const [first, again, named, chosen] = await Promise.all([
    start(),
    start(),
    start("--name", "other"),
    start("--secret", "correct-horse-battery"),
  ]);
  const secret = first.pathname.split("/")[1];
  const ping = async (url: URL | string, token = "theirs") => {
    const body = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
    return (await fetch(url, { method: "POST", body, headers: { authorization: `Bearer ${token}` } })).status;
  };
  const refused = [ping(first.origin), ping(named.origin, secret), ping(chosen), ping(chosen.origin, secret)];
  assert.deepEqual(await Promise.all(refused), [403, 403, 403, 403]);
  assert.equal((await fetch(`${first.origin}/mcp`, { method: "DELETE" })).status, 403);
  const admitted = [await ping(first), await ping(again.origin, secret)];
  assert.deepEqual([...admitted, await ping(chosen.origin, "correct-horse-battery")], [200, 200, 200]);
  assert.deepEqual(
    seen,
    ["Bearer theirs", undefined, undefined].map((token) => ["/mcp?key=hunter2", token]),
  );
  const weak = run("sayso", ["mcp", "--listen", "127.0.0.1:0", "--secret", "short"], { env: site.env });
  await assert.rejects(weak, { stderr: /at least 16/ });
});
