// The desktop in the tray, and its history, on the real app. FIRST_SYNC and CACHED set the two sizes of history.
// Close other programs that use WebKitGTK first: sharing its libraries with them makes the memory look smaller.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { App } from "../../tests/desktop/support/app.ts";
import { until } from "../../tests/support/server.ts";
import { Calls, MAIN, start, tray, windows } from "../../tests/tray/desktop.ts";
import { Cluster, inParallel } from "../support/cluster.ts";
import { cpu, memory, now, pixel } from "./probes.ts";
import { finish, report } from "./report.ts";

const FIRST_SYNC = Number(process.env.FIRST_SYNC ?? 100_000);
const CACHED = Number(process.env.CACHED ?? 1_000_000);
/** Longer than the popup outlives an empty queue. */
const LINGER_MS = 13_000;

const cluster = await Cluster.start("sqlite");
const admin = cluster.as(cluster.found());
const policy = { rules: [{ tool: "drop_*", mode: "deny" }] };
const agent = cluster.as((await admin("POST", "/v1/agents", { name: "billing-agent", policy })).token);
const withdraw = ({ id }: { id: string }) => agent("POST", `/v1/requests/${id}/withdraw`);

const VERBS = ["Refund", "Deploy", "Archive", "Rotate", "Migrate", "Publish", "Restart"];
const THINGS = [
  "invoice",
  "cluster",
  "certificate",
  "database",
  "newsletter",
  "subscription",
  "warehouse",
  "gateway",
  "ledger",
];

/** Adds ended requests of about forty words. A tenth are decided by hand, and the policy denies the rest. */
function grow(from: number, to: number) {
  return inParallel(to - from, 64, async (index) => {
    const n = from + index;
    const { id, digest, status } = await agent("POST", "/v1/requests", {
      tool: n % 10 === 0 ? "send_email" : "drop_table",
      title: `${VERBS[n % 7]} the ${THINGS[n % 9]} of customer ${n % 5003}`,
      summary: "The production infrastructure needs this change before the next release goes out.",
      arguments: { order: 7_000_000 + n, reference: randomUUID(), command: `make release REGION=eu-${n % 3}` },
      context: { host: "build-3", cwd: "/srv/billing", project: "/srv/billing", branch: "main" },
    });
    if (status === "pending") await admin("POST", `/v1/requests/${id}/decision`, { digest, action: "approve" });
  });
}

const window = new App();
const isCached = async (text: string) =>
  (await window.ask({ command: "history", filter: { text }, offset: 0, limit: 1 })).total > 0;

async function firstSync() {
  await grow(0, FIRST_SYNC);
  await window.start((await admin("POST", "/v1/members/admin@example.com/invites")).invite);
  await window.offered("Join");
  const [began, answers] = [now(), [] as number[]];
  await window.click("Join");
  await until(
    "the oldest request",
    async () => {
      await sleep(150);
      const asked = now();
      const done = await isCached("7000000");
      answers.push(now() - asked);
      return done;
    },
    600,
  );
  report(`first sync of ${FIRST_SYNC}, s`, "< 10", (now() - began) / 1000);
  report("a search meanwhile, ms", "usable", ...answers);
  await window.stop();
}

/** From the click on the icon until the card's Approve button is on the screen. */
async function openPopup(clicks: Calls) {
  const button = [1012 + 380, 38 + 556] as const;
  const [painted] = await Promise.all([pixel(...button, (red, blue) => blue - red > 30), tray.click()]);
  await sleep(700);
  const clicked = clicks.all.at(-1)?.at ?? NaN;
  await tray.click();
  await pixel(...button, (red, blue) => red + blue === 0);
  await sleep(400);
  return painted - clicked;
}

