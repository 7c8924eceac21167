// How the data is read, both when it is recorded and when a later version opens it.

import { once } from "node:events";
import net from "node:net";
import { pipeline } from "node:stream";
import type { App } from "../desktop/support/app.ts";
import type { Server } from "../support/server.ts";

/** The app remembers its server's address, so that address is fixed, and leads to a server only when told to. */
export async function openRelay() {
  const sockets = new Set<net.Socket>();
  let target: Server | undefined;
  const relay = net.createServer((socket) => {
    sockets.add(socket);
    if (!target) return socket.destroy();
    pipeline(socket, net.connect(Number(new URL(target.url).port), "127.0.0.1"), socket, () => {});
  });
  await once(relay.listen(17296, "127.0.0.77").unref(), "listening");
  return {
    url: "http://127.0.0.77:17296",
    leadTo(server?: Server) {
      target = server;
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Sends the inbox a command, as a window does. */
export async function command(app: App, name: string, fields: object = {}) {
  const invoke = `__TAURI_INTERNALS__.invoke("inbox", { command: arguments[0] })
    .then((reply) => ({ reply }), (failure) => ({ failure })).then(JSON.stringify).then(arguments[1])`;
  const { reply, failure } = JSON.parse(await app.driver.executeAsyncScript(invoke, { command: name, ...fields }));
  if (failure) throw new Error(`${name}: ${JSON.stringify(failure)}`);
  return reply;
}

/** What a reviewer would miss if an upgrade lost it. */
export async function readDesktop(app: App) {
  async function list(name: string, filter = {}) {
    const cards = [];
    for (const { target } of (await command(app, name, { filter, offset: 0, limit: 100 })).rows) {
      const { draft, outgoing } = await command(app, "card", { target });
      const { rows } = await command(app, "rows", { target, raw: true, offset: 0, limit: 100 });
      const digits = JSON.stringify(rows).match(/9007199254740993|10\.50/g);
      cards.push({ request: target.request, digits, draft, unsent: outgoing?.reason ?? null });
    }
    return cards;
  }
  return {
    queue: await list("queue"),
    history: await list("history"),
    found: await list("history", { text: "duplicate" }),
    settings: (await command(app, "snapshot")).settings,
  };
}

/** A reply as data, less what changes by being read. Numbers stay text, so that a lost digit shows. */
export async function readServer(server: Server, path: string) {
  return JSON.parse(await server.text("GET", path), (key, value, context?: { source: string }) => {
    if (/^last_(used|seen)/.test(key)) return undefined;
    return typeof value === "number" ? context!.source : value;
  });
}
