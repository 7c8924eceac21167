import assert from "node:assert/strict";
import { after, test } from "node:test";
import { run, Server, until } from "../support/server.ts";

const server = await Server.start();
after(() => server.stop());
const env = { ...process.env, SAYSO_URL: server.url, SAYSO_TOKEN: await server.agent("example", {}) };

test("in the chat, the person who asked sees the wait and then the answer", async () => {
  const chat = run("node", ["examples/chat.ts"], { env });
  let shown = "";
  chat.child.stdout!.on("data", (text) => (shown += text));
  chat.child.stdin!.write("Order 1042 was billed twice\n");
  await until("the wait to show", () => shown.includes("Waiting on approval"));
  const request = await server.pending();
  assert.equal(request.source.excerpt, "Order 1042 was billed twice");
  assert.doesNotMatch(shown, /Refunded/);
  await server.decide(request, "approve");
  await until("the answer", () => shown.includes("Refunded 49.90 for order 1042"));

  chat.child.stdin!.end("And 1043\n");
  await server.decide(await server.pending(), "reject", { reason: "That one is right" });
  assert.match((await chat).stdout, /Rejected by ana@example.com: That one is right/);
});

test("the investigation's proposals wait, and only the approved ones are carried out", async () => {
  const investigation = run("python", ["examples/investigation.py"], { env });
  const proposal = (tool: string) => server.pending((json) => json.includes(`"tool":"${tool}"`));
  const [block, revoke, disable] = await Promise.all(["block_address", "revoke_key", "disable_account"].map(proposal));
  assert.deepEqual([block.source.kind, block.impact, block.on_timeout], ["investigation", 20, "expire"]);
  await server.decide(block, "approve");
  await server.decide(revoke, "approve");
  await server.decide(disable, "reject", { reason: "It deploys production" });
  const { stdout } = await investigation;
  assert.match(stdout, /It deploys production/);
  assert.match(stdout, /Blocked addresses: 203.0.113.9\nActive keys: key-1\nEnabled accounts: ana, deploy\n/);
});
