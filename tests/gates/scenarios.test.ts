import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { describe, test, type TestContext } from "node:test";
import { Server, until } from "../support/server.ts";
import { gates, type Call } from "./gates.ts";
import { openLink } from "./link.ts";
import { POLICIES, scenarios, type Scenario } from "./scenario.ts";

async function play(t: TestContext, scenario: Scenario, gate: (typeof gates)[string]) {
  const server = await Server.start();
  const stepsDone = Promise.withResolvers<void>();
  const link = await openLink(server, scenario, stepsDone.promise);
  const calls: Call[] = [];
  t.after(async () => {
    for (const call of calls) call.process.kill("SIGKILL");
    link.close();
    await server.stop();
  });

  const key = await server.agent("agent", POLICIES[scenario.policy ?? "hold"]);
  const tokens = { wrong: key.slice(0, -4) + "0000", member: server.admin, untidy: ` ${key}\r\n` };
  const env = {
    PATH: process.env.PATH,
    HOME: server.folder,
    SAYSO_URL: scenario.token === "untidy" ? ` ${link.url}/ ` : link.url,
    SAYSO_TOKEN: scenario.token ? tokens[scenario.token] : key,
    ...link.env,
  };
  const sent = scenario.calls ?? ['{"note":"hello"}'];
  const requests: { id: string; digest: string }[] = [];
  for (const [index, json] of sent.entries()) {
    writeFileSync(`${server.folder}/ran-${index}`, "");
    calls.push(gate.start(json, { ...env, RAN: `${server.folder}/ran-${index}` }));
    if (scenario.steps) requests.push(await server.pending((found) => !requests.some(({ id }) => found.includes(id))));
  }
  if (scenario.steps) await until("a claim to be waiting", () => link.seen.includes("claim"));

  for (const { approve, reject, claim, ended, pause, restart, signal } of scenario.steps ?? []) {
    if (approve !== undefined) await server.decide(requests[approve], "approve");
    if (reject !== undefined) await server.decide(requests[reject], "reject", { reason: "Not this one" });
    if (claim !== undefined) await server.call("POST", `/requests/${requests[claim].id}/claim`, { claimant: "b" }, key);
    if (ended !== undefined) await calls[ended].said;
    if (pause) await server.call("PATCH", "/agents/agent", { paused: true });
    if (signal) calls[0].process.kill(signal);
    if (restart) {
      const before = link.seen.length;
      await server.kill();
      await until("the gate to try again", () => link.seen.length > before + 1);
      await server.serve();
    }
  }
  stepsDone.resolve();

  for (const [index, expected] of scenario.expect.entries()) {
    const said = await calls[index].said;
    const ran = readFileSync(`${server.folder}/ran-${index}`, "utf8").split("\n").slice(0, -1);
    assert.equal(ran.length, expected.runs ? 1 : 0, `it ran ${ran.length} times, and said: ${said}`);
    if (expected.runs) assert.ok(ran[0].includes(sent[index]), `${ran[0]} is not what was sent`);
    if (expected.says) assert.match(said, new RegExp(expected.says, "i"));
    assert.ok(!said.includes(key), "the key was printed");
    if (!expected.status) continue;

    const stored = await until(`the status ${expected.status}`, async () => {
      const { requests } = await server.call("GET", `/requests?status=${expected.status}`);
      return requests.length && requests;
    });
    assert.equal(stored.length, 1);
    assert.equal((await server.call("GET", "/requests?status=pending")).requests.length, 0);
    const shown = await server.text("GET", `/requests/${stored[0].id}`);
    assert.ok(shown.includes(gate.takesCommand ? JSON.stringify(sent[index]) : sent[index]), shown);
    if (expected.outcome && !gate.onlyAnswers) assert.equal(stored[0].outcome?.result, expected.outcome);
  }
}

// The first scenarios spend half a minute waiting, so the rest run beside them.
describe("every gate", { concurrency: 16 }, () => {
  for (const scenario of scenarios) {
    for (const [name, gate] of Object.entries(gates)) {
      if (scenario.needs === "json" && gate.takesCommand) continue;
      test(`${name}: ${scenario.name}`, { timeout: 180_000 }, (t) => play(t, scenario, gate));
    }
  }
});
