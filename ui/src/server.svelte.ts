// The administration pages' calls on an organization's server. The Rust side holds the token and the connection.

import type { Permission } from "./generated";
import { app, ask, may } from "./inbox.svelte";
import { Query } from "./work.svelte";

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export class Server {
  readonly organization: string;
  readonly account = $derived.by(() => app.account(this.organization));
  readonly #online = $derived(this.account?.connection.state === "online");
  #changes = $state(0);

  constructor(organization: string) {
    this.organization = organization;
  }

  may(permission: Permission) {
    return may(this.account, permission);
  }

  /** A body that is a string is JSON text already. */
  async exchange<T>(method: Method, path: string, body?: object | string, version?: number) {
    const reply = await ask({
      command: "call",
      organization: this.organization,
      method,
      path: `/v1/${path}`,
      body: typeof body === "object" ? JSON.stringify(body) : (body ?? null),
      if_match: version === undefined ? null : `"${version}"`,
    });
    const value: T = reply.body ? JSON.parse(reply.body) : null;
    return { value, status: reply.status, version: Number(reply.etag?.replace(/\D/g, "")) };
  }

  async call<T>(method: Method, path: string, body?: object | string): Promise<T> {
    return (await this.exchange<T>(method, path, body)).value;
  }

  /** A call that changes something, after which every query loads again. */
  change<T>(method: Method, path: string, body?: object): Promise<T> {
    return this.call<T>(method, path, body).finally(this.refresh);
  }

  readonly refresh = () => void this.#changes++;

  /** Loads again after a change, and when the server comes or goes. */
  query<T>(load: () => Promise<T>): Query<T> {
    return new Query(() => {
      void [this.#changes, this.#online];
      return load();
    });
  }

  get<T>(path: () => string): Query<T> {
    return this.query(() => this.call<T>("GET", path()));
  }
}
