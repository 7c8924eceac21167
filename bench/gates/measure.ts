import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Server, run } from "../../tests/support/server.ts";

const SIZES = [
  { name: "100 bytes", bytes: 100, calls: 500 },
  { name: "1 MiB", bytes: 1 << 20, calls: 30 },
];

const server = await Server.start();
const cwd = `${server.folder}/project`;
const env = { PATH: process.env.PATH, HOME: server.folder };
const at = (times: number[], share: number) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

function print(gate: string, size: string, times: number[], without?: number[]) {
  const figure = (milliseconds: number) => `${milliseconds.toFixed(2).padStart(7)} ms`;
  const added = without ? `   added ${figure(at(times, 0.5) - at(without, 0.5))}` : "";
  console.log(
    `${gate.padEnd(28)} ${size.padEnd(10)} median ${figure(at(times, 0.5))}   p95 ${figure(at(times, 0.95))}${added}`,
  );
}

/** Whole processes, from start to exit. Node would add a millisecond of its own to each. */
async function processes(command: string, runs: number, input = ""): Promise<number[]> {
  const [fed, results] = [`${server.folder}/input`, `${server.folder}/results`];
  writeFileSync(fed, input);
  // Bash starts the program much as an agent's shell would.
  const loop = `for ((i = 0; i < ${runs + 5}; i++)); do a=$EPOCHREALTIME; "\${words[@]}" <<< "$input" || exit; echo $a $EPOCHREALTIME >&3; done 3> ${results}`;
  writeFileSync(`${server.folder}/loop`, `words=(${command})\ninput=$(< ${fed})\n${loop}`);
  const { stdout } = await run("bash", [`${server.folder}/loop`], { env, cwd });
  assert.equal(stdout, "", "the call was not allowed");
  const lines = readFileSync(results, "utf8").trim().split("\n").slice(5);
  return lines.map((line) => line.split(" ").map(Number)).map(([start, end]) => (end - start) * 1000);
}

/** Round trips of one client to a stdio server, with a pause after each if given. */
async function roundTrips([command, ...args]: string[], text: string, calls: number, pause = 0) {
  const child = spawn(command, args, { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
  const ended = new AbortController();
  child.on("exit", () => ended.abort());
  child.stdin.on("error", () => ended.abort());
  const times = [];
  for (let id = 0; id < calls * 1.2; id++) {
    const line = JSON.stringify({
      jsonrpc: "2.0",
      id,
      method: "tools/call",
      params: { name: "read", arguments: { text } },
    });
    const start = performance.now();
    child.stdin.write(`${line}\n`);
    const [reply] = await once(child.stdout, "data", { signal: ended.signal });
    times.push(performance.now() - start);
    assert.ok(!JSON.parse(reply).result.isError, String(reply));
    if (pause) await sleep(pause);
  }
  child.stdin.end();
  await once(child, "exit");
  return times.slice(-calls);
}

try {
  mkdirSync(`${cwd}/.git`, { recursive: true });
  const member = { ...env, SAYSO_URL: server.url, SAYSO_TOKEN: server.admin };
  await run("sayso", ["connect", "claude"], { env: member });
  const key = await server.agent("bench", { rules: [{ tool: "{read,shell}", mode: "run" }] });
  Object.assign(env, { SAYSO_URL: server.url, SAYSO_TOKEN: key });

  const hook = (tool_name: string, tool_input: object, calls: number) =>
    processes(
      "sayso hook claude --profile claude",
      calls,
      JSON.stringify({ hook_event_name: "PreToolUse", cwd, tool_name, tool_input }),
    );
  print("hook, `git status`", "", await hook("Bash", { command: "git status --short" }, 500));
  for (const { name, bytes, calls } of SIZES) {
    const text = "x".repeat(bytes - '{"text":""}'.length);
    print("hook, a file written", name, await hook("Write", { file_path: "a", content: text }, calls));

    // The system limits each word of a command to 128 KiB.
    const command = `/bin/true ${text.match(/.{1,65536}/g)!.join(" ")}`;
    print("sayso run", name, await processes(`sayso run -- ${command}`, calls), await processes(command, calls));

    const echo = ["node", resolve("bench/gates/echo-server.ts")];
    // Back to back, a call queues behind the outcome of the one before. No model is that quick.
    for (const [gate, pause] of [
      ["proxy", bytes > 100 ? 50 : 5],
      ["proxy, back to back", 0],
    ] as const) {
      const through = await roundTrips(["sayso", "mcp", "--", ...echo], text, calls, pause);
      print(gate, name, through, await roundTrips(echo, text, calls, pause));
    }
  }
} finally {
  await server.stop();
}
