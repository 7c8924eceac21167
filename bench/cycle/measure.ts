// Times the approval cycle: alone, in a crowd, with large arguments, and beside a noisy organization.

import { fork } from "node:child_process";
import { once } from "node:events";
import { Cluster, engines, figure, quantile } from "../support/cluster.ts";
import { load, organization } from "../support/cycle.ts";

const SECONDS = 3;
const rows: Record<string, Record<string, number>> = {};

for (const engine of engines) {
  const cluster = await Cluster.start(engine, engine === "postgres" ? 2 : 1);
  const cycle = await organization(cluster.urls, cluster.found());
  const report = (name: string, times: number[]): void => {
    const [p50, p99] = [figure(quantile(times, 0.5)), figure(quantile(times, 0.99))];
    const memory = figure(Math.max(...cluster.memory()));
    rows[`${engine}: ${name}`] = {
      "p50 ms": p50,
      "p99 ms": p99,
      "cycles/s": figure(times.length / SECONDS),
      MiB: memory,
    };
  };
  await load(cycle, 8, SECONDS);
  report("1 agent, 1 KB", await load(cycle, 1, SECONDS));
  report("64 agents, 1 KB", await load(cycle, 64, SECONDS));
  const neighbour = fork(`${import.meta.dirname}/neighbour.ts`, [cluster.found(), ...cluster.urls]);
  await once(neighbour, "message");
  report("1 agent beside another organization's 512", await load(cycle, 1, SECONDS));
  neighbour.kill();
  report("1 agent, 100 KB", await load(cycle, 1, SECONDS, 1e5));
  report("1 agent, 1 MB", await load(cycle, 1, SECONDS, 1e6));
  report("1 agent, 8 MB", await load(cycle, 1, SECONDS, 8e6));
  cluster.stop();
}
console.table(rows);
process.exit(0);
