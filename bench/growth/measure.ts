// Times each case on one input and on ten times as much, on both engines. ONLY picks cases by a word of their names.

import { Cluster, engines, figure, quantile, timed } from "../support/cluster.ts";
import { argumentCases } from "./arguments.ts";
import { organizationCases } from "./organization.ts";

/** Prepares what it needs, untimed, and returns the call to time. */
export type Case = () => Promise<() => Promise<unknown>>;
/** Sets up a server at a scale of 1 or 10. */
export type Cases = (cluster: Cluster, scale: number) => Promise<Record<string, Case>>;

const RUNS = 5;

for (const engine of engines) {
  const rows: Record<string, Record<string, number>> = {};
  for (const cases of [argumentCases, organizationCases]) {
    for (const scale of [1, 10]) {
      const cluster = await Cluster.start(engine);
      for (const [name, prepare] of Object.entries(await cases(cluster, scale))) {
        if (!name.includes(process.env.ONLY ?? "")) continue;
        const times = [];
        cluster.peakMemory();
        for (let run = 0; run < RUNS; run++) times.push(await timed(await prepare()));
        const row = (rows[name] ??= {});
        row[`ms, ${scale}x`] = figure(quantile(times, 0.5));
        row[`peak MiB, ${scale}x`] = figure(cluster.peakMemory());
      }
      cluster.stop();
    }
  }
  console.log(engine);
  console.table(rows);
}
process.exit(0);
