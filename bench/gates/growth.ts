// Each gate on a large input and on a tenth of it. ONLY=WORD keeps the cases whose name has that word.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Server, run } from "../../tests/support/server.ts";

const server = await Server.start();
const cwd = `${server.folder}/project`;
const env = { PATH: process.env.PATH, HOME: server.folder, SAYSO_URL: server.url, SAYSO_TOKEN: server.admin };
const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

function write(path: string, content = "") {
  mkdirSync(dirname(resolve(cwd, path)), { recursive: true });
  writeFileSync(resolve(cwd, path), content);
}

/** Runs `sayso`, and closes its input after so many lines of output. */
async function sayso(words: string[], input = "", replies = 0) {
  const peak = `${server.folder}/peak`;
  const start = performance.now();
  const child = spawn("time", ["-qf", "%M", "-o", peak, "sayso", ...words], { env, cwd });
  child.stderr.resume();
  child.stdin.on("error", () => {}).write(input);
  let [ms, heard] = [0, 0];
  const end = () => {
    ms = performance.now() - start;
    const proxy = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim();
    // `time` would count the MCP server too.
    writeFileSync(`${peak}.own`, /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${proxy}/status`, "utf8"))![1]);
    child.stdin.end();
  };
  if (!replies) child.stdin.end();
  createInterface(child.stdout).on("line", (line) => {
    assert.ok(!replies || !line.includes('"error"'), line.slice(0, 300));
    if (++heard === replies) end();
  });
  const [code] = await once(child, "close");
  assert.ok(code === 0 || code === 77, `sayso ${words[0]} exited with ${code}`);
  const mib = Number(readFileSync(replies ? `${peak}.own` : peak, "utf8")) / 1024;
  return { ms: ms || performance.now() - start, mib };
}

const hook = (tool_name: string, tool_input: object, hook_event_name = "PreToolUse", more = {}) =>
  sayso(
    ["hook", "claude", "--profile", "claude", "--timeout", "1s"],
    JSON.stringify({ hook_event_name, cwd, tool_name, tool_input, ...more }),
  );
const bash = (command: string) => hook("Bash", { command });

function proxy(calls: object[], name = "read") {
  const line = (args: object, id: number) =>
    `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } })}\n`;
  const words = ["mcp", "--hold", "1s", "--", "node", resolve("bench/gates/echo-server.ts")];
  return sayso(words, calls.map(line).join(""), calls.length);
}

const nested = (depth: number): object => (depth ? { a: nested(depth - 1) } : {});
const folders = new Set<number>();
function folderOf(files: number) {
  if (!folders.has(files)) for (let n = 0; n < files; n++) write(`tree${files}/${n % 100}/${n}.rs`);
  folders.add(files);
  return `tree${files}`;
}

/** Each with its full size. */
const CASES: [string, number, (size: number) => ReturnType<typeof sayso>][] = [
  ["hook, bytes in a quoted word", 100_000, (n) => bash(`echo '${"x".repeat(n)}'`)],
  ["hook, words in a line", 9000, (n) => bash(`ls ${times(n, (i) => `src/${i}.rs`).join(" ")}`)],
  ["hook, commands in a line", 1000, (n) => bash(times(n, (i) => `cat src/${i}.rs`).join("\n"))],
  ["hook, slashes in a path", 16_000, (n) => bash(`cat ${"a/".repeat(n)}`)],
  ["hook, files under a wildcard", 9000, (n) => bash(`wc -l ${folderOf(n)}/*/*.rs`)],
  ["hook, files under a search", 50_000, (n) => bash(`grep -r main ${folderOf(n)}`)],
  ["hook, bytes in a here-document", 4e6, (n) => bash(`cat > a <<'END'\n${"some text\n".repeat(n / 10)}END`)],
  [
    "hook, files in a patch",
    9000,
    (n) => hook("Edit", { patch: times(n, (i) => `*** Add File: ${i}\n+x\n`).join("") }),
  ],
  ["hook, values 90 deep", 10_000, (n) => hook("TodoWrite", { todos: times(n, () => nested(90)) })],
  ["hook, bytes in a result", 60e6, (n) => hook("Read", {}, "PostToolUse", { tool_response: "x".repeat(n) })],
  ["proxy, bytes in a result", 60e6, (n) => proxy([{ reply: { parts: 1, bytes: n } }])],
  ["proxy, parts of a result", 500_000, (n) => proxy([{ reply: { parts: n, bytes: 10 } }])],
  ["proxy, keys in a call", 400_000, (n) => proxy([Object.fromEntries(times(n, (i) => [`key${i}`, i]))])],
  ["proxy, values 90 deep", 10_000, (n) => proxy([{ all: times(n, () => nested(90)) }])],
  ["proxy, allowed calls at once", 10_000, (n) => proxy(times(n, (i) => ({ i })))],
  [
    "proxy, calls held for 1 s at once",
    1000,
    (n) =>
      proxy(
        times(n, (i) => ({ i })),
        "held",
      ),
  ],
  ["run, words", 9000, (n) => sayso(["run", "--", "true", ...times(n, (i) => `src/${i}.rs`)])],
  [
    "ask, options",
    100,
    (n) => sayso(["ask", "?", "--profile=paused", ...times(n, (i) => `--option=${i}`.padEnd(999, "x"))]),
  ],
  ["ask, bytes of details", 120_000, (n) => sayso(["ask", "?", "--profile=paused", `--details=${"x".repeat(n)}`])],
  [
    "connect, permissions in the settings",
    100_000,
    (n) => connect({ permissions: { allow: times(n, (i) => `Bash(tool${i} *)`) } }),
  ],
  [
    "connect, hooks in the settings",
    10_000,
    (n) => connect({ hooks: { PreToolUse: times(n, (i) => ({ hooks: [{ command: `check ${i}` }] })) } }),
  ],
];

function connect(settings: object) {
  write("../.gemini/settings.json", JSON.stringify(settings, null, 2).replace("PreToolUse", "BeforeTool"));
  return sayso(["connect", "gemini"]);
}

try {
  write(".git/HEAD");
  await run("sayso", ["connect", "claude"], { env });
  // What is past the rules' limits, and every question, is denied, so that no wait for a person is timed.
  await server.call("PUT", "/baseline", { rules: [{ tool: "Bash", command: "shutdown", mode: "deny" }] });
  await run("sayso", ["agent", "create", "paused", "--save", "paused"], { env });
  await run("sayso", ["agent", "pause", "paused"], { env });
  env.SAYSO_TOKEN = await server.agent("bench", { rules: [{ tool: "{read,shell}", mode: "run" }] });
  const rows: Record<string, Record<string, number>> = {};
  for (const [name, whole, measure] of CASES.filter(([name]) => name.includes(process.env.ONLY ?? ""))) {
    const row: Record<string, number> = (rows[name] = { size: whole });
    for (const [share, size] of Object.entries({ "a tenth": whole / 10, whole })) {
      const costs = [await measure(size), await measure(size), await measure(size)];
      const { ms, mib } = costs.toSorted((a, b) => a.ms - b.ms)[1];
      [row[`ms, ${share}`], row[`MiB, ${share}`]] = [ms, mib].map((figure) => Number(figure.toPrecision(3)));
    }
  }
  console.table(rows);
} finally {
  await server.stop();
}
