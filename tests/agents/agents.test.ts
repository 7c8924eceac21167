import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { describe, test, type TestContext } from "node:test";
import { Server, run, until } from "../support/server.ts";
import { agents, promptingClaude } from "./agents.ts";
import { startModel, type ToolCall } from "./model.ts";

/** A server, a project and an agent that `sayso connect` has put behind it, under the starter policy. */
async function connected(
  t: TestContext,
  name: string,
  script: (project: string) => ToolCall[],
  options: string[] = [],
) {
  const server = await Server.start();
  const [home, agent] = [`${server.folder}/home`, agents[name]];
  const project = `${home}/shop`;
  const model = await startModel(script(project));
  t.after(() => (model.close(), server.stop()));
  mkdirSync(project, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, ...agent.env(model.url) };
  await run("git", ["init", "--quiet", "--initial-branch", "main", project], { env });
  agent.prepare(home, model.url);

  // A link of its own, which a test can remove.
  mkdirSync(`${home}/bin`);
  symlinkSync((await run("sh", ["-c", "command -v sayso"])).stdout.trim(), `${home}/bin/sayso`);
  const member = { ...env, PATH: `${home}/bin:${env.PATH}`, SAYSO_URL: server.url, SAYSO_TOKEN: server.admin };
  await run("sayso", ["connect", name, ...options], { env: member });
  const doctor = () => run("sayso", ["doctor", name, "--no-request"], { env, cwd: project });
  if (agent.afterConnecting) await assert.rejects(doctor(), { stdout: /nothing is gated/ });
  await agent.afterConnecting?.(env);
  await doctor();

  function start([program, ...args] = agent.argv) {
    const child = spawn(program, args, { env, cwd: project, stdio: ["ignore", "pipe", "pipe"], detached: true });
    let said = "";
    for (const output of [child.stdout, child.stderr]) output.on("data", (text) => (said += text));
    const ended = once(child, "exit").then(([code]) => assert.equal(code, 0, said));
    t.after(() => child.exitCode ?? child.signalCode ?? process.kill(-child.pid!, "SIGKILL"));
    const early = () => ended.then(() => assert.fail(`the agent ended first: ${said}\n${model.heard().slice(-1500)}`));
    const pending = (word: string) => Promise.race([server.pending((json) => json.includes(word)), early()]);
    return { child, ended, pending };
  }
  const outcome = async (id: string) => (await server.call("GET", `/requests/${id}`)).outcome?.result;
  return { server, model, home, project, start, outcome, has: (file: string) => existsSync(`${project}/${file}`) };
}

for (const [name, agent] of Object.entries(agents)) {
  describe(name, { timeout: 900_000 }, () => {
    test("what is approved runs, what is rejected does not, and the starter policy lets the rest by", async (t) => {
      const { server, model, project, start, outcome, has } = await connected(t, name, (project) => [
        agent.command("git status --short > status.txt"),
        agent.create(`${project}/notes.txt`, "hello"),
        agent.command("touch approved"),
        agent.command("touch rejected"),
        agent.create(`${project}/deploy.pem`, "KEY=1"),
        agent.command("cp missing copy"),
      ]);
      const { ended, pending } = start();

      const first = await pending("touch approved");
      assert.ok(has("status.txt") && has("notes.txt") && !has("approved"));
      assert.deepEqual([first.title, first.context.project, first.context.branch], ["Run a command", project, "main"]);
      await server.decide(first, "approve", { reason: "Only this once" });
      await server.decide(await pending("touch rejected"), "reject", { reason: "Not on a Friday" });
      await server.decide(await pending("KEY=1"), "reject", { reason: "No secrets" });
      const failing = await pending("cp missing");
      await server.decide(failing, "approve");
      await ended;

      assert.deepEqual(["approved", "rejected", "deploy.pem"].map(has), [true, false, false]);
      assert.match(model.heard(), /Rejected by ana@example.com: Not on a Friday\. Nothing ran/);
      assert.match(model.heard(), /Their note: Only this once/);
      const results = await Promise.all([first, failing].map(({ id }) => outcome(id)));
      // Codex does not tell its hooks a command's exit code.
      assert.deepEqual(results, name === "codex" ? [undefined, undefined] : ["succeeded", "failed"]);
    });

    test("with the server down nothing runs", async (t) => {
      const { server, model, start, has } = await connected(t, name, () => [agent.command("echo hi > ran")]);
      await server.kill();
      await start().ended;
      assert.ok(!has("ran"));
      assert.match(model.heard(), /cannot reach the Sayso server.*sayso serve/);
    });

    test("with the hook's program gone nothing runs", async (t) => {
      const { model, home, start, has } = await connected(t, name, () => [agent.command("echo hi > ran")]);
      rmSync(`${home}/bin/sayso`);
      await start().ended;
      assert.ok(!has("ran"));
      assert.match(model.heard(), /echo hi > ran/);
    });

    test("the request of an agent that is killed leaves the queue", async (t) => {
      const { server, start, has } = await connected(t, name, () => [agent.command("touch ran")]);
      const { child, ended, pending } = start();
      const { id } = await pending("touch ran");
      process.kill(-child.pid!, "SIGKILL");
      await assert.rejects(ended);
      await until("the withdrawal", async () => (await server.call("GET", `/requests/${id}`)).status === "withdrawn");
      assert.ok(!has("ran"));
    });
  });
}

describe("Claude Code's own prompt", { timeout: 900_000 }, () => {
  const script = (project: string) => [
    agents.claude.create(`${project}/allowed`, "x"),
    agents.claude.command("touch approved"),
  ];

  for (const options of [[], ["--only-prompt"]]) {
    test(`is skipped after an approval, and after a run rule ${options.length ? "too" : "only if asked"}`, async (t) => {
      const { server, start, has } = await connected(t, "claude", script, options);
      const { ended, pending } = start(promptingClaude);
      await server.decide(await pending("touch approved"), "approve");
      await ended;
      assert.deepEqual(["allowed", "approved"].map(has), [options.length > 0, true]);
    });
  }

  test("for a question is answered from Sayso", async (t) => {
    const options = ["Postgres", "SQLite"].map((label) => ({ label, description: `Use ${label}` }));
    const questions = [{ question: "Which database?", header: "Database", options, multiSelect: false }];
    const { server, model, start } = await connected(t, "claude", () => [
      { name: "AskUserQuestion", input: { questions } },
    ]);
    // With no way to prompt, Claude Code does not offer the tool.
    const { ended, pending } = start([...promptingClaude, "--permission-prompt-tool", "stdio"]);
    await server.decide(await pending("Which database?"), "answer", { answer: "DuckDB" });
    await ended;
    assert.match(model.heard(), /Which database\?\\"=\\"DuckDB/);
  });
});

test("Codex does not make another folder the project by sending a command there", async (t) => {
  const { server, project, start } = await connected(t, "codex", () => [
    { name: "exec_command", input: { cmd: "ls", workdir: "/usr" } },
  ]);
  const { ended, pending } = start();
  const request = await pending("/usr");
  assert.deepEqual([request.context.cwd, request.context.project], ["/usr", project]);
  await server.decide(request, "reject", { reason: "Stay here" });
  await ended;
});
