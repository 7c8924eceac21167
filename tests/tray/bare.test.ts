// A desktop with no tray, no notification service and no keyring, which then gets them.

import assert from "node:assert/strict";
import { test } from "node:test";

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
