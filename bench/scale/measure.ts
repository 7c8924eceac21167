// 10,000 agents wait while 500 desktops follow: all in one organization, and spread over 1,000 (or ORGANIZATIONS).

import { fork } from "node:child_process";
import { Cluster, engines, inParallel, type Call } from "../support/cluster.ts";
import { measure, wait, type Waiting } from "./waiting.ts";

const [AGENTS, DESKTOPS] = [10_000, 500];
const rows: Record<string, Record<string, number>> = {};

for (const engine of engines) {
  for (const organizations of (process.env.ORGANIZATIONS ?? "1 1000").split(" ").map(Number)) {
    const cluster = await Cluster.start(engine, engine === "postgres" ? 2 : 1);
    const admins = Array.from({ length: organizations }, () => cluster.found());
    const admin = (n: number): Call => cluster.as(admins[n % organizations] ?? "");
    const [tokens, keys, waiting] = [[] as string[], [] as string[], [] as Waiting[]];
    await inParallel(DESKTOPS, 16, async (n) => {
      const email = `reviewer-${n}@example.com`;
      const { invite } = await admin(n)("POST", "/v1/members", { email, role: "reviewer" });
      tokens[n] = (await admin(n)("POST", "/v1/sign-in", { invite })).token;
    });
    await inParallel(AGENTS, 32, async (n) => {
      keys[n] = (await admin(n)("POST", "/v1/agents", { name: `agent-${n}` })).token;
    });
    await inParallel(AGENTS, 32, async (n) => waiting.push(await wait(cluster.as(keys[n] ?? "", n), admin(n))));

    const desktops = [];
    for (const [n, token] of tokens.entries()) {
      const { cursor } = await admin(n)("GET", "/v1/requests?limit=1");
      desktops.push({ url: cluster.urls[n % cluster.urls.length], token, cursor });
    }
    const followers = fork(`${import.meta.dirname}/followers.ts`);
    followers.send(desktops);
    rows[`${engine}, organizations: ${organizations}`] = await measure(cluster, waiting);
    followers.disconnect();
    cluster.stop();
  }
}
console.table(rows);
process.exit(0);
