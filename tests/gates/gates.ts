// Each gate, as a way to make one call. Its tool appends the arguments that reach it to the file named by $RAN.

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";

export interface Call {
  process: ChildProcess;
  /** All that the caller was told, once the gate has finished. */
  said: Promise<string>;
}

interface Gate {
  start(json: string, env: NodeJS.ProcessEnv): Call;
  /** It takes a command line, so the arguments travel as one word of it. */
  takesCommand?: true;
  /** Something else runs the tool, so the gate cannot know the outcome. */
  onlyAnswers?: true;
}

const program = (name: string) => resolve("tests/gates/programs", name);

function start([command, ...args]: string[], env: NodeJS.ProcessEnv) {
  const process = spawn(command, args, { env, cwd: env.HOME });
  const output = { stdout: "", stderr: "" };
  process.stdout.on("data", (text) => (output.stdout += text));
  process.stderr.on("data", (text) => (output.stderr += text));
  process.stdin.on("error", () => {});
  return { process, output, said: once(process, "close").then(() => output.stdout + output.stderr) };
}

export const gates: Record<string, Gate> = {
  python: { start: (json, env) => start(["python", program("gate.py"), "blocking", json], env) },
  "python, async": { start: (json, env) => start(["python", program("gate.py"), "async", json], env) },
  typescript: { start: (json, env) => start(["node", program("gate.js"), json], env) },

  "sayso run": {
    takesCommand: true,
    start: (json, env) => start(["sayso", "run", "--", "sh", program("tool.sh"), json], env),
  },

  "sayso mcp": {
    start(json, env) {
      const call = start(["sayso", "mcp", "--", "sh", program("mcp-server.sh")], env);
      const params = `{"name":"act","arguments":${json}}`;
      call.process.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}\n`);
      call.process.stdout.on("data", () => /"(result|error)"/.test(call.output.stdout) && call.process.stdin.end());
      return call;
    },
  },

  "sayso hook": {
    onlyAnswers: true,
    start(json, env) {
      const call = start(["sayso", "hook", "claude"], env);
      const event = `"hook_event_name":"PreToolUse","session_id":"s","cwd":${JSON.stringify(env.HOME)}`;
      call.process.stdin.end(`{${event},"tool_name":"act","tool_input":${json}}`);
      // As the agent would: a hook that ends by itself lets the tool run unless it says no.
      call.process.on("close", (code) => {
        if (code !== null && code !== 2 && !call.output.stdout.includes('"deny"'))
          appendFileSync(env.RAN!, `${json}\n`);
      });
      return call;
    },
  },
};
