// The approval cycle: an agent submits, a reviewer hears of it on the feed and approves, and the agent gets the answer.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { caller, timed, type Call } from "./cluster.ts";

export type Cycle = (bytes: number) => Promise<void>;

async function approveEverything(reviewer: Call, cursor: string): Promise<void> {
  for (;;) {
    const changes = await reviewer("GET", `/v1/changes?wait=60&after=${cursor}`);
    cursor = changes.cursor;
    for (const { id, status, digest } of changes.requests) {
      if (status !== "pending") continue;
      // A decision that fails while the servers run fails its cycle too.
      reviewer("POST", `/v1/requests/${id}/decision`, { action: "approve", digest }).catch(() => {});
    }
  }
}

/** Gives an organization one agent and one tireless reviewer, on different nodes if there are two. */
export async function organization(urls: string[], admin: string): Promise<Cycle> {
  const reviewer = caller(urls.at(-1) ?? "", admin);
  const agent = caller(
    urls[0] ?? "",
    (await reviewer("POST", "/v1/agents", { name: "agent", policy: { unlisted: "hold" } })).token,
  );
  // It ends when the servers are stopped.
  approveEverything(reviewer, (await reviewer("GET", "/v1/requests")).cursor).catch(() => {});
  return async (bytes) => {
    const body = randomUUID().repeat(bytes / 36);
    const { id } = await agent("POST", "/v1/requests", { tool: "send_email", arguments: { body } });
    const answer = await agent("POST", `/v1/requests/${id}/claim?wait=60`, { claimant: randomUUID() });
    assert(answer.run && answer.arguments.body === body);
  };
}

/** The time of each cycle that so many agents complete in so many seconds. */
export async function load(cycle: Cycle, agents: number, seconds: number, bytes = 1000): Promise<number[]> {
  const [times, end] = [[] as number[], performance.now() + seconds * 1000];
  const work = async (): Promise<void> => {
    while (performance.now() < end) times.push(await timed(() => cycle(bytes)));
  };
  await Promise.all(Array.from({ length: agents }, work));
  return times;
}
