// A desktop with no tray, no notification service and no keyring, which then gets them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, type AddressInfo } from "node:net";
import { homedir } from "node:os";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { createServer } from "node:tls";

import { App } from "../desktop/support/app.ts";
import { run, Server, until } from "../support/server.ts";
import { keptTokens, MAIN, notifications, start, tray, windows } from "./desktop.ts";

test("with no display it says what to use instead", async () => {
  const env = { ...process.env, DISPLAY: "" };
  await assert.rejects(run("sayso-desktop", [], { env }), { code: 1, stderr: /there is no display.*sayso review/ });
});

test("with no tray the main window opens even at login, and closing it does not quit", async (t) => {
  const env = new App().environment;
  const app = start(env, "--at-login");
  t.after(() => app.kill("SIGKILL"));
  await windows.focused(MAIN);
  await windows.close(MAIN);
  await run("sayso-desktop", [], { env });
  await windows.focused(MAIN);
  app.kill("SIGTERM");
  assert.deepEqual(await app.ended, [0, null]);
});

test("each missing service is named, requests can still be decided, and trying again finds the services", async (t) => {
  const [server, app] = [await Server.start(), new App()];
  t.after(() => Promise.all([app.stop(), server.stop()]));
  const key = await server.agent("billing", {});
  await app.start((await server.call("POST", "/members/ana@example.com/invites")).invite);
  await app.sees(server.url);
  await app.click("Join");
  const troubles = ["shows no tray icons", "no notification service is running", "no Secret Service is running"];
  for (const trouble of troubles) await app.sees(trouble);
  await assert.rejects(run("grep", ["-r", "sayso_member_", `${app.environment.XDG_DATA_HOME}/..`]), { code: 1 });

  const { id } = await server.call("POST", "/requests", { tool: "pay" }, key);
  await app.click("Approve and run");
  assert.equal((await server.call("GET", `/requests/${id}?wait=60`)).status, "approved");

  for (const service of ["tray", "notifications", "keyring"]) await run("desktop-service", [service]);
  await tray.says("Nothing is waiting");
  await app.click("Try again");
  for (const trouble of troubles) await app.stopsSeeing(trouble);
  await until("the token", async () => (await keptTokens()).length === 1);
  await server.call("POST", "/requests", { tool: "pay" }, key);
  await notifications.showing(1);
});

test("an unknown certificate authority is named, and works once the system trusts it", async (t) => {
  const file = (name: string) => `${homedir()}/${name}.pem`;
  const make = (name: string, ...more: string[]) =>
    run("openssl", [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      `/CN=${name}`,
      "-keyout",
      file(`${name}-key`),
      "-out",
      file(name),
      ...more,
    ]);
  await make("office");
  await make(
    "site",
    "-CA",
    file("office"),
    "-CAkey",
    file("office-key"),
    "-addext",
    "subjectAltName=IP:127.0.0.1",
    "-addext",
    "basicConstraints=CA:FALSE",
  );
  const server = await Server.start();
  const front = createServer({ key: readFileSync(file("site-key")), cert: readFileSync(file("site")) }, (near) => {
    pipeline(near, connect(Number(new URL(server.url).port), "127.0.0.1"), near, () => {});
  });
  await once(front.listen(0, "127.0.0.1").unref(), "listening");
  const { invite } = await server.call("POST", "/members/ana@example.com/invites");
  const secure = invite.replace(server.url, `https://127.0.0.1:${(front.address() as AddressInfo).port}`);
  t.after(() => server.stop());

  for (const [trust, outcome] of [
    [{}, "is not trusted: its authority is unknown here; add it to the system's certificates"],
    [{ SSL_CERT_FILE: file("office") }, "Nothing is waiting"],
  ] as const) {
    const app = new App(trust);
    t.after(() => app.stop());
    await app.start(secure);
    await app.click("Join");
    await app.sees(outcome);
    await app.stop();
  }
});

test("a locked keyring is named, and the app works until it quits", async (t) => {
  const secrets = ["-d", "org.freedesktop.secrets", "-o", "/org/freedesktop/secrets"];
  const login = "[objectpath '/org/freedesktop/secrets/collection/login']";
  await run("gdbus", ["call", "--session", ...secrets, "-m", "org.freedesktop.Secret.Service.Lock", login]);
  const app = new App();
  t.after(() => app.stop());
  await app.start();
  await app.click("Use on this computer*");
  await app.sees("keyring is missing or locked");
  await app.sees("Nothing is waiting");
});
