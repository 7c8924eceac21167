// 10,000 agents wait and 500 desktops follow: memory, idle processor time, and how soon a decision reaches its agent.

import { fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster, engines, figure, inParallel, quantile, timed } from "../support/cluster.ts";

const [AGENTS, DESKTOPS, DECISIONS, IDLE_MS] = [10_000, 500, 300, 10_000];
const rows: Record<string, Record<string, number>> = {};

for (const engine of engines) {
  const cluster = await Cluster.start(engine, engine === "postgres" ? 2 : 1);
  const admin = cluster.as(cluster.found());
  const [tokens, keys] = [[] as string[], [] as string[]];
  await inParallel(DESKTOPS, 16, async (n) => {
    const { invite } = await admin("POST", "/v1/members", { email: `reviewer-${n}@example.com`, role: "reviewer" });
    tokens.push((await admin("POST", "/v1/sign-in", { invite })).token);
  });
  await inParallel(AGENTS, 32, async (n) =>
    keys.push((await admin("POST", "/v1/agents", { name: `agent-${n}` })).token),
  );

  const waiting: { id: string; digest: string; answered: Promise<void> }[] = [];
  await inParallel(AGENTS, 32, async (n) => {
    const agent = cluster.as(keys[n] ?? "", n);
    const { id, digest } = await agent("POST", "/v1/requests", {
      tool: "deploy",
      arguments: { note: "x".repeat(1000) },
    });
    const claim = async (): Promise<void> => {
      while (!(await agent("POST", `/v1/requests/${id}/claim?wait=60`, { claimant: id })).run);
    };
    waiting.push({ id, digest, answered: claim().catch(() => {}) });
  });
  const { cursor } = await admin("GET", "/v1/requests?limit=1");
  const followers = fork(`${import.meta.dirname}/followers.ts`);
  followers.send(tokens.map((token, n) => ({ url: cluster.urls[n % cluster.urls.length], token, cursor })));

  await sleep(2000);
  const busy = cluster.cpu();
  await sleep(IDLE_MS);
  const idle = ((cluster.cpu() - busy) / IDLE_MS) * 100;

  const times: number[] = [];
  for (const { id, digest, answered } of waiting.slice(0, DECISIONS)) {
    const decided = admin("POST", `/v1/requests/${id}/decision`, { action: "approve", digest });
    times.push(await timed(() => answered));
    await Promise.all([decided, sleep(Math.random() * 150)]);
  }
  rows[engine] = {
    "MiB, largest node": figure(Math.max(...cluster.memory())),
    "idle CPU %": figure(idle),
    "decision to agent, p50 ms": figure(quantile(times, 0.5)),
    "p99 ms": figure(quantile(times, 0.99)),
  };
  followers.disconnect();
  cluster.stop();
}
console.table(rows);
process.exit(0);
