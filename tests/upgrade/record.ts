// Uses this version for a moment, and keeps what it leaves on disk in a folder named after it.

import { cpSync, globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { App } from "../desktop/support/app.ts";
import { run, Server, until } from "../support/server.ts";
import { command, openRelay, readDesktop, readServer } from "./reading.ts";

const folder = `tests/upgrade/${(await run("sayso", ["--version"])).stdout.trim().split(" ")[1]}`;
// Fails if it is there already, since a released version's folder never changes.
mkdirSync(folder);

/** Nothing here has a deadline, so it reads the same on any later day. */
async function work(server: Server) {
  await server.call("PUT", "/baseline", { rules: [{ tool: "drop_*", mode: "deny" }] });
  await server.call("POST", "/members", { email: "bo@example.com", role: "auditor" });
  const key = await server.agent("billing", {});
  await server.call("PUT", "/agents/billing/policy", { ask_at: 60, rules: [{ tool: "read_*", mode: "run" }] });
  const asAgent = (path: string, body?: object) => server.call("POST", `/requests${path}`, body, key);
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
  const refund = (title: string) =>
    asAgent("", {
      key: title,
      title,
      tool: "issue_refund",
      arguments: { order: rawJSON("9007199254740993"), amount: rawJSON("10.50"), note: `${title} \0 🙂` },
      categories: ["spending"],
      source: { kind: "chat", id: "c-1", excerpt: "I was billed twice" },
    });

  await asAgent("", { tool: "read_order" });
  await asAgent("", { tool: "drop_table" });
  const ran = await server.decide(await refund("Refund a duplicate charge"), "approve");
  await asAgent(`/${ran.id}/claim`, { claimant: "worker" });
  await asAgent(`/${ran.id}/outcome`, { claimant: "worker", result: "succeeded", text: "Refunded" });
  await server.decide(await refund("Refund a gift"), "reject", { reason: '=Not ours, "sorry"' });
  await asAgent(`/${(await refund("Refund by mistake")).id}/withdraw`);
  const question = await asAgent("", { title: "Ship today?", question: { options: ["Yes", "No"] }, impact: 95 });
  await server.decide(question, "answer", { answer: "No" });
  return { key, drafted: await refund("Refund a late parcel"), unsent: await refund("Refund a broken vase") };
}

function keep(from: string, to: string) {
  for (const file of globSync([`${from}/**/*.db`])) {
    const database = new DatabaseSync(file);
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    database.close();
    cpSync(file, file.replace(from, to));
  }
}

const [server, relay, app] = [await Server.start(), await openRelay(), new App()];
try {
  const { key, drafted, unsent } = await work(server);
  relay.leadTo(server);
  await app.start();
  const { invite } = await server.call("POST", "/members/ana@example.com/invites");
  const organization = await command(app, "join", { invite: invite.replace(/^.*(?=\/join)/, relay.url) });
  await until("the cache to fill", async () => {
    const { queue, history } = await readDesktop(app);
    return queue.length === 2 && history.length === 5;
  });

  relay.leadTo(undefined);
  const { settings } = await command(app, "snapshot");
  await command(app, "save_settings", { settings: { ...settings, shortcut: null } });
  await command(app, "save_draft", { target: { organization, request: drafted.id }, draft: { note: "Half typed" } });
  const decision = { digest: unsent.digest, action: "reject", reason: "Decided offline" };
  await command(app, "decide", { decisions: [{ target: { organization, request: unsent.id }, decision }] });
  const desktop = await readDesktop(app);
  await app.stop();

  const { stdout, stderr } = await run("secret-tool", ["search", "--all", "service", "Sayso"]);
  const keyring = { name: /username = (.*)/.exec(stdout + stderr)![1], token: /secret = (.*)/.exec(stdout)![1] };
  const env = { ...process.env, SAYSO_URL: server.url, SAYSO_TOKEN: server.admin };
  for (const format of ["jsonl", "csv"])
    await run("sayso", ["audit", "export", "-o", `${folder}/audit.${format}`], { env });
  const replies: Record<string, unknown> = {};
  const lists = ["/requests", "/requests?status=allowed", "/members", "/agents", "/audit?limit=500", "/organization"];
  for (const path of [...lists, "/agents/billing/policy/versions", "/baseline"])
    replies[path] = await readServer(server, path);
  await server.kill();

  keep(server.folder, folder);
  keep(`${app.environment.XDG_DATA_HOME}/sayso/desktop`, `${folder}/desktop`);
  const recorded = { admin: server.admin, key, keyring, drafted: drafted.id, unsent: unsent.id, desktop, replies };
  writeFileSync(`${folder}/recorded.json`, `${JSON.stringify(recorded)}\n`);
} catch (error) {
  rmSync(folder, { recursive: true });
  throw error;
} finally {
  await app.stop();
  await server.stop();
}
