// What is sent, what comes back, and how a call can fail.

export type Status =
  "pending" | "approved" | "rejected" | "answered" | "proceeded" | "expired" | "withdrawn" | "denied" | "allowed";

/** A stored request. Keep its `id` to resume it later. */
export interface Request {
  id: string;
  status: Status;
  because: string[];
  deadline: string | null;
}

/** How a request ended. `message` says so in words that a model can act on. */
export interface Result {
  run: boolean;
  status: Status;
  message: string;
  arguments?: unknown;
  reason: string | null;
  answer: string | null;
}

/** Permission to run once, with these arguments. */
export interface Permit<Arguments = unknown> {
  id: string;
  arguments: Arguments;
  claimant?: string;
}

/** The chat, run or investigation that a request came from. */
export interface Source {
  kind: "chat" | "run" | "investigation";
  id?: string;
  url?: string;
  excerpt?: string;
}

export interface Waiting {
  /** Seconds after which to stop waiting. */
  timeout?: number;
  signal?: AbortSignal;
}

/** What the reviewer is told, and how to wait for them. */
export interface About extends Waiting {
  title?: string;
  summary?: string;
  details?: string;
  impact?: number;
  categories?: string[];
  requestedBy?: string;
  source?: Source;
  context?: { host?: string; cwd?: string; project?: string; branch?: string; home?: string; paths?: string[] };
  key?: string;
  onPending?: (request: Request) => unknown;
}

/** Nothing ran. The message says why, and can be given to a model. */
export class SaysoError extends Error {
  override name = this.constructor.name;
}

/** It was rejected or denied, or it expired or was withdrawn. */
export class NotPermitted extends SaysoError {
  readonly result: Result;

  constructor(result: Result) {
    super(result.message);
    this.result = result;
  }
}

/** Nobody has decided yet. The request is still there, and can be resumed again. */
export class StillPending extends SaysoError {}

/** No answer could be had from the server. */
export class Unavailable extends SaysoError {}

/** The call itself is wrong. `code` is the API's, such as `unauthorized` or `already_claimed`. */
export class Refused extends SaysoError {
  readonly code: string;

  constructor(code: string, detail: string) {
    super(`Sayso refused the call: ${detail.replace(/\.$/, "")}. Nothing ran.`);
    this.code = code;
  }
}
