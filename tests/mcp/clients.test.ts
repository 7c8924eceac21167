// The official clients, in both generations and over each pair of transports.

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { describe, test } from "node:test";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { run } from "../support/server.ts";
import { fixture, openSite, said, type Transport } from "./site.ts";

const TRANSPORTS: Transport[] = ["stdio", "http"];
const STATELESS = { versionNegotiation: { mode: { pin: "2026-07-28" } } } as const;
const ELICITS = { capabilities: { elicitation: { form: {} } } };
const call = (name: string, item: string) => ({ name, arguments: { item } });

describe("the TypeScript client", { concurrency: 2, timeout: 600_000 }, () => {
  for (const [front, back] of TRANSPORTS.flatMap((front) => TRANSPORTS.map((back) => [front, back]))) {
    for (const [generation, options] of Object.entries({ handshake: {}, stateless: STATELESS })) {
      test(`${generation}, ${front} to ${back}: held calls stall nothing, and only the approved one runs`, async (t) => {
        const site = await openSite(t);
        const client = await site.connect(front, await site.behind(back, "shop"), options);
        assert.equal((await client.listTools()).tools.length, 3);

        const progress = Promise.withResolvers<{ message?: string }>();
        const giveUp = new AbortController();
        const tea = client.callTool(call("order", "thé vert"), { onprogress: progress.resolve });
        const gold = client.callTool(call("order", "gold"));
        const silk = client.callTool(call("order", "silk"), { signal: giveUp.signal });
        const requests = await Promise.all(["thé", "gold", "silk"].map(site.pending));
        assert.match((await progress.promise).message!, /Waiting/);
        assert.equal(said(await client.callTool(call("look", "tea"))), "looked at tea");

        giveUp.abort();
        await assert.rejects(silk);
        await site.recorded(requests[2].id, "withdrawn");
        await site.server.decide(requests[1], "reject", { reason: "Too dear" });
        assert.equal((await gold).isError, true);
        assert.match(said(await gold), /Rejected by ana@example.com: Too dear\. Nothing ran/);
        await site.server.decide(requests[0], "approve", { reason: "Just one" });
        assert.match(said(await tea), /^ordered thé vert\n.*Their note: Just one/);
        await site.recorded(requests[0].id, "succeeded");
        assert.deepEqual(site.ran(), ["looked at tea", "ordered thé vert"]);
      });
    }

    test(`${front} to ${back}: a client that declares tasks gets one for a held call`, async (t) => {
      const site = await openSite(t);
      const tasks = new TasksClientExtension();
      await site.connect(front, await site.behind(back, "shop"), { ...STATELESS, ...ELICITS, extensions: [tasks] });
      await tasks.client.listTools();
      const start = async (name: string, item: string) => {
        const outcome = await tasks.callTool(call(name, item));
        assert.ok(outcome.kind === "task");
        return [outcome.task.taskId, await site.pending(item)];
      };
      assert.equal((await tasks.callTool(call("look", "tea"))).kind, "result");

      const [cancelled, first] = await start("order", "silk");
      await tasks.cancel(cancelled);
      assert.equal((await tasks.get(cancelled)).status, "cancelled");
      await site.recorded(first.id, "withdrawn");

      const [shipping, second] = await start("ship", "wool");
      assert.equal((await tasks.get(shipping)).status, "working");
      await site.server.decide(second, "approve");
      const where = { action: "accept", content: { city: "Oslo" } } as const;
      const ended = await tasks.waitFor(shipping, {
        pollIntervalMs: 50,
        onUpdate: (task) => (task.status === "input_required" ? tasks.update(shipping, { where }) : undefined),
      });
      assert.ok(ended.status === "completed");
      assert.equal(said(ended.result), "shipped wool to Oslo");
      await site.recorded(second.id, "succeeded");
      assert.deepEqual(site.ran(), ["looked at tea", "shipped wool to Oslo"]);
    });
  }

  test("a call that needs input from the client is approved once, and only that call", async (t) => {
    const site = await openSite(t);
    const client = await site.connect("stdio", await site.behind("stdio", "shop"), { ...STATELESS, ...ELICITS });
    client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { city: "Oslo" } }));
    const shipped = client.callTool(call("ship", "wool"));
    await site.server.decide(await site.pending("wool"), "approve");
    assert.equal(said(await shipped), "shipped wool to Oslo");

    const inputResponses = { where: { action: "accept", content: { city: "Rome" } } };
    const again = client.request({ method: "tools/call", params: { ...call("ship", "wool"), inputResponses } });
    await site.server.decide(await site.pending("wool"), "reject", { reason: "Once is enough" });
    assert.match(said(await again), /Once is enough/);
    assert.deepEqual(site.ran(), ["shipped wool to Oslo"]);
  });

  test("a call that outlasts the hold is joined by the same call, and runs once", async (t) => {
    const site = await openSite(t);
    const client = await site.connect("stdio", ["--hold", "1s", "--", ...fixture("shop")]);
    const order = async () => said(await client.callTool(call("order", "tea")));
    assert.match(await order(), /Pending.*has not run.*again/);
    const request = await site.pending("tea");
    assert.match(await order(), new RegExp(request.id));

    await site.server.decide(request, "approve");
    await site.recorded(request.id, "claimed");
    assert.deepEqual(site.ran(), []);
    assert.equal(await order(), "ordered tea");
    assert.match(await order(), /Pending/);

    const next = await site.pending("tea");
    await site.server.decide(next, "approve");
    await site.recorded(next.id, "claimed");
    await site.server.call("PATCH", "/agents/agent", { paused: true });
    assert.match(await order(), /paused.*Nothing ran/);
    await site.recorded(next.id, "failed");
    assert.deepEqual(site.ran(), ["ordered tea"]);
  });

  test("a client that leaves takes its requests with it", async (t) => {
    const site = await openSite(t);
    const client = await site.connect("stdio", ["--hold", "1s", "--", ...fixture("shop")]);
    await client.callTool(call("order", "tea"));
    const { id } = await site.pending("tea");
    await client.close();
    assert.equal((await site.server.call("GET", `/requests/${id}`)).status, "withdrawn");
  });

  for (const [generation, options] of Object.entries({ handshake: {}, stateless: STATELESS })) {
    for (const front of TRANSPORTS) {
      test(`${generation}, ${front}: with no server to gate, a model asks of its own accord`, async (t) => {
        const site = await openSite(t);
        const client = await site.connect(front, [], options);
        assert.deepEqual(
          (await client.listTools()).tools.map(({ name }) => name),
          ["request_approval", "ask_human"],
        );
        const approval = (more: object) =>
          client.callTool({ name: "request_approval", arguments: { title: "Tidy up", ...more } });

        assert.equal(said(await approval({ impact: 10 })), "Allowed by the policy.");
        assert.match(said(await approval({ inpact: 10 })), /unknown field `inpact`.*Nothing ran/);
        const risky = approval({ impact: 95, categories: ["Deletion"] });
        await site.server.decide(await site.pending("deletion"), "reject", { reason: "Keep them" });
        assert.equal((await risky).isError, true);

        const asked = client.callTool({ name: "ask_human", arguments: { question: "Which?", options: ["A", "B"] } });
        await site.server.decide(await site.pending("Which?"), "answer", { answer: "B" });
        assert.equal(said(await asked), "ana@example.com answered: B");
      });
    }
  }
});

const python = ["python", resolve("tests/mcp/client.py")];
const others = {
  "Python client, handshake": [...python, "legacy"],
  "Python client, stateless": [...python, "2026-07-28"],
  "Rust client": ["sayso-test-mcp-client"],
};

for (const [name, [program, ...words]] of Object.entries(others)) {
  test(`the ${name}: only the approved call runs`, { timeout: 180_000 }, async (t) => {
    const site = await openSite(t);
    const client = run(program, [...words, "mcp", "--", ...fixture("shop")], { env: site.env, cwd: site.cwd });
    await site.server.decide(await site.pending("gold"), "reject", { reason: "Too dear" });
    await site.server.decide(await site.pending("tea"), "approve");
    assert.match((await client).stdout, /^true Rejected.*Too dear.*\nfalse ordered tea\n$/i);
    assert.deepEqual(site.ran(), ["ordered tea"]);
  });
}
