// One sitting at a full desktop. The tests run in order, and each leaves the queue empty and no window open.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { after, before, test } from "node:test";

import { App } from "../desktop/support/app.ts";
import { run, Server, until } from "../support/server.ts";
import { Calls, keptTokens, MAIN, notifications, POPUP, start, tray, windows, xdotool } from "./desktop.ts";

const setUp = new App();
const env = setUp.environment;
const autostart = `${homedir()}/.config/autostart`;
let [server, app, notified, key] = [] as unknown as [Server, ReturnType<typeof start>, Calls, string];

const submit = (request: object) => server.call("POST", "/requests", request, key);
const read = ({ id }: { id: string }, wait = 0) => server.call("GET", `/requests/${id}?wait=${wait}`);
const sayso = (...words: string[]) => run("sayso", words, { env: { ...env, SAYSO_URL: server.url, SAYSO_TOKEN: key } });

async function clearAway(request: { id: string }) {
  await server.call("POST", `/requests/${request.id}/withdraw`, undefined, key);
  await Promise.all([tray.says("Nothing is waiting"), notifications.showing(0)]);
}

before(async () => {
  [server, notified] = await Promise.all([Server.start(), Calls.of("Notify")]);
  key = await server.agent("billing", {});
  await setUp.start((await server.call("POST", "/members/ana@example.com/invites")).invite);
  await setUp.sees(server.url);
  await setUp.click("Join");
  await setUp.sees("Nothing is waiting");
  const { settings } = await setUp.ask({ command: "snapshot" });
  await setUp.ask({
    command: "save_settings",
    settings: { ...settings, notify_arguments: true, start_at_login: true },
  });
});

after(async () => {
  app?.kill("SIGKILL");
  notified.stop();
  await Promise.all([setUp.stop(), server.stop()]);
});

test("a window can reach nothing but the inbox", async () => {
  const outcome = (script: string) =>
    setUp.driver.executeScript(`return ${script}.then(() => "done", () => "refused")`);
  assert.equal(await outcome(`fetch("${server.url}/healthz", { mode: "no-cors" })`), "refused");
  assert.equal(await outcome(`__TAURI_INTERNALS__.invoke("plugin:autostart|is_enabled")`), "refused");
  const inline = `document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }))`;
  assert.equal(await setUp.driver.executeScript(`${inline}; return window.ran`), null);
});

