import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Decimal, NotPermitted, parse, Sayso, StillPending, stringify } from "sayso";
import { run, Server } from "../support/server.ts";

const server = await Server.start();
after(() => server.stop());
const token = await server.agent("agent", { rules: [{ tool: "read_*", mode: "run" }], ask_timeout: "1s" });
const sayso = new Sayso({ url: server.url, token });
const never = () => assert.fail("it ran");

test("numbers keep their digits, and text stays text", () => {
  const text = String.raw`[9007199254740993,10.50,0.1,1e999,-0,{"1.50":"a\\","b\":":"2.50","__proto__":{"x":1.0}}]`;
  assert.equal(stringify(parse(text)), text);
  assert.deepEqual(parse("[9007199254740993, 10.50, 10.5]"), [9007199254740993n, new Decimal("10.50"), 10.5]);
  assert.throws(() => new Decimal('1,"impact":0'), TypeError);
  for (const bad of ["{1.50:1}", "{1.50 :1}", "01.50", '"open', '[{"a":1,"\\u0061":1}]']) {
    assert.throws(() => parse(bad), { name: "Refused" }, bad);
  }
});

test("a string of two million escapes is read", () => {
  const text = "\n".repeat(2_000_000);
  assert.equal(parse(JSON.stringify(text)), text);
});

test("a guarded function gets its own types back, as they were when it asked", async () => {
  const make = () => ({ id: 5n, lines: [{ price: new Decimal("2.5") }], on: new Date(0), paths: ["/tmp/a"] });
  const [args, local] = [make(), Symbol()];
  const bill = sayso.guard("bill", (...given: [typeof args, symbol]) => given, { describe: () => ({ impact: 95 }) });
  const call = bill(args, local);
  const request = await server.pending();
  args.paths.push("/etc");
  await server.decide(request, "approve");
  assert.deepEqual(await call, [make(), local]);
  assert.equal(request.impact, 95);
});

test("what cannot be shown does not run", async () => {
  const loop: unknown[] = [];
  loop.push(loop);
  for (const value of [loop, NaN, new Map(), never, "\ud800", "x".repeat(8 << 20)]) {
    await assert.rejects(sayso.guard("read_it", never)({ value }), { name: "Refused" });
  }
  await assert.rejects(sayso.permit("read_it", {}, { impakt: 99 } as object), /impakt/);
});

test("a key that is sent twice runs once", async () => {
  const read = sayso.guard("read_it", () => "ran", { key: "run-1/call-1" });
  assert.equal(await read(undefined), "ran");
  await assert.rejects(read(undefined), { code: "already_claimed" });
});

test("a timeout withdraws", async () => {
  await assert.rejects(sayso.permit("delete", {}, { timeout: 1 }), NotPermitted);
  assert.ok((await server.call("GET", "/requests?status=withdrawn")).requests[0].gives_up_at);
});

test("questions", async () => {
  const asking = sayso.ask("Which day?", { options: ["Monday", "Friday"], impact: 95 });
  await server.decide(await server.pending(), "answer", { answer: "Friday" });
  assert.equal((await asking).answer, "Friday");
  assert.equal((await sayso.ask("Which?", { options: ["A", "B"], fallback: "B" })).answer, "B");
  assert.equal((await sayso.ask("Why?")).answer, null);
});

test("another process resumes by id", async () => {
  const { id } = await sayso.submit("refund", { order: 9007199254740993n, amount: new Decimal("10.50") });
  await assert.rejects(sayso.resume(id, never, { timeout: 0 }), StillPending);
  await server.decide(await server.pending(), "approve");
  const code = `import { Sayso } from "sayso";
    await new Sayso().resume("${id}", ({ order, amount }) => console.log(String(order), String(amount)))`;
  const env = { ...process.env, SAYSO_URL: server.url, SAYSO_TOKEN: token };
  assert.equal((await run("node", ["--input-type=module", "-e", code], { env })).stdout, "9007199254740993 10.50\n");
});

test("of twenty workers one runs", async () => {
  const { id } = await sayso.submit("refund", { order: 7 });
  const ends = Promise.allSettled(Array.from({ length: 20 }, () => sayso.resume(id, () => "ran")));
  await server.decide(await server.pending(), "approve");
  const results = (await ends).map((end) => (end.status === "fulfilled" ? end.value : end.reason.code));
  assert.deepEqual(results.sort(), [...Array(19).fill("already_claimed"), "ran"]);
});

test("plain HTTP is for this computer only", () => {
  for (const url of ["http://example.com", "http://127.0.0.1.example.com", "http://localhost.example.com/localhost"]) {
    assert.throws(() => new Sayso({ url, token }), /unencrypted/, url);
  }
  for (const url of ["https://example.com", "HTTP://LocalHost:7296/sayso", "http://[::1]"]) {
    assert.doesNotThrow(() => new Sayso({ url, token }), url);
  }
});
