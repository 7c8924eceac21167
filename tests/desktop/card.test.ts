// The reviewer is never misled, and nothing is decided by a slip.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";

import { run, Server, until } from "../support/server.ts";
import { App, Key } from "./support/app.ts";
import { Company } from "./support/company.ts";

const app = new App();
let company: Company;
const pending = async (): Promise<{ id: string; digest: string; title: string }[]> =>
  (await company.server.call("GET", "/requests?status=pending")).requests;
const submit = (title: string, more: object = {}) =>
  company.submit("claude-code", { tool: "write", title, arguments: { title }, ...more });

/** Submits a request, and opens its card in the main window. */
async function open(title: string, more: object = {}) {
  const request = await submit(title, more);
  await app.click(`${title}*`, "[role=option]");
  await app.sees(title, "article h2");
  await app.offered("Approve and run");
  return request;
}

before(async () => {
  company = await new Company(await Server.start()).found();
  await app.start(await company.invite("ana"));
  await app.click("Join");
  await app.sees("Nothing is waiting");
});
afterEach(async () => {
  for (const request of await pending()) await company.decide("ben", request, { action: "reject", reason: "Done" });
  await app.turnTo("main");
  await app.stopsSeeing("Expires", "[role=listbox]");
});
after(() => app.stop().then(() => company.server.stop()));

test("a key pressed as a card appears, or held down, decides nothing", async () => {
  await open("First");
  await submit("Second");
  await app.sees("Second");
  // From inside the page, since no delay of the test's may come between the card and the key.
  await app.driver.executeAsyncScript((done: () => void) => {
    const press = (key: string) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    new MutationObserver((_, observer) => {
      press("a");
      document.querySelector<HTMLElement>("article .primary")?.click();
      if (document.querySelector("article [aria-label=Arguments]")?.textContent?.includes("Second"))
        done(observer.disconnect() as never);
    }).observe(document.body, { subtree: true, childList: true });
    press("j");
  });
  await app.offered("Approve and run");
  await app.press(Key.ENTER);

  await run("xdotool", ["keydown", "a"]);
  try {
    await app.sees("Approved by ana@example.com");
    await app.click("Next");
    await app.sees("First", "article h2");
    await app.offered("Approve and run");
    await app.driver.executeAsyncScript((done: () => void) =>
      addEventListener("keydown", () => setTimeout(done), { once: true }),
    );
  } finally {
    await run("xdotool", ["keyup", "a"]);
  }
  assert.equal(await app.offers("Approve and run"), true);
  const { requests } = await company.server.call("GET", "/requests");
  assert.deepEqual(
    requests.map(({ title, status }: Record<string, string>) => `${title} ${status}`),
    ["Second approved", "First pending"],
  );
});

/** Types at the pace of a person, into whatever has the focus. */
const type = (text: string) => run("xdotool", ["type", "--delay", "120", text]);

test("typing that was meant for somewhere else decides nothing, whatever letter it starts with", async () => {
  await open("Typed at");
  for (const text of ["git rebase main" + "a".repeat(12), "and\n", "a b\n", "run it\n", "no\n", "va"]) {
    await type(text);
    await app.offered("Approve and run");
    assert.equal(await app.offers("Add a note"), true, text);
  }
  await app.sees("That looked like typing, so nothing was done");
  const question = { options: ["Yes", "No"], allow_text: true };
  await company.submit("claude-code", { title: "Asked", question });
  await app.click("Asked*", "[role=option]");
  for (const text of ["12 of them\n", "all good\n"]) {
    await app.offered("Yes");
    await type(text);
  }
  await app.offered("Yes");
  assert.equal((await pending()).length, 2);
});

test("Escape takes back an A that has not acted yet", async () => {
  const { id } = await open("Slipped");
  await run("xdotool", ["key", "a", "Escape"]);
  await app.sees("Taken back. Nothing was decided.");
  assert.equal((await company.server.call("GET", `/requests/${id}?wait=1`)).status, "pending");
});

test("A approves when J follows it at once, and the next card is shown", async () => {
  const { id } = await open("Quick");
  await submit("After it");
  await app.sees("After it");
  await type("aj");
  await app.sees("After it", "article h2");
  assert.equal((await company.server.call("GET", `/requests/${id}?wait=30`)).status, "approved");
});

test("a call that is sent again shows who rejected it, and why", async () => {
  await company.decide("chloe", await submit("Nagging"), { action: "reject", reason: "Not that file" });
  await app.stopsSeeing("Nagging", "[role=listbox]");
  await submit("Again", { arguments: { title: "Nagging" } });
  await app.click("Again*", "[role=option]");
  await app.sees("chloe@example.com rejected this very call: “Not that file”", "article");
});

