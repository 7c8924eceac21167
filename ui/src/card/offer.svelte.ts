import type { Target } from "../generated";

export interface Offering {
  target: Target;
  agent: string;
  approve: () => Promise<unknown>;
}

/** The request for which a rule is on offer. The dialog outlives the buttons that opened it. */
export const offered = $state<{ request?: Offering }>({});
