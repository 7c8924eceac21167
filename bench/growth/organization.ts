// An organization of 1,000 or 10,000 agents, 200 or 2,000 reviewers, and an agent with 900 or 9,000 requests pending.

import { randomUUID } from "node:crypto";
import { inParallel, type Call } from "../support/cluster.ts";
import type { Case, Cases } from "./measure.ts";

/** Ten agents have each policy. */
const policy = (n: number): object => ({
  unlisted: "hold",
  rules: Array.from({ length: 40 }, (_, rule) => ({
    tool: "Bash",
    command: `program${rule} task${Math.floor(n / 10)} *`,
    mode: "run",
  })),
});

const call = (): object => ({ tool: "deploy", arguments: { id: randomUUID() } });

export const organizationCases: Cases = async (cluster, scale) => {
  const admin = cluster.as(cluster.found());
  const reviewer = (email = `${randomUUID()}@example.com`): Promise<{ id: string; invite: string }> =>
    admin("POST", "/v1/members", { email, role: "reviewer" });
  const agent = async (name: string, n = 0, route?: object): Promise<Call> =>
    cluster.as((await admin("POST", "/v1/agents", { name, policy: policy(n), route })).token);
  const swamped = async (name: string, route?: object): Promise<Call> => {
    const swamping = await agent(name, 0, route);
    await inParallel(900 * scale, 64, () => swamping("POST", "/v1/requests", call()));
    return swamping;
  };
  await inParallel(1000 * scale, 32, (n) => agent(`agent-${n}`, n));
  await inParallel(200 * scale, 32, (n) => reviewer(`reviewer-${n}@example.com`));
  const busy = await swamped("busy", { first: ["reviewer-0@example.com"] });
  cluster.settle();

  const simply =
    (work: () => Promise<unknown>): Case =>
    async () =>
      work;
  return {
    "submit beside many pending": simply(() => busy("POST", "/v1/requests", call())),
    "submit just after a change to the members": async () => {
      await reviewer();
      return () => busy("POST", "/v1/requests", call());
    },
    "list all that is pending": simply(async () => {
      for (let page = ""; page !== null;)
        page = (await admin("GET", `/v1/requests?status=pending&limit=500&page=${page}`)).next_page;
    }),
    "list agents": simply(() => admin("GET", "/v1/agents")),
    "list members": simply(() => admin("GET", "/v1/members")),
    "add an agent": simply(() => agent(randomUUID())),
    "remove a reviewer": async () => {
      const { id } = await reviewer();
      return () => admin("DELETE", `/v1/members/${id}`);
    },
    "say that one is back": simply(() => admin("PUT", "/v1/me/away", { until: null })),
    "change the baseline": simply(() =>
      admin("PUT", "/v1/baseline", { rules: [{ tool: randomUUID(), mode: "deny" }] }),
    ),
    "change the categories": simply(() => admin("PATCH", "/v1/organization", { categories: ["travel"] })),
    insights: simply(() => admin("GET", "/v1/insights")),
    metrics: simply(() => admin("GET", "/metrics")),
    "remove an agent with many pending": async () => {
      await swamped("doomed");
      return () => admin("DELETE", "/v1/agents/doomed");
    },
  };
};
