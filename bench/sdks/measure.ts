// Gives each case to agent.ts and agent.py, which take the same words and print the milliseconds of each round.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Cluster, figure, inParallel, quantile } from "../support/cluster.ts";

const AGENTS = {
  TypeScript: ["node", "bench/sdks/agent.ts"],
  Python: ["python", "bench/sdks/agent.py", "threads"],
  "Python, asyncio": ["python", "bench/sdks/agent.py", "asyncio"],
};

const text = (bytes: number): string => `"${"x".repeat(bytes - '{"value":""}'.length)}"`;
const list = (item: string) => (bytes: number) => `[${Array(Math.floor(bytes / (item.length + 1))).fill(item)}]`;
const SHAPES = {
  text,
  records: list('{"id":1042,"name":"Zoë","ok":true}'),
  "exact numbers": list("10.50,9007199254740993"),
  "lists 90 deep": list(`${"[".repeat(90)}1${"]".repeat(90)}`),
};

interface Case {
  /** `read` is allowed, and `write` is held until all that are made at once are waiting. */
  tool: "read" | "write";
  value: string;
  rounds: number;
  atOnce: number;
}

const cases: Record<string, Case> = { "100 bytes": { tool: "read", value: text(100), rounds: 2000, atOnce: 1 } };
for (const [shape, make] of Object.entries(SHAPES)) {
  cases[`100 KiB of ${shape}`] = { tool: "read", value: make(100 << 10), rounds: 20, atOnce: 1 };
  cases[`1 MiB of ${shape}`] = { tool: "read", value: make(1 << 20), rounds: shape === "text" ? 50 : 3, atOnce: 1 };
}
for (const atOnce of [100, 1000]) {
  cases[`${atOnce} at once, allowed`] = { tool: "read", value: text(100), rounds: 3, atOnce };
  cases[`${atOnce} at once, approved`] = { tool: "write", value: text(100), rounds: 3, atOnce };
}

const cluster = await Cluster.start("sqlite");
const admin = cluster.as(cluster.found());
const policy = { rules: [{ tool: "read", mode: "run" }] };
const { token } = await admin("POST", "/v1/agents", { name: "bench", policy });
const env = { ...process.env, SAYSO_URL: cluster.urls[0], SAYSO_TOKEN: token };

async function approve({ rounds, atOnce }: Case, cursor: string): Promise<void> {
  for (let round = 0; round < rounds; round++) {
    const waiting = new Map<string, string>();
    while (waiting.size < atOnce) {
      const changes = await admin("GET", `/v1/changes?after=${cursor}&wait=60`);
      cursor = changes.cursor;
      for (const { id, status, digest } of changes.requests) if (status === "pending") waiting.set(id, digest);
    }
    const all = [...waiting];
    await inParallel(atOnce, 16, (n) => {
      const [id, digest] = all[n] ?? [];
      return admin("POST", `/v1/requests/${id}/decision`, { digest, action: "approve" });
    });
  }
}

async function median([program = "", ...words]: string[], each: Case): Promise<number> {
  const { cursor } = await admin("GET", "/v1/requests?limit=1");
  const agent = promisify(execFile)(program, [...words, each.tool, `${each.rounds}`, `${each.atOnce}`], { env });
  agent.child.stdin?.end(each.value);
  const [{ stdout }] = await Promise.all([agent, each.tool === "write" && approve(each, cursor)]);
  // The first tenth warms up connections and the compiler.
  return figure(quantile(JSON.parse(stdout).slice(each.rounds / 10), 0.5));
}

const rows: Record<string, Record<string, number>> = {};
for (const [name, each] of Object.entries(cases)) {
  if (!name.includes(process.env.ONLY ?? "")) continue;
  for (const [sdk, command] of Object.entries(AGENTS)) (rows[name] ??= {})[`${sdk}, ms`] = await median(command, each);
}
console.table(rows);
process.exit(0);
