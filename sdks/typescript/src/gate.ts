// The gate loop: submit, wait, claim, report.

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { like, parse, stringify } from "./json.ts";
import { BRIEFLY_SECONDS, now, type Transport } from "./transport.ts";
import { NotPermitted, Refused, StillPending, Unavailable } from "./types.ts";
import type { About, Permit, Request, Result, Waiting } from "./types.ts";

/** Shorter than the idle limit of most proxies. */
const POLL_SECONDS = 25;
const LEASE = "30s";

type Reply = Record<string, unknown>;
const isRequest = (reply: Reply): reply is Reply & Request =>
  typeof reply.id === "string" && typeof reply.status === "string" && Array.isArray(reply.because);
const isResult = (reply: Reply): reply is Reply & Result =>
  typeof reply.run === "boolean" && typeof reply.status === "string" && typeof reply.message === "string";
const at = (id: string, call: string) => `/${encodeURIComponent(id)}/${call}`;

export class Gate {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** `args` is JSON already, since writing it is most of what a large call costs. */
  async submit(about: About, fields: object, args?: string): Promise<Request> {
    const { key = randomUUID(), requestedBy, onPending, signal, ...rest } = about;
    const context = { host: hostname(), cwd: process.cwd() };
    const head = stringify({ key, context, requested_by: requestedBy, ...rest, timeout: undefined, ...fields });
    const body = args === undefined ? head : `${head.slice(0, -1)},"arguments":${args}}`;
    const request = requestIn(await this.#transport.post({ path: "", body, is: isRequest, signal }));
    if (request.status === "pending") await onPending?.(request);
    return request;
  }

  async permit<Arguments>(tool: string, args: Arguments, about: About): Promise<Permit<Arguments>> {
    // A copy, since the caller may change its own while the reviewer reads.
    const text = stringify(args);
    const shown = like(parse(text), args);
    const { id, status } = await this.submit(about, { ...attended(about), tool }, text);
    // A caller's own key may be sent twice, and only a claim makes sure that it runs once.
    if (status === "allowed" && about.key === undefined) return { id, arguments: shown };
    const claimant = randomUUID();
    const permit = permitIn(await this.#attend(id, claimant, about), id, claimant);
    if (stringify(permit.arguments) !== text) {
      throw new Unavailable("Sayso's reply has other arguments than the ones that were sent. Nothing ran.");
    }
    return { ...permit, arguments: like(permit.arguments, shown) };
  }

  async ask(question: object, about: About): Promise<Result> {
    const { id } = await this.submit(about, { ...attended(about), question });
    return this.#attend(id, randomUUID(), about);
  }

  async claim(id: string, waiting: Waiting): Promise<Permit> {
    const claimant = randomUUID();
    return permitIn(await this.#result(id, claimant, waiting), id, claimant);
  }

  async report({ id, claimant }: Permit, failure?: { error: unknown }): Promise<void> {
    const text = failure && Buffer.from(String(failure.error).slice(0, 2000)).toString();
    const body = stringify({ claimant, result: failure ? "failed" : "succeeded", text });
    await this.#transport.post({ path: at(id, "outcome"), body, is: isRequest }).catch((error: Error) => {
      // The tool has run, and throwing now would invite a retry.
      process.emitWarning(`Request ${id} ran, but its outcome was not recorded (${error.name}).`, "SaysoWarning");
    });
  }

  async withdraw(id: string, retryFor?: number): Promise<Request> {
    return requestIn(await this.#transport.post({ path: at(id, "withdraw"), is: isRequest, retryFor }));
  }

  async #result(id: string, claimant: string, { timeout = Infinity, signal }: Waiting): Promise<Result> {
    const [end, body] = [now() + timeout, stringify({ claimant })];
    for (;;) {
      const wait = Math.ceil(Math.min(POLL_SECONDS, Math.max(0, end - now())));
      const retryFor = Math.max(BRIEFLY_SECONDS, end - now());
      const path = at(id, `claim?wait=${wait}`);
      const result = await this.#transport.post({ path, body, is: isResult, parse, wait, retryFor, signal });
      if (result.status !== "pending") return result;
      if (now() >= end) throw new StillPending(result.message);
      // Only matters when something in between answers without waiting.
      await sleep(10);
    }
  }

  /** Waits for a request that nobody will come back for, and so withdraws it on leaving early. */
  async #attend(id: string, claimant: string, waiting: Waiting): Promise<Result> {
    try {
      return await this.#result(id, claimant, waiting);
    } catch (error) {
      if (!(error instanceof Refused)) await this.withdraw(id, 0).catch(() => {});
      if (!(error instanceof StillPending)) throw error;
      const message = `Nobody decided within ${waiting.timeout} seconds, so the request was withdrawn. Nothing ran.`;
      return { run: false, status: "withdrawn", message, reason: null, answer: null };
    }
  }
}

/** With a lease, the request leaves the queue even when this process is killed. */
function attended({ timeout = Infinity }: Waiting) {
  return { lease: LEASE, gives_up_at: Number.isFinite(timeout) ? new Date(Date.now() + timeout * 1000) : undefined };
}

/** Leaves out the rest of the reply, whose numbers were not read exactly. */
function requestIn({ id, status, because, deadline }: Request): Request {
  return { id, status, because, deadline };
}

function permitIn(result: Result, id: string, claimant: string): Permit {
  if (!result.run || !["allowed", "approved", "proceeded"].includes(result.status)) throw new NotPermitted(result);
  return { id, arguments: result.arguments, claimant };
}
