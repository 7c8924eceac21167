// One call to the server, retried until it is answered or patience ends.

import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "./json.ts";
import { Refused, Unavailable } from "./types.ts";

const BODY_BYTES = 8 << 20;
/** How long a reply may take, beyond the wait that was asked for. */
const REPLY_SECONDS = 15;
/** How long to retry a call for which no reviewer's work is at stake. */
export const BRIEFLY_SECONDS = 5;

export const now = () => performance.now() / 1000;

interface Call<Reply> {
  path: string;
  /** As JSON. */
  body?: string;
  /** How to read the reply, if its digits matter. */
  parse?: (text: string) => unknown;
  /** Whether a reply is what this call answers with. */
  is: (reply: Record<string, unknown>) => reply is Reply & Record<string, unknown>;
  wait?: number;
  retryFor?: number;
  signal?: AbortSignal;
}

export class Transport {
  readonly #url: string;
  readonly #token: string;
  readonly #patience: number;

  constructor(url: string, token: string, patience: number) {
    this.#url = url.trim().replace(/\/+$/, "");
    this.#token = token.trim();
    this.#patience = patience;
    if (!/^https?:\/\/[^\s?#@]+$/i.test(this.#url)) {
      throw new TypeError("Sayso's URL must look like https://sayso.example.com");
    }
    if (!/^(https:|http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$))/i.test(this.#url)) {
      throw new TypeError(`${this.#url} would carry the key unencrypted; plain http:// is for this computer only`);
    }
    if (!/^[!-~]+$/.test(this.#token)) {
      throw new TypeError("Set SAYSO_TOKEN to an agent's key. `sayso agent create NAME` makes one.");
    }
  }

  async post<Reply>(call: Call<Reply>): Promise<Reply> {
    const { path, body, is, parse = JSON.parse, wait = 0, retryFor = BRIEFLY_SECONDS, signal } = call;
    const content = body === undefined ? undefined : Buffer.from(body);
    if (content && content.length > BODY_BYTES) {
      throw new Refused("too_large", "the request is larger than the limit of 8 MiB");
    }
    for (let giveUp = Infinity, pause = 50; ; pause = Math.min(pause * 2, 2000)) {
      let cause: string;
      try {
        const { status, text } = await this.#attempt(path, content, wait, signal);
        const reply = read(text, parse);
        if (status < 300 && is(reply)) return reply;
        const detail = typeof reply.detail === "string" ? reply.detail : undefined;
        if (status >= 400 && status < 500 && detail && typeof reply.code === "string") {
          throw new Refused(reply.code, detail);
        }
        cause = `it replied ${status}: ${detail ?? "unreadable"}`;
      } catch (error) {
        if (error instanceof Refused) throw error;
        signal?.throwIfAborted();
        cause = String((error instanceof Error && error.cause) || error);
      }
      giveUp = Math.min(giveUp, now() + Math.min(this.#patience, retryFor));
      if (now() >= giveUp) {
        throw new Unavailable(`No answer could be had from Sayso at ${this.#url} (${cause}). Nothing ran.`);
      }
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal });
    }
  }

  async #attempt(path: string, body: Buffer<ArrayBuffer> | undefined, wait: number, signal?: AbortSignal) {
    const late = new AbortController();
    const seconds = wait + Math.min(this.#patience, REPLY_SECONDS);
    const timer = setTimeout(() => late.abort("it did not reply in time"), seconds * 1000);
    try {
      const response = await fetch(`${this.#url}/v1/requests${path}`, {
        method: "POST",
        headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
        body,
        redirect: "manual",
        signal: signal ? AbortSignal.any([signal, late.signal]) : late.signal,
      });
      return { status: response.status, text: await response.text() };
    } finally {
      clearTimeout(timer);
    }
  }
}

function read(text: string, parse: (text: string) => unknown): Record<string, unknown> {
  try {
    const reply = parse(text);
    return isObject(reply) ? reply : {};
  } catch {
    return {};
  }
}
