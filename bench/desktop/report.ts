// The table of figures that a run prints at its end.

import { figure, quantile } from "../support/cluster.ts";

const rows: Record<string, { measured: number; worst?: number; target?: string }> = {};

/** Notes the median of some values, and the worst. */
export function report(name: string, target: string, ...values: number[]) {
  rows[name] = {
    measured: figure(quantile(values, 0.5)),
    ...(values.length > 1 && { worst: figure(Math.max(...values)) }),
    target,
  };
  console.error(name, JSON.stringify(rows[name]));
}

export function finish() {
  console.table(rows);
  process.exit(0);
}
