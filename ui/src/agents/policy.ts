import type { Mode, Policy, Rule } from "../generated";

export const MODES = [
  ["run", "Run", "good"],
  ["hold", "Hold", "unsure"],
  ["deny", "Deny", "bad"],
] as const satisfies [Mode, string, string][];

export const MODE_MOODS: Record<Mode, string> = { run: "good", hold: "unsure", deny: "bad" };

export const APPROVALS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((n) => [n, n === 1 ? "1 person" : `${n} people`] as const);

/** Where an organization's first baseline starts: it adds next to nothing to any agent's own policy. */
export const MILDEST: Policy = {
  ask_at: 100,
  block_at: 100,
  ask_timeout: "10m",
  hold_timeout: "24h",
  always_ask: [],
  disabled: [],
  unlisted: "by_impact",
  bar_requester: false,
  approvals: {},
  rules: [],
};

export const isConditional = (rule: Rule) => Boolean(rule.command || rule.path || rule.when);

/** The rule without the settings that are blank, or that its mode does not take. */
export function tidyRule(rule: Rule): Rule {
  const waive = (rule.mode === "run" && isConditional(rule) && rule.waive) || undefined;
  return {
    tool: rule.tool.trim(),
    command: rule.command?.trim() || undefined,
    path: rule.path?.trim() || undefined,
    when: rule.when?.trim() || undefined,
    mode: rule.mode,
    category: rule.category,
    approvals: rule.mode === "hold" && rule.approvals !== 1 ? rule.approvals : undefined,
    waive,
    per_day: waive ? rule.per_day : undefined,
  };
}

/** Unsaved edits by organization and path, so that looking at another page loses none. */
export const drafts = new Map<string, { policy: Policy; base: Policy; version: number }>();
