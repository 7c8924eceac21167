// Single sign-on and webhooks, set up in the window against a real provider and a real receiver.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { browse, CLIENT, IdentityProvider } from "../sso/provider.ts";
import { Server, until } from "../support/server.ts";
import { App } from "./support/app.ts";

process.env.SAYSO_ALLOW_PRIVATE_TARGETS = "true";
console.warn = console.info = () => {};

// This desktop's browser only notes the page that it is asked to open.
const browser = mkdtempSync(join(homedir(), "browser-"));
writeFileSync(
  join(browser, "xdg-open"),
  `#!/bin/sh\necho "$1" >${browser}/next && mv ${browser}/next ${browser}/page\n`,
  { mode: 0o755 },
);
const app = new App({ PATH: `${browser}:${process.env.PATH}` });
let server: Server;

before(async () => {
  server = await Server.start();
  await app.start((await server.call("POST", "/members/ana@example.com/invites")).invite);
  await app.click("Join");
  await app.click("Settings");
});
after(() => app.stop().then(() => server.stop()));

test("a webhook is added, tested and paused", async (context) => {
  const signatures: unknown[] = [];
  const receiver = createServer((request, reply) =>
    reply.end(void signatures.push(request.headers["webhook-signature"])),
  );
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  context.after(() => receiver.close().closeAllConnections());
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;

  await app.click("Webhooks");
  await app.click("New webhook");
  await app.fill("Address", url);
  await app.click("Save webhook");
  await app.sees(/whsec_\S+/);
  await app.click("Done");
  await app.click("Test");
  assert.match(String(await until("the test message", () => signatures[0])), /^v1,/);
  await app.click(`Deliver to ${url}`);
  await app.sees("Paused");
  assert.deepEqual(await app.violations(), []);
});

test("an admin sets up single sign-on, and a member signs in through the browser", async (context) => {
  await app.click("Single sign-on");
  const provider = await IdentityProvider.start(await app.sees(/http\S+/, "[aria-label='Redirect URI']"));
  context.after(() => provider.stop());
  provider.accounts.set("noor", { email: "noor@example.com", groups: ["on-call"] });

  await app.click("Set up");
  await app.fill("Issuer", provider.issuer);
  await app.fill("Client ID", CLIENT.client_id);
  await app.fill("Client secret", CLIENT.client_secret);
  await app.click("Map a group");
  await app.fill("Provider’s group", "on-call");
  await app.click("Save provider");
  const link = await app.sees(/http\S+#org_\w+/);
  assert.deepEqual(await app.violations(), []);

  await app.click("General");
  await app.click("Sign out of Example");
  await app.click("Sign out");
  await app.click("Join an organization*");
  await app.fill("Invite link", link);
  await app.click("Join");
  await app.sees("Finish signing in in your browser");
  await until("the browser", () => existsSync(join(browser, "page")));
  await browse(readFileSync(join(browser, "page"), "utf8").trim(), "noor");
  await app.click("Settings");
  await app.sees("noor@example.com · Reviewer");
});

test("a second organization's requests join the same queue", async (context) => {
  const other = await Server.start();
  context.after(() => other.stop());
  await other.call("PATCH", "/organization", { name: "Other" });
  for (const [at, title] of [
    [server, "From the first"],
    [other, "From the second"],
  ] as const) {
    await at.call("POST", "/requests", { title }, await at.agent("helper", {}));
  }
  await app.click("Switch organization");
  await app.sees("Example · Reviewer");
  assert.deepEqual(await app.violations(), []);
  await app.click("Join an organization…");
  await app.join((await other.call("POST", "/members/ana@example.com/invites")).invite);
  await app.click("Inbox");
  await app.sees(/From the first.*Example.*From the second.*Other/, "[role=listbox]");
  await app.choose("Organization", "Other");
  await app.stopsSeeing("From the first");
  await app.click("Approve and run");
  await app.sees("Approved by ana@example.com");
});
