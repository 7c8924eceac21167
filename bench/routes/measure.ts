// Times each route with 1,000 stored requests and with 1,000,000 (or STORED), on both engines.

import { engines, figure, quantile, timed } from "../support/cluster.ts";
import { CASES, SCANS, type Case } from "./cases.ts";
import { timeExports } from "./exports.ts";
import { History } from "./history.ts";

const STORED = Number(process.env.STORED ?? 1_000_000);

/** The median time on each history. They take turns, so that the machine's noise falls on all alike. */
async function medians(each: Case, histories: History[], runs: number): Promise<number[]> {
  const times = histories.map((): number[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [n, history] of histories.entries()) times[n]?.push(await timed(await each(history)));
  }
  return times.map((all) => figure(quantile(all, 0.5)));
}

for (const engine of engines) {
  const [small, large] = [await History.start(engine), await History.start(engine)];
  const scans: Record<string, Record<string, number | undefined>> = {};
  const exports = {};
  for (const size of [1000, STORED / 10, STORED]) {
    await large.grow(size);
    if (size > 1000) Object.assign(exports, await timeExports(large));
    for (const [name, each] of Object.entries(SCANS))
      (scans[name] ??= {})[`ms, ${size}`] = (await medians(each, [large], size < STORED ? 3 : 1))[0];
  }

  const rows: Record<string, Record<string, number>> = {};
  for (const [name, each] of Object.entries(CASES)) {
    const [few = NaN, many = NaN] = await medians(each, [small, large], 41);
    rows[name] = { "ms, 1000": few, [`ms, ${STORED}`]: many, ratio: figure(many / few) };
  }
  console.log(`${engine}; the large server now takes ${figure(large.cluster.memory()[0] ?? NaN)} MiB`);
  console.table(rows);
  console.table(scans);
  console.table(exports);

  const { paths } = await small.admin("GET", "/openapi.json");
  const routes = Object.keys(paths).flatMap((path) =>
    Object.keys(paths[path]).map((it) => `${it.toUpperCase()} ${path}`),
  );
  const names = [...Object.keys({ ...CASES, ...SCANS }), "GET /v1/audit/export", "GET /v1/audit/report"];
  const untimed = routes.filter((route) => !names.some((name) => `${name} `.startsWith(`${route} `)));
  if (untimed.length > 0) console.log(`Not timed: ${untimed.join(", ")}`);
  small.cluster.stop();
  large.cluster.stop();
}
process.exit(0);
