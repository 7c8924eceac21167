// The main job on one computer: an agent asks, a person decides from the tray, and exactly that runs.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { run, until } from "../support/server.ts";
import { tray } from "../tray/desktop.ts";
import { App, Key } from "./support/app.ts";

const app = new App();
const cwd = mkdtempSync(join(homedir(), "w-"));
const sayso = (...args: string[]) => run("sayso", args, { env: app.environment, cwd });

before(async () => {
  await app.start();
  await app.click("Show arguments in notifications");
  await app.click("Use on this computer*");
  await app.sees("Nothing is waiting");
});
afterEach(() =>
  until(
    "the notifications to be taken down",
    async () => (await run("dunstctl", ["count", "displayed"])).stdout.trim() === "0",
  ),
);
after(() => app.stop());

test("the sample agent acts on each decision made in the popup", async () => {
  await app.click("Start the sample agent");
  await app.sees("Waiting for you: Refund a duplicate charge");
  await tray.click();
  await app.turnTo("popup");
  await app.sees("order 9007199254740993 amount 10.50");
  await app.click("Approve and run");
  await app.sees(/Approved by \S+ Ran/);
  await app.sees("Refunded 10.50 on order 9007199254740993");

  await app.click("Next");
  await app.sees("− retries = 3");
  await app.click("Reject…");
  assert.equal(await app.offers("Reject"), false, "a rejection needs a reason");
  await app.fill("Reason", "Not on a Friday");
  await app.click("Reject");
  await app.sees(/Rejected by \S+ “Not on a Friday”/);

  await app.click("Next");
  await app.sees("Delete the retry queue");
  await app.offered("Approve and run");
  await app.press("a");
  await app.sees("Deleted retry-queue.log");

  await app.click("Next");
  await app.offered("Add a 10% voucher");
  await app.press("2");
  await app.sees("Answered by");
  await app.hidePopup();
  await app.turnTo("main");
  await app.sees(/Not on a Friday.*Wrote "Add a 10% voucher".*That is all/, "[role=log]");
  assert.doesNotMatch(await app.text("[role=log]"), /Edited checkout/);
});

test("a notification's Approve button runs the command once", async () => {
  const finished = sayso("run", "--", "sh", "-c", "echo once >>log");
  await run("press-notification", ["Approve"]);
  await finished;
  assert.equal(readFileSync(join(cwd, "log"), "utf8"), "once\n");
});

test("a notification's Reject button opens the reason, which the agent prints", async () => {
  const refused = assert.rejects(sayso("run", "--", "touch", "never"), { code: 77, stderr: /Wrong folder/ });
  await run("press-notification", ["Reject…"]);
  await app.turnTo("popup");
  await app.sees("touch never");
  await until("the reason field to have the focus", () =>
    app.driver.executeScript(`return document.activeElement.ariaLabel === "Reason"`),
  );
  await app.press("Wrong folder");
  await app.offered("Reject");
  await app.press(Key.ENTER);
  await refused;
  assert.equal(existsSync(join(cwd, "never")), false);
  await app.hidePopup();
});

test("a question is answered in free text", async () => {
  const answered = sayso("ask", "What should the release be called?");
  await run("press-notification", ["Review"]);
  await app.turnTo("popup");
  await app.sees("What should the release be called?");
  await app.fill("Answer", "Marmalade");
  await app.click("Send answer");
  assert.equal((await answered).stdout, "Marmalade\n");
});

test("the card of a command that was killed while it waited leaves the queue", async () => {
  const waiting = sayso("run", "--", "touch", "orphan");
  await app.turnTo("main");
  await app.sees("touch orphan", "[role=listbox]");
  waiting.child.kill("SIGKILL");
  await assert.rejects(waiting);
  await app.stopsSeeing("touch orphan", "[role=listbox]");
  await tray.says("Nothing is waiting");
});

test("Quit first names the agents that it would leave without a server", async () => {
  await tray.choose("Quit");
  await app.sees(/Quit Sayso\?.*every call that they make is refused.*terminal/, "[role=dialog]");
  assert.deepEqual(await app.violations(), []);
  await app.click("Cancel");
  await app.stopsSeeing("Quit Sayso?");
});