async function inTheTray() {
  const [notified, clicks] = await Promise.all([Calls.of("Notify"), Calls.of("Activate")]);
  const app = start(window.environment);
  const pid = app.pid ?? NaN;
  await until("the icon", async () => (await tray.name()).includes(`-${pid}-`));
  await tray.says("Nothing is waiting");
  await sleep(3000);
  report("memory before any window, MiB", "< 60", memory(pid));
  report("idle, % of a core", "about 0", await cpu(pid, 20));

  const [latencies, firsts, agains] = [[], [], []] as [number[], number[], number[]];
  const submit = async () => {
    const [title, began] = [randomUUID(), now()];
    const request = await agent("POST", "/v1/requests", { tool: "pay", title, arguments: { amount: 10 } });
    latencies.push((await notified.with(title)).at - began);
    return request;
  };
  for (let round = 0; round < 3; round++) {
    const request = await submit();
    await sleep(3000);
    firsts.push(await openPopup(clicks));
    for (let again = 0; again < 4; again++) agains.push(await openPopup(clicks));
    for (let more = 0; more < 6; more++) await Promise.all([submit().then(withdraw), sleep(700)]);
    if (round === 0) report("memory with a request waiting, MiB", "", memory(pid));
    if (round === 0) report("idle with a request waiting, % of a core", "about 0", await cpu(pid, 5));
    await withdraw(request);
    await sleep(LINGER_MS);
  }
  report("submission to notification, ms", "< 20", ...latencies);
  report("the popup's first opening, ms", "< 100", ...firsts);
  report("showing it again, ms", "< 50", ...agains);
  await tray.choose("Open Sayso");
  await windows.focused(MAIN);
  await sleep(2000);
  await windows.close(MAIN);
  await sleep(3000);
  report("memory after the last window has gone, MiB", "< 130", memory(pid));

  const changes = Math.min(100_000, CACHED - FIRST_SYNC);
  for (const [from, to] of [
    [0, changes],
    [changes, CACHED - FIRST_SYNC],
  ] as const) {
    await grow(FIRST_SYNC + from, FIRST_SYNC + to);
    // The feed is in order, so this one's notification comes after all the others.
    const last = await agent("POST", "/v1/requests", { title: `Last of ${from}-${to}` });
    await until(
      "the app to catch up",
      async () => [...(await tray.menu()).keys()].join().includes(`of ${from}-${to}`),
      900,
    );
    await withdraw(last);
    await sleep(LINGER_MS);
    report(`memory after ${to} more requests, MiB`, "flat", memory(pid));
  }
  app.kill();
  await app.ended;
  [notified, clicks].forEach((calls) => calls.stop());
}

/** Runs in the window: types a text, and times each keystroke until its reply, and until the frame after that. */
async function type(text: string, done: (times: number[][]) => void) {
  const [field, plainFetch, times] = [
    document.querySelector<HTMLInputElement>("[role=searchbox]"),
    fetch,
    [] as number[][],
  ];
  for (let length = 1; field && length <= text.length; length++) {
    if (text[length - 1] === " ") continue;
    const began = performance.now();
    const answered = await new Promise<number>((resolve) => {
      globalThis.fetch = (url, init) =>
        plainFetch(url, init).finally(() => String(init?.body).includes('"history"') && resolve(performance.now()));
      field.value = text.slice(0, length);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
    await new Promise((next) => setTimeout(() => requestAnimationFrame(() => setTimeout(next))));
    times.push([answered - began, performance.now() - began]);
    await new Promise((next) => setTimeout(next, 150));
  }
  globalThis.fetch = plainFetch;
  done(times);
}

/** Runs in the window: times the inbox's answer to each beginning of a text, with nothing being drawn. */
const ANSWERS = `return (async (text, times = []) => {
  for (let length = 1; length <= text.length; length++) {
    const command = { command: "history", filter: { text: text.slice(0, length) }, offset: 0, limit: 120 };
    const began = performance.now();
    await __TAURI_INTERNALS__.invoke("inbox", { command });
    times.push(performance.now() - began);
  }
  return times;
})(arguments[0])`;

async function inTheWindow() {
  // Any link opens the main window, without which WebDriver cannot connect.
  await window.start("sayso://request/org_0000000000000000/req_1_0");
  await window.click("History");
  await window.sees("of customer");
  const [keystrokes, answers] = [[], []] as [number[][], number[]];
  for (const text of [
    "infrastructure refund",
    "rotate gateway 4711",
    `${7_000_000 + (FIRST_SYNC >> 1)}`,
    "deploy archive",
    "eu 2 zebra",
  ]) {
    await sleep(500);
    answers.push(...(await window.driver.executeScript<number[]>(ANSWERS, text)));
    keystrokes.push(...(await window.driver.executeAsyncScript<number[][]>(type, text)));
  }
  report(`a search keystroke over ${CACHED}: the inbox alone, ms`, "< 30", ...answers);
  report(`a search keystroke over ${CACHED}: its reply, ms`, "< 30", ...keystrokes.map(([reply]) => reply ?? NaN));
  report(`a search keystroke over ${CACHED}: drawn, ms`, "", ...keystrokes.map(([, drawn]) => drawn ?? NaN));
  await window.stop();
}

await firstSync();
await inTheTray();
await inTheWindow();
finish();
