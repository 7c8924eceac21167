// A Sayso server with one agent, and the programs that a test starts around it.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { TestContext } from "node:test";
import { Client, StreamableHTTPClientTransport, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Server, until } from "../support/server.ts";

export const fixture = (name: string) => ["node", resolve(`tests/mcp/servers/${name}.ts`)];
export const installed = (name: string) => resolve("node_modules/.bin", name);

export type Transport = "stdio" | "http";

export async function openSite(t: TestContext, policy: object = { rules: [{ tool: "look", mode: "run" }] }) {
  const server = await Server.start();
  const closers: (() => unknown)[] = [() => server.stop()];
  t.after(async () => {
    for (const close of closers.reverse()) await close();
  });
  const cwd = `${realpathSync(server.folder)}/work`;
  mkdirSync(cwd);
  const key = await server.agent("agent", policy);
  const env = { PATH: process.env.PATH!, HOME: server.folder, SAYSO_URL: server.url, SAYSO_TOKEN: key };

  /** Starts a program that prints its address, and gives that. */
  function listen([command, ...args]: string[]) {
    const child = spawn(command, args, { env, cwd, stdio: ["ignore", "ignore", "pipe"] });
    closers.push(() => child.kill());
    let said = "";
    child.stderr.on("data", (text) => (said += text));
    return until(`${command} to listen`, () => /http:\S+\/mcp/.exec(said)?.[0]);
  }

  /** The words that make `sayso mcp` gate a fixture. */
  const behind = async (transport: Transport, name: string) =>
    transport === "http" ? ["--upstream", await listen([...fixture(name), "http"])] : ["--", ...fixture(name)];

  const serve = (words: string[]) => listen(["sayso", "mcp", "--listen", "127.0.0.1:0", ...words]);

  /** The official client, connected to `sayso mcp WORDS`. */
  async function connect(transport: Transport, words: string[], options: ClientOptions = {}) {
    const client = new Client({ name: "test", version: "1" }, options);
    closers.push(() => client.close());
    await client.connect(
      transport === "http"
        ? new StreamableHTTPClientTransport(new URL(await serve(words)))
        : new StdioClientTransport({ command: "sayso", args: ["mcp", ...words], env, cwd, stderr: "ignore" }),
    );
    return client;
  }

  return {
    server,
    cwd,
    env,
    listen,
    behind,
    serve,
    connect,
    /** What the shop's tools have done. */
    ran: () => (existsSync(`${cwd}/ran`) ? readFileSync(`${cwd}/ran`, "utf8").trimEnd().split("\n") : []),
    pending: (word: string) => server.pending((json) => json.includes(word)),
    /** Waits until the record of a request holds `word`. */
    recorded: (id: string, word: string) =>
      until(`${word} on the record`, async () => (await server.text("GET", `/requests/${id}`)).includes(`"${word}"`)),
  };
}

/** All the text of a tool's result. */
export const said = (result: unknown) =>
  (result as { content: { text?: string }[] }).content.map(({ text }) => text).join("\n");