test("the card stays when another arrives ahead of it, and says who was first", async () => {
  const mine = await open("Mine");
  await submit("Sooner", { impact: 75 });
  await app.sees(/Sooner.*Mine/, "[role=listbox]");
  assert.equal(await app.text("article h2"), "Mine");
  await company.decide("chloe", mine, { action: "reject", reason: "I got there first" });
  await app.sees("Rejected by chloe@example.com “I got there first”");
  assert.equal(await app.offers("Approve and run"), false);
});

test("the rest of a reason that a colleague cut short is not taken for shortcuts", async () => {
  const mine = await open("Interrupted");
  await submit("Innocent");
  await app.press("r");
  await app.fill("Reason", "wrong custom");
  await app.driver.executeScript(() => {
    const press = (on: Element, key: string) =>
      on.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
    const field = document.querySelector("textarea")!;
    const typing = setInterval(() => {
      if (field.isConnected) return press(field, "e");
      clearInterval(typing);
      for (const key of "jana") press(document.body, key);
      document.body.dataset.typed = "all";
    }, 30);
  });
  await company.decide("chloe", mine, { action: "reject", reason: "No" });
  await app.sees("Rejected by chloe@example.com", "body[data-typed]");
  await app.settle();
  assert.equal(await app.text("article h2"), "Interrupted");
});

test("a hidden popup opens on the head of the queue", async () => {
  await open("Older");
  await submit("Urgent", { impact: 75 });
  await app.sees(/Urgent.*Older/, "[role=listbox]");
  await app.openPopup();
  await app.sees("Urgent", "article h2");
  await app.hidePopup();
});

test("disguises are marked, markup stays text, and a hidden tail shows", async () => {
  await open("<b>Tidy</b>", {
    details: "<img src=x> ![x](https://example.com/x.png) [bank](javascript:go)",
    arguments: { command: `echo ok${"\n".repeat(301)}rm a\u202eb` },
  });
  await app.sees("$ echo ok 300 blank lines $ rm aU+202Eb");
  await app.sees("hidden or direction-changing characters");
  await app.sees("<img src=x> xexample.com bank (javascript:go)");
  assert.equal(await app.driver.executeScript(`return document.querySelectorAll("article :is(b, img, a)").length`), 0);
  await app.press("v");
  await app.sees('{"command":"echo ok\\n\\n');
});

test("8 MiB announces what is below the fold, and scrolls to its last line", async () => {
  const content = `${`${"x".repeat(38)}\n`.repeat(199_000)}the very end`;
  await open("Huge", { arguments: { content } });
  await app.sees(/19[89],\d{3} more lines/);
  await app.click("Later");
  await app.sees("100,001 to 199,002 of 199,002 lines");
  await until("the last line", async () => {
    await app.press(Key.END);
    return /the very end(?!.*more line)/.test(await app.text("article"));
  });
});

test("requests are approved together only once each has been on screen", async () => {
  await open("Read");
  await submit("Unread");
  await app.sees("Unread");
  await app.press("X");
  await app.sees("first open the one that you have not read");
  assert.equal(await app.offers("Approve all…"), false);
  await app.press("j");
  await app.click("Approve all…");
  await app.click("Approve and run");
  await app.sees("Nothing else is waiting");
  const { requests } = await company.server.call("GET", "/requests?status=approved&q=read");
  assert.equal(requests.length, 2);
});

test("a note survives hiding the popup, and reaches the agent", async () => {
  const { id } = await submit("Noted");
  await app.sees("Noted");
  await app.openPopup();
  await app.click("Add a note");
  await app.fill("Note", "Only this once");
  await app.press(Key.ESCAPE);
  await app.hidePopup();
  await app.openPopup();
  await app.click("Approve and run");
  await app.sees("“Only this once”");
  assert.equal((await company.server.call("GET", `/requests/${id}`)).decision.reason, "Only this once");
  await app.hidePopup();
});

test("a note that was begun in the main window is there in the popup", async () => {
  const { id } = await open("Begun");
  await app.openPopup();
  await app.sees("Begun", "article h2");
  await app.hidePopup();
  await app.turnTo("main");
  await app.click("Add a note");
  await app.fill("Note", "Carried over");
  await app.press(Key.ESCAPE);
  await app.openPopup();
  await app.click("Approve and run");
  await app.sees("“Carried over”");
  assert.equal((await company.server.call("GET", `/requests/${id}`)).decision.reason, "Carried over");
  await app.hidePopup();
});

test("a second person's approval is what lets a two-person call run", async () => {
  const request = await company.submit("release-bot", { tool: "drop_table", title: "Drop it" });
  await app.click("Drop it*");
  await app.sees("Needs 2 different people");
  await app.click("Approve");
  await app.sees("1 of 2 approvals, from ana@example.com");
  assert.equal(await app.offers("Approve and run"), false);
  await company.decide("ben", request, { action: "approve" });
  await app.sees("Approved by ana@example.com and ben@example.com");
});
