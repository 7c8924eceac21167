// Times `sayso audit`, and watches memory on both sides.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { figure, timed } from "../support/cluster.ts";
import type { History } from "./history.ts";

const COMMANDS = [
  "export --output ledger.jsonl",
  "verify ledger.jsonl",
  "export --output ledger.csv",
  "verify ledger.csv",
  "report --output report.csv",
];
const cwd = mkdtempSync(join(tmpdir(), "sayso-export-"));
process.on("exit", () => rmSync(cwd, { recursive: true }));

async function measure({ cluster }: History, token: string, command: string): Promise<Record<string, number>> {
  const words = command.split(" ");
  const env = { PATH: process.env.PATH, SAYSO_URL: cluster.urls[0], SAYSO_TOKEN: token };
  const child = spawn("sayso", ["audit", ...words], { cwd, env, stdio: "ignore" });
  let [own, server] = [0, 0];
  const watching = setInterval(() => {
    const peak = /^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1];
    [own, server] = [Math.max(own, Number(peak ?? 0) / 1024), Math.max(server, ...cluster.memory())];
  }, 50);
  child.on("exit", () => clearInterval(watching));
  const milliseconds = await timed(async () => assert.equal((await once(child, "exit"))[0], 0));
  return {
    seconds: figure(milliseconds / 1000),
    "file, MiB": figure(statSync(join(cwd, words.at(-1) ?? "")).size / 2 ** 20),
    "command's peak, MiB": figure(own),
    "server's peak, MiB": figure(server),
  };
}

export async function timeExports(history: History): Promise<Record<string, object>> {
  const { invite } = await history.admin("POST", "/v1/members/admin@example.com/invites");
  const { token } = await history.admin("POST", "/v1/sign-in", { invite });
  const rows: Record<string, object> = {};
  for (const command of COMMANDS) rows[`${command}, ${history.size}`] = await measure(history, token, command);
  return rows;
}
