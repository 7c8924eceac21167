// An identity provider on loopback, and a browser that signs in at it.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

export type Account = { email: string; groups: string[]; email_verified?: boolean };

export const CLIENT = { client_id: "sayso", client_secret: "a secret: with/odd+characters" };

export class IdentityProvider {
  /** By subject. Deleting one is how the provider ends someone's access. */
  readonly accounts = new Map<string, Account>();
  issuer = "";
  refreshes = 0;
  readonly #http = createServer();

  static async start(redirect: string) {
    const it = new IdentityProvider();
    await once(it.#http.listen(0, "127.0.0.1"), "listening");
    it.issuer = `http://127.0.0.1:${(it.#http.address() as AddressInfo).port}`;
    const provider = new Provider(it.issuer, {
      clients: [{ ...CLIENT, redirect_uris: [redirect], grant_types: ["authorization_code", "refresh_token"] }],
      claims: { email: ["email", "email_verified"], groups: ["groups"] },
      pkce: { required: () => true },
      // A token that is used twice then ends the sign-in, which shows up two nodes asking at once.
      rotateRefreshToken: true,
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
      findAccount(_, sub) {
        const account = it.accounts.get(sub);
        return account && { accountId: sub, claims: () => ({ sub, ...account }) };
      },
    });
    provider.on("refresh_token.consumed", () => it.refreshes++);
    it.#http.on("request", provider.callback());
    return it;
  }

  stop() {
    this.#http.close().closeAllConnections();
  }
}

/** Follows redirects and fills in the provider's forms. It returns the last address, without visiting `stopAt`. */
export async function browse(page: string, subject: string, stopAt?: RegExp) {
  const cookies = new Map<string, string>();
  let body: URLSearchParams | undefined;
  while (!stopAt?.test(page)) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(page, {
      method: body ? "POST" : "GET",
      body,
      headers: { cookie },
      redirect: "manual",
    });
    for (const set of response.headers.getSetCookie()) {
      const [, name = "", value = ""] = /^([^=]+)=([^;]*)/.exec(set) ?? [];
      cookies.set(name, value);
    }
    const location = response.headers.get("location");
    const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1];
    body = !location && prompt && subject ? new URLSearchParams({ prompt, login: subject, password: "-" }) : undefined;
    if (location) page = new URL(location, page).href;
    else if (prompt && !subject) page += "/abort";
    else if (!prompt) break;
  }
  return page;
}
