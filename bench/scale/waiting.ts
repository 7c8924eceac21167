// Agents that wait for a decision: what they cost while idle, and how soon a decision reaches one.

import { setTimeout as sleep } from "node:timers/promises";
import { figure, quantile, timed, type Call, type Cluster } from "../support/cluster.ts";

const [DECISIONS, IDLE_MS] = [300, 10_000];

export interface Waiting {
  approve: () => Promise<unknown>;
  answered: Promise<void>;
}

export async function wait(agent: Call, reviewer: Call): Promise<Waiting> {
  const call = { tool: "deploy", arguments: { note: "x".repeat(1000) } };
  const { id, digest } = await agent("POST", "/v1/requests", call);
  const claim = async (): Promise<void> => {
    while (!(await agent("POST", `/v1/requests/${id}/claim?wait=60`, { claimant: id })).run);
  };
  return {
    approve: () => reviewer("POST", `/v1/requests/${id}/decision`, { action: "approve", digest }),
    // It fails when the servers are stopped.
    answered: claim().catch(() => {}),
  };
}

export async function measure(cluster: Cluster, waiting: Waiting[]): Promise<Record<string, number>> {
  await sleep(2000);
  const busy = cluster.cpu();
  await sleep(IDLE_MS);
  const idle = ((cluster.cpu() - busy) / IDLE_MS) * 100;

  const times: number[] = [];
  for (const { approve, answered } of waiting.slice(0, DECISIONS)) {
    const decided = approve();
    times.push(await timed(() => answered));
    await Promise.all([decided, sleep(Math.random() * 150)]);
  }
  return {
    "MiB, largest node": figure(Math.max(...cluster.memory())),
    "idle CPU %": figure(idle),
    "decision to agent, p50 ms": figure(quantile(times, 0.5)),
    "p99 ms": figure(quantile(times, 0.99)),
  };
}
