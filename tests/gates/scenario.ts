// The shape of sdks/scenarios.json.

import { readFileSync } from "node:fs";

export const POLICIES = {
  hold: { unlisted: "hold" },
  "hold briefly": { unlisted: "hold", hold_timeout: "1s" },
  run: { rules: [{ tool: "*", mode: "run" }] },
  deny: { unlisted: "deny" },
};

export interface Fault {
  on: "submit" | "claim" | "outcome";
  do: "hang" | "reply" | "drop the reply" | "wait for steps";
  /** How many calls it strikes; all of them unless given. */
  times?: number;
  status?: number;
  body?: string;
}

/** A number names one of the scenario's calls. Steps begin once every call is waiting. */
export interface Step {
  approve?: number;
  reject?: number;
  /** Claims it as another worker. */
  claim?: number;
  /** Waits for its gate to finish. */
  ended?: number;
  pause?: true;
  restart?: true;
  signal?: NodeJS.Signals;
}

export interface Scenario {
  name: string;
  policy?: keyof typeof POLICIES;
  /** The arguments of each call, as JSON text. A tool fails when they hold the word "fail". */
  calls?: string[];
  /** Set when it means nothing to a gate that takes a command line instead of JSON. */
  needs?: "json";
  link?: "down" | "private authority" | "unknown authority";
  token?: "wrong" | "member" | "untidy";
  faults?: Fault[];
  steps?: Step[];
  /** For each call: whether its tool ran (once, with its very arguments), what the caller read, and the record. */
  expect: { runs: boolean; says?: string; status?: string; outcome?: string }[];
}

export const scenarios: Scenario[] = JSON.parse(readFileSync("sdks/scenarios.json", "utf8")).scenarios;
