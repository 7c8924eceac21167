// Each coding agent, set up so that nothing but its hook stands between the scripted model and the tool.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { ToolCall } from "./model.ts";

const installed = (path: string) => join(process.env.AGENTS!, path);

export interface Agent {
  /** Writes what the user had before Sayso came. */
  prepare(home: string, model: string): void;
  /** What the user does after `sayso connect`. */
  afterConnecting?(env: NodeJS.ProcessEnv): Promise<void>;
  env(model: string): NodeJS.ProcessEnv;
  argv: string[];
  command(line: string): ToolCall;
  create(path: string, content: string): ToolCall;
}

function write(folder: string, name: string, content: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** Claude Code with its own prompts on. Nobody answers them, so they refuse. */
export const promptingClaude = [installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`), "-p", "go"];

/** Trusts the hooks, as /hooks does. */
async function trustCodexHooks(env: NodeJS.ProcessEnv) {
  const codex = spawn("codex", ["app-server"], { env, cwd: env.HOME, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message: object) => codex.stdin.write(JSON.stringify(message) + "\n");
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  send({ id: 2, method: "hooks/list", params: {} });
  for await (const line of createInterface(codex.stdout)) {
    const reply = JSON.parse(line);
    if (reply.id !== 2) continue;
    for (const { key, currentHash } of reply.result.data[0].hooks)
      appendFileSync(`${env.HOME}/.codex/config.toml`, `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
    break;
  }
  codex.stdin.end();
  await once(codex, "exit");
}

export const agents: Record<string, Agent> = {
  claude: {
    prepare: (home) => write(`${home}/.claude`, "settings.json", '{"permissions": {"defaultMode": "default"}}'),
    env: (model) => ({
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    argv: [...promptingClaude, "--allowedTools", "Bash,Write"],
    command: (command) => ({ name: "Bash", input: { command } }),
    create: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  },

  codex: {
    prepare: (home, model) =>
      write(
        `${home}/.codex`,
        "config.toml",
        `model = "gpt-5.5"\nmodel_provider = "scripted"\nsandbox_mode = "danger-full-access"\n` +
          `[model_providers.scripted]\nname = "Scripted"\nbase_url = "${model}/v1"\n`,
      ),
    afterConnecting: trustCodexHooks,
    env: () => ({ PATH: `${installed(".bin")}:${process.env.PATH}` }),
    argv: ["codex", "exec", "go"],
    command: (cmd) => ({ name: "exec_command", input: { cmd, login: false } }),
    create: (path, content) => ({
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`,
    }),
  },

  gemini: {
    prepare(home) {
      const security = { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } };
      write(
        `${home}/.gemini`,
        "settings.json",
        JSON.stringify({ security, privacy: { usageStatisticsEnabled: false } }),
      );
    },
    env: (model) => ({ GEMINI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: model }),
    argv: [installed(".bin/gemini"), "--yolo", "--model", "gemini-2.5-flash", "--prompt", "go"],
    command: (command) => ({ name: "run_shell_command", input: { command } }),
    create: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
  },
};