test("it starts again in the tray alone, with its token from the keyring and in no file", async () => {
  await setUp.stop();
  app = start(env);
  await until("the old icon to go", async () => (await tray.name()).includes(`-${app.pid}-`));
  await tray.says("Nothing is waiting");
  assert.equal((await keptTokens()).length, 1);
  await assert.rejects(run("grep", ["-r", "sayso_member_", `${env.XDG_DATA_HOME}/..`]), { code: 1 });
  assert.equal(await windows.isShown(MAIN), false);
  await assert.rejects(run("pgrep", ["--parent", `${app.pid}`, "WebKit"]), { code: 1 });
  assert.ok(existsSync(autostart));
  assert.match(readFileSync(`${autostart}/${readdirSync(autostart)[0]}`, "utf8"), /sayso-desktop"? --at-login/);
});

test("Approve on a notification runs the command, and an option answers a question", async () => {
  const request = await submit({ tool: "pay", arguments: { to: "zed" } });
  await notified.with("to: zed");
  await notifications.press("Approve");
  assert.equal((await read(request, 30)).decision.by, "ana@example.com");
  await notifications.showing(0);

  const asked = sayso("ask", "Ship today?", "--option", "Ship", "--option", "Wait");
  await notifications.press("Wait");
  assert.equal((await asked).stdout, "Wait\n");
  await notifications.showing(0);
  assert.equal(await windows.isShown(POPUP), false);
});

test("markup and mnemonics stay text, the icon changes, and dismissing decides nothing", async () => {
  const idle = await tray.property("IconPixmap");
  const request = await submit({ title: "<b>R&D</b> a_b \u202e", impact: 95 });
  const { text } = await notified.with("&lt;b&gt;R&amp;D&lt;/b&gt; a_b");
  assert.doesNotMatch(text, /\u202e|Approve/);
  await tray.says("1 request is waiting");
  assert.notEqual(await tray.property("IconPixmap"), idle);
  await until("the menu", async () => (await tray.menu()).size === 6);
  const [status, item, ...rest] = (await tray.menu()).keys();
  assert.deepEqual(
    [status, ...rest],
    ["1 request is waiting", "Open Sayso", "Pause notifications", "Settings", "Quit"],
  );
  assert.match(item ?? "", /^billing · <b>R&D<\/b> a__b .*202E/);

  await notifications.dismiss();
  assert.equal(await windows.focus(), "");
  assert.equal((await read(request)).status, "pending");
  await clearAway(request);
});

test("the icon opens the popup beside it, with the focus, and Escape or another window hides it", async () => {
  const request = await submit({ title: "Refund" });
  await tray.says("1 request is waiting");
  await tray.click();
  await windows.focused(POPUP);
  assert.deepEqual(await windows.place(POPUP), { x: 1012, y: 38, width: 420, height: 600 });
  await until("Escape to hide it", async () => (await xdotool("key", "Escape"), !(await windows.isShown(POPUP))));

  await xdotool("key", "alt+shift+a");
  await windows.focused(POPUP);
  await run("sayso-desktop", [], { env });
  await windows.focused(MAIN);
  await windows.hidden(POPUP);
  await tray.choose("billing · Refund");
  await windows.focused(POPUP);
  await xdotool("search", "--name", `^${MAIN}$`, "windowactivate");
  await windows.hidden(POPUP);
  await windows.close(MAIN);
  assert.equal((await read(request)).status, "pending");
  await clearAway(request);
});

test("Review opens the popup, and a storm is one notification", async () => {
  const requests = await Promise.all(Array.from({ length: 50 }, () => submit({ title: "Again" })));
  await notified.with("50 new requests");
  await notifications.showing(1);
  await notifications.press("Review");
  await windows.focused(POPUP);
  await run("sayso-desktop", ["--popup"], { env });
  await windows.hidden(POPUP);
  await Promise.all(requests.map(clearAway));
});

test("a sayso:// link is registered, and opens the main window", async () => {
  const handler = `${env.XDG_DATA_HOME}/applications/sayso-desktop-handler.desktop`;
  assert.match(readFileSync(handler, "utf8"), /x-scheme-handler\/sayso/);
  const { organization_id: organization } = await server.call("GET", "/me");
  const [{ id }] = (await server.call("GET", "/requests")).requests;
  await run("sayso-desktop", [`sayso://request/${organization}/${id}`], { env });
  await windows.focused(MAIN);
  await windows.close(MAIN);
});

test("with nothing waiting it keeps no process of WebKit's and no graphics driver, and a window still opens", async () => {
  await until("WebKit's processes to end", () =>
    run("pgrep", ["--parent", `${app.pid}`, "WebKit"]).then(
      () => false,
      () => true,
    ),
  );
  assert.doesNotMatch(readFileSync(`/proc/${app.pid}/maps`, "utf8"), /libEGL_|libLLVM/);
  await tray.click();
  await windows.focused(POPUP);
  await until("its page to take Escape", async () => (await xdotool("key", "Escape"), !(await windows.isShown(POPUP))));
});

test("Quit takes its notifications down", async () => {
  await submit({ title: "Left waiting" });
  await notifications.showing(1);
  await server.kill();
  await tray.says("Example is offline");
  await until("the menu", async () => [...(await tray.menu()).keys()][0]?.includes("offline"));
  await tray.choose("Quit");
  assert.deepEqual(await app.ended, [0, null]);
  await notifications.showing(0);
});
