// An organization with a history, made through the API: mostly allowed calls, some denied, and a tenth decided by hand.

import { randomUUID } from "node:crypto";
import { Cluster, inParallel, type Call, type Engine } from "../support/cluster.ts";

export const POLICY = {
  rules: [
    { tool: "read_*", mode: "run" },
    { tool: "drop_*", mode: "deny" },
    { tool: "send_*", mode: "hold" },
  ],
};

export function call(tool: string): object {
  return { key: randomUUID(), tool, title: "Use a tool", arguments: { text: randomUUID().repeat(8) } };
}

export class History {
  size = 0;
  /** A request, a cursor and a page from early on. */
  early = { id: "", cursor: "", page: "" };
  readonly cluster: Cluster;
  readonly admin: Call;
  readonly agent: Call;

  constructor(cluster: Cluster, admin: Call, agent: Call) {
    [this.cluster, this.admin, this.agent] = [cluster, admin, agent];
  }

  static async start(engine: Engine): Promise<History> {
    const cluster = await Cluster.start(engine);
    const admin = cluster.as(cluster.found());
    const agent = cluster.as((await admin("POST", "/v1/agents", { name: "agent", policy: POLICY })).token);
    const history = new History(cluster, admin, agent);
    const { cursor } = await admin("GET", "/v1/requests");
    // Enough for a full page, or a full feed, at either size.
    await inParallel(600, 1, () => history.decided("approve"));
    history.size = 600;
    await history.grow(1000);
    const { requests, next_page: page } = await admin("GET", "/v1/requests");
    history.early = { id: requests[0].id, cursor, page };
    return history;
  }

  pending(): Promise<{ id: string; digest: string }> {
    return this.agent("POST", "/v1/requests", call("send_email"));
  }

  async decided(action: string): Promise<string> {
    const { id, digest } = await this.pending();
    await this.admin("POST", `/v1/requests/${id}/decision`, { digest, action, reason: "As agreed" });
    return id;
  }

  async grow(size: number): Promise<void> {
    await inParallel(size - this.size, 128, (n) => {
      if (n % 10 === 0) return this.decided(n % 50 === 0 ? "reject" : "approve");
      return this.agent("POST", "/v1/requests", call(n % 10 === 1 ? "drop_table" : `read_${n % 7}`));
    });
    this.size = size;
    this.cluster.settle();
  }
}
