// Every screen of the main window, on an input and on ten times as much. Name some of the cases to run only those.

import { setTimeout as sleep } from "node:timers/promises";

import { App } from "../../tests/desktop/support/app.ts";
import { until } from "../../tests/support/server.ts";
import { Cluster, inParallel, timed } from "../support/cluster.ts";
import { finish, report } from "./report.ts";

const cluster = await Cluster.start("sqlite");
const admin = cluster.as(cluster.found());
const agent = cluster.as((await admin("POST", "/v1/agents", { name: "billing-agent" })).token);
const app = new App();

/** Runs in the window: clicks what is labelled so, and times it until the frame that shows a text. */
async function clickUntil(label: string, within: string, shown: string, done: (time: number) => void) {
  const controls = [...document.querySelectorAll<HTMLElement>("button, [role=option]")];
  const control = controls.findLast((it) => (it.ariaLabel ?? it.textContent)?.includes(label));
  const began = performance.now();
  control?.click();
  while (![...document.querySelectorAll(within)].some((it) => it.textContent?.includes(shown)))
    await new Promise(requestAnimationFrame);
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
}

const time = (label: string, shown: string, within = "main") =>
  app.driver.executeAsyncScript<number>(clickUntil, label, within, shown);

/** Times a click three times over. `before` leads to where it is made. */
async function screen(name: string, before: () => Promise<unknown>, ...click: Parameters<typeof time>) {
  const times = [];
  for (let round = 0; round < 3; round++) {
    await before();
    await app.settle();
    times.push(await time(...click));
  }
  report(`${name}, ms`, "", ...times);
}

const elsewhere = () => app.click("Settings");
const nested = (depth: number, inner: unknown): unknown => (depth ? { a: nested(depth - 1, inner) } : inner);

/** Arguments of about so many bytes. */
const SHAPES: Record<string, (bytes: number) => object> = {
  "many lines": (bytes) => ({ content: `${"line".padEnd(55, " of text")}\n`.repeat(bytes / 57) }),
  "one line": (bytes) => ({ content: "x".repeat(bytes) }),
  "one command": (bytes) => ({ command: "rm -f a/b; ".repeat(bytes / 11) }),
  "hidden characters": (bytes) => ({ content: "a\u200b".repeat(bytes / 4) }),
  "array items": (bytes) => ({ items: new Array(bytes / 2).fill(0) }),
  "lists 90 deep": (bytes) => ({ items: new Array(Math.floor(bytes / 550)).fill(nested(90, 0)) }),
};

async function cards() {
  await app.click("Inbox*");
  const small = await agent("POST", "/v1/requests", { title: "Small" });
  for (const [shape, make] of Object.entries(SHAPES)) {
    for (const bytes of [800_000, 8_000_000]) {
      const title = `${bytes / 1e6} MB of ${shape}`;
      const { id } = await agent("POST", "/v1/requests", { tool: "write", title, arguments: make(bytes) });
      await app.sees(title, "[role=listbox]");
      const onSmall = () => app.click("Small*").then(() => app.sees("Small", "article h2"));
      await screen(`a card with ${title}`, onSmall, title, "more lines", "article");
      await agent("POST", `/v1/requests/${id}/withdraw`);
    }
  }
  await agent("POST", `/v1/requests/${small.id}/withdraw`);
}

async function queue() {
  for (const size of [500, 5000]) {
    const waiting = (count: number) =>
      until(`${count} waiting`, async () => {
        await sleep(100);
        const { accounts, outbox } = await app.ask({ command: "snapshot" });
        return accounts[0]?.waiting === count && outbox.length === 0;
      });
    await app.click("Inbox*");
    const submit = (n: number) => agent("POST", "/v1/requests", { tool: "pay", title: "Pay", arguments: { size, n } });
    report(`${size} arriving, ms`, "", await timed(() => inParallel(size, 32, submit).then(() => waiting(size))));
    await screen(`the queue of ${size}`, elsewhere, "Inbox", "Expires", "article");
    await app.press("X");
    await app.sees("500", "[aria-label='Ticked requests']");
    report(`asking to reject 500 of ${size}, ms`, "", await time("Reject all", "500 requests", "[role=dialog]"));
    await app.fill("Reason", "Too many");
    await app.offered("Reject");
    report(`rejecting 500 of ${size}, ms`, "", await timed(() => app.click("Reject").then(() => waiting(size - 500))));
    await screen(`Insights after ${size} more`, elsewhere, "Insights", "Noisiest tools");
    await screen(`Audit after ${size} more`, elsewhere, "Audit", "The ledger verifies");
  }
}

async function policies() {
  for (const size of [100, 1000]) {
    const name = `rules-${size}-agent`;
    const rules = Array.from({ length: size }, (_, n) => ({ tool: `tool_${n}`, mode: "hold" }));
    await admin("POST", "/v1/agents", { name, policy: { rules } });
    const onAgents = () => elsewhere().then(() => app.click("Agents").then(() => app.sees(name)));
    await screen(`a policy of ${size} rules`, onAgents, name, "tool_0");
    report(`an edit among ${size} rules, ms`, "", await time("Deny", "1 unsaved change"));
    report(`reviewing it among ${size} rules, ms`, "", await time("Review and save", "goes from", "[role=dialog]"));
    await app.click("Cancel");
  }
}

async function people() {
  for (const [from, size] of [
    [0, 200],
    [200, 2000],
  ] as const) {
    const add = (n: number) => admin("POST", "/v1/members", { email: `m${from + n}@example.com`, role: "reviewer" });
    await inParallel(size - from, 16, add);
    await screen(`People, with ${size}`, elsewhere, "People", "m0@example.com");
  }
}

await app.start((await admin("POST", "/v1/members/admin@example.com/invites")).invite);
await app.click("Join");
await app.sees("Nothing is waiting");
const wanted = process.argv.slice(2);
for (const run of [cards, policies, people, queue]) if (wanted.length === 0 || wanted.includes(run.name)) await run();
await app.stop();
finish();
