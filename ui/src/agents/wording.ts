// Core describes a change of policy by the names in a policy file. The window uses those of its own editor.

import { capital, label } from "../format";

const SETTINGS: Record<string, string> = {
  ask_at: "The impact from which a call asks",
  block_at: "The impact from which a call blocks",
  ask_timeout: "The wait of a call that asks",
  hold_timeout: "The wait before a held call expires",
  unlisted: "A tool that no rule matches",
  bar_requester: "“Someone else must approve”",
};

const VALUES: Record<string, string> = { by_impact: "By impact", hold: "Hold", deny: "Deny", true: "on", false: "off" };

export function inEditorsWords(difference: string): string {
  const [, list, change, category] = /^(always_ask|disabled) (gains|loses) (\S+)$/.exec(difference) ?? [];
  if (category) {
    const state = list === "disabled" ? "disabled" : "set to always ask";
    return `${label(category)} is ${change === "gains" ? "now" : "no longer"} ${state}`;
  }
  const [, name, from, to] = /^(\S+) goes from (\S+) to (\S+)$/.exec(difference) ?? [];
  if (!name || !from || !to) return capital(difference);
  const setting = SETTINGS[name] ?? `The number of approvals for ${label(name.replace("approvals.", ""))}`;
  return `${setting} goes from ${VALUES[from] ?? from} to ${VALUES[to] ?? to}`;
}
