import { Cluster, figure, quantile } from "../support/cluster.ts";
import { Shell, type Cost } from "./shell.ts";
import { SUBJECTS, type Line } from "./subjects.ts";

/** The median of five runs, or of as many as start within two seconds. */
async function median(shell: Shell, line: Line): Promise<Cost> {
  const costs: Cost[] = [];
  for (const end = Date.now() + 2000; costs.length < 5 && Date.now() < end;) {
    costs.push(await shell.cost(typeof line === "string" ? line : await line()));
  }
  const of = (unit: keyof Cost): number =>
    figure(
      quantile(
        costs.map((cost) => cost[unit]),
        0.5,
      ),
    );
  return { ms: of("ms"), mib: of("mib") };
}

// Each server adds one.
process.setMaxListeners(0);

for (const [title, subject] of Object.entries(SUBJECTS)) {
  if (!title.includes(process.env.ONLY ?? "")) continue;
  const rows: Record<string, Record<string, number>> = {};
  for (const [share, size] of [
    [0.1, "a tenth"],
    [1, "whole"],
  ] as const) {
    const shell = new Shell(await Cluster.start("sqlite"));
    try {
      for (const [name, line] of Object.entries(await subject(shell, share))) {
        const { ms, mib } = await median(shell, line);
        rows[name] = { ...rows[name], [`ms, ${size}`]: ms, [`MiB, ${size}`]: mib };
      }
    } finally {
      shell.close();
    }
  }
  console.log(title);
  console.table(rows);
}
process.exit(0);
