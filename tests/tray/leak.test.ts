// The app sits in the tray while its organization stays busy.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { App } from "../desktop/support/app.ts";
import { Server, until } from "../support/server.ts";
import { start, tray } from "./desktop.ts";

const LANES = 20;

test("memory stays flat while requests come and go", async (t) => {
  const [server, setUp] = [await Server.start(), new App()];
  t.after(() => Promise.all([setUp.stop(), server.stop()]));
  const key = await server.agent("billing", {});
  const submit = (request: object) => server.call("POST", "/requests", request, key);
  await setUp.start((await server.call("POST", "/members/ana@example.com/invites")).invite);
  await setUp.sees(server.url);
  await setUp.click("Join");
  await setUp.sees("Nothing is waiting");
  await setUp.stop();
  const app = start(setUp.environment);
  t.after(() => app.kill("SIGKILL"));
  await until("the icon", async () => (await tray.name()).includes(`-${app.pid}-`));

  /** The app's heap in MiB, once it has heard of so many more requests of 8 KB. */
  async function heapAfter(requests: number) {
    const lane = async () => {
      for (let n = 0; n < requests / LANES; n++) {
        const { id } = await submit({ tool: "pay", arguments: { note: randomUUID().padEnd(8000) } });
        await server.call("POST", `/requests/${id}/withdraw`, undefined, key);
      }
    };
    await Promise.all(Array.from({ length: LANES }, lane));
    // The feed is in order, so this one arrives after all the others.
    const { title } = await submit({ title: randomUUID().slice(0, 8) });
    await until("the app to catch up", async () => [...(await tray.menu()).keys()].join().includes(title));
    return Number(/^RssAnon:\s+(\d+)/m.exec(readFileSync(`/proc/${app.pid}/status`, "utf8"))?.[1]) / 1024;
  }

  // Keeping each request would take 60 MiB more. The margin is for the allocator.
  const [warm, later] = [await heapAfter(2000), await heapAfter(8000)];
  t.diagnostic(`${warm.toFixed(1)} MiB, then ${later.toFixed(1)} MiB`);
  assert.ok(later < warm + 20);
});
