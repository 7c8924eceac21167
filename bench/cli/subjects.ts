// What is timed. Each subject fills a server to a share of its full size, and returns the lines to run.

import { inParallel } from "../support/cluster.ts";
import type { Shell } from "./shell.ts";

/** A line of shell, or a way to make a new one for each run when a run uses up its input. */
export type Line = string | (() => Promise<string>);
type Subject = (shell: Shell, share: number) => Promise<Record<string, Line>>;

const ALMOST_8_MIB = (8 << 20) - 1000;
const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const onTerminal = (line: string): string => `script -qec 'stty cols 100 rows 40; ${line}' /dev/null`;
const refund = (n: number): object => ({ tool: "refund", title: `Refund ${n}`, arguments: { order: n, amount: 10.5 } });

const pending: Subject = async (shell, share) => {
  const [count, agent] = [10_000 * share, await shell.agent("billing")];
  let made = 0;
  const fill = async (line: string): Promise<string> => {
    await inParallel(count, 32, () => agent("POST", "/v1/requests", refund(made++)));
    return line;
  };
  await fill("");
  let isFull = true;
  return {
    list: "sayso list",
    "list, all of them": "sayso list --limit 10000",
    "list --json, all of them": "sayso list --limit 10000 --json",
    "list --search": "sayso list --search nowhere",
    "review, to the first card": "echo q | sayso review",
    "review, skipping each": `yes s | head -n ${count - 1} | sayso review`,
    "review, approving each": async () => {
      if (!isFull) await fill("");
      isFull = false;
      return `{ yes a | head -n ${count - 1}; echo q; } | sayso review`;
    },
  };
};

const large =
  (argumentsOf: (bytes: number) => object): Subject =>
  async (shell, share) => {
    const agent = await shell.agent("coder");
    const { id } = await agent("POST", "/v1/requests", { tool: "Write", arguments: argumentsOf(ALMOST_8_MIB * share) });
    return {
      list: "sayso list",
      show: `sayso show ${id}`,
      "show --raw": `sayso show ${id} --raw`,
      "show --json": `sayso show ${id} --json`,
      "show, on a terminal": onTerminal(`sayso show ${id}`),
      "show --json, on a terminal": onTerminal(`sayso show ${id} --json`),
      review: "echo q | sayso review",
      approve: `sayso approve ${id}`,
    };
  };

const largeOnes: Subject = async (shell, share) => {
  const agent = await shell.agent("coder");
  const write = (n: number): object => ({ tool: "Write", arguments: { content: `${n}`.padEnd(1 << 20, "x") } });
  await inParallel(100 * share, 2, (n) => agent("POST", "/v1/requests", write(n)));
  return { list: "sayso list", "review, to the first card": "echo q | sayso review" };
};

const rules: Subject = async (shell, share) => {
  const kinds = ["command = 'tool%d run *'", "path = './src/%d/**'", "when = 'arguments.amount < %d'"];
  const rule = (n: number): string =>
    `{ tool = 'tool${n % 50}', ${kinds[n % 3]?.replace("%d", `${n}`)}, mode = 'run' }`;
  const file = (first: number): string => `rules = [\n${times(2000 * share, (n) => rule(first + n)).join(",\n")}\n]`;
  await shell.agent("coder");
  let version = 0;
  const apply = async (): Promise<string> => {
    shell.write("policy.toml", file(++version * 2000));
    return "sayso policy apply policy.toml --agent coder";
  };
  return {
    "policy apply, every rule new": apply,
    "policy check": "sayso policy check policy.toml",
    "policy get": "sayso policy get --agent coder",
    "policy try": "sayso policy try --agent coder --file policy.toml --tool tool0 --command 'tool0 run x'",
    "policy versions": "sayso policy versions --agent coder",
  };
};

const directory: Subject = async (shell, share) => {
  const member = (n: number): object => ({ email: `m${n}@example.com`, role: "reviewer", groups: [`team${n % 20}`] });
  await inParallel(2000 * share, 8, (n) => shell.admin("POST", "/v1/members", member(n)));
  await inParallel(1000 * share, 8, (n) => shell.agent(`agent${n}`));
  let made = 0;
  return {
    "member list": "sayso member list",
    "member show": "sayso member show m1@example.com",
    "member add": async () => `sayso member add new${made++}@example.com --role reviewer`,
    "member groups": async () => `sayso member groups m1@example.com team${made++}`,
    "member remove": async () => `sayso member remove m${made++}@example.com`,
    "agent list": "sayso agent list",
    "agent create": async () => `sayso agent create new${made++}`,
    "agent route": async () => `sayso agent route agent1 --group team${made++ % 20}`,
    "agent rotate": "sayso agent rotate agent1",
    "audit list": "sayso audit list --limit 500",
  };
};

export const SUBJECTS: Record<string, Subject> = {
  "10,000 pending": pending,
  "8 MiB in one line": large((bytes) => ({ content: "word é ".repeat(bytes / 8) })),
  "8 MiB in short lines": large((bytes) => ({ file_path: "/a", content: "let x = 1;\n".repeat(bytes / 12) })),
  "8 MiB in fields": large((bytes) => ({ rows: times(Math.floor(bytes / 24), (n) => ({ id: n, ok: true })) })),
  "100 pending of 1 MiB": largeOnes,
  "2,000 rules": rules,
  "2,000 members and 1,000 agents": directory,
};
