import { Gate } from "./gate.ts";
import { stringify } from "./json.ts";
import { Transport } from "./transport.ts";
import type { About, Permit, Request, Result, Waiting } from "./types.ts";

export interface Options {
  /** Defaults to `SAYSO_URL`. */
  url?: string;
  /** An agent's key. Defaults to `SAYSO_TOKEN`. */
  token?: string;
  /** How many seconds a waiting call keeps trying while the server is away. */
  patience?: number;
}

export interface GuardOptions<Arguments> extends About {
  /** Adds what depends on the arguments, such as the impact. */
  describe?: (args: Arguments) => About;
}

export interface Question extends About {
  options?: string[];
  allowText?: boolean;
  fallback?: string;
}

/** An agent's way to a Sayso server. */
export class Sayso {
  readonly #options: Required<Options>;
  readonly #gate: Gate;
  #about: About = {};

  constructor({
    url = process.env.SAYSO_URL || "http://127.0.0.1:7296",
    token = process.env.SAYSO_TOKEN ?? "",
    patience = 300,
  }: Options = {}) {
    this.#options = { url, token, patience };
    this.#gate = new Gate(new Transport(url, token, patience));
  }

  /** A client that says this of every request, such as who asked and in which chat. */
  using(about: About): Sayso {
    const client = new Sayso(this.#options);
    client.#about = { ...this.#about, ...about };
    return client;
  }

  /** Makes a function wait for permission. Its first argument is shown; any others are passed on without being sent. */
  guard<Arguments, Local extends unknown[], Value>(
    tool: string,
    fn: (args: Arguments, ...local: Local) => Value,
    { describe, ...about }: GuardOptions<Arguments> = {},
  ): (args: Arguments, ...local: Local) => Promise<Awaited<Value>> {
    return async (args, ...local): Promise<Awaited<Value>> => {
      const permit = await this.permit(tool, args, { ...about, ...describe?.(args) });
      return this.run(permit, (approved) => fn(approved, ...local));
    };
  }

  /** Waits for a person's judgement. The result's `answer` is null when there was none. */
  ask(question: string, { options, allowText, fallback, ...about }: Question = {}): Promise<Result> {
    return this.#gate.ask({ options, allow_text: allowText, fallback }, { ...this.#about, ...about, title: question });
  }

  /** Stores a request and returns at once. Any process with this agent's key can `resume` it. */
  async submit(tool: string, args?: unknown, about?: About): Promise<Request> {
    return this.#gate.submit({ ...this.#about, ...about }, { tool }, stringify(args));
  }

  /** Waits for a submitted request, and calls `fn` with its approved arguments. */
  async resume<Arguments, Value>(
    id: string,
    fn: (args: Arguments) => Value,
    waiting?: Waiting,
  ): Promise<Awaited<Value>> {
    return this.run((await this.claim(id, waiting)) as Permit<Arguments>, fn);
  }

  withdraw(id: string): Promise<Request> {
    return this.#gate.withdraw(id);
  }

  /** Submits and waits for permission. Follow it with `run` or `report`. */
  permit<Arguments>(tool: string, args: Arguments, about?: About): Promise<Permit<Arguments>> {
    return this.#gate.permit(tool, args, { ...this.#about, ...about });
  }

  /** Waits for a submitted request's permission. Follow it with `run` or `report`. */
  claim(id: string, waiting: Waiting = {}): Promise<Permit> {
    return this.#gate.claim(id, waiting);
  }

  /** Calls `fn` with the approved arguments, and reports the outcome. */
  async run<Arguments, Value>(permit: Permit<Arguments>, fn: (args: Arguments) => Value): Promise<Awaited<Value>> {
    let value: Awaited<Value>;
    try {
      value = await fn(permit.arguments);
    } catch (error) {
      await this.#gate.report(permit, { error });
      throw error;
    }
    await this.report(permit);
    return value;
  }

  /** Records that it ran, and with an `error` that it failed. If that cannot be done, a warning is emitted. */
  report(permit: Permit, error?: unknown): Promise<void> {
    return this.#gate.report(permit, error === undefined ? undefined : { error });
  }
}
