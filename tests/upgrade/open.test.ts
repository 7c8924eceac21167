import assert from "node:assert/strict";
import { cpSync, globSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test, type TestContext } from "node:test";
import { App } from "../desktop/support/app.ts";
import { run, Server, until } from "../support/server.ts";
import { command, openRelay, readDesktop, readServer } from "./reading.ts";

const relay = await openRelay();
const versions = globSync("tests/upgrade/*/recorded.json").map(dirname);
assert.ok(versions.length);

for (const folder of versions) {
  const recorded = JSON.parse(readFileSync(`${folder}/recorded.json`, "utf8"));

  async function openServer(t: TestContext) {
    const server = new Server();
    t.after(() => server.stop());
    cpSync(`${folder}/server.db`, `${server.folder}/server.db`);
    server.admin = recorded.admin;
    await server.serve();
    return server;
  }

  test(`${folder}: the server's database reads as it did, and carries on`, async (t) => {
    const server = await openServer(t);
    for (const [path, reply] of Object.entries(recorded.replies)) {
      assert.partialDeepStrictEqual(await readServer(server, path), reply);
    }
    await server.decide(await server.call("GET", `/requests/${recorded.drafted}`), "approve");
    const claimed = await server.text("POST", `/requests/${recorded.drafted}/claim`, { claimant: "new" }, recorded.key);
    assert.match(claimed, /"run":true.*"order":9007199254740993,"amount":10\.50/);

    const env = { ...process.env, SAYSO_URL: server.url, SAYSO_TOKEN: server.admin };
    await run("sayso", ["audit", "export", "-o", `${server.folder}/audit.jsonl`], { env });
    await verify(`${server.folder}/audit.jsonl`);
  });

  const verify = (file: string) =>
    run("sayso", ["audit", "verify", file, "--head", recorded.replies["/audit?limit=500"].entries.at(-1).hash]);

  test(`${folder}: the audit exports verify up to their last entry`, async () => {
    const { length } = recorded.replies["/audit?limit=500"].entries;
    for (const format of ["jsonl", "csv"]) {
      assert.match((await verify(`${folder}/audit.${format}`)).stdout, new RegExp(`\\b${length}\\b`));
    }
  });

  test(`${folder}: the desktop has everything offline, and then sends what was unsent`, async (t) => {
    const app = new App();
    t.after(() => app.stop());
    cpSync(`${folder}/desktop`, `${app.environment.XDG_DATA_HOME}/sayso/desktop`, { recursive: true });
    const storing = run("secret-tool", [
      "store",
      "--label=Sayso",
      "service",
      "Sayso",
      "username",
      recorded.keyring.name,
    ]);
    storing.child.stdin!.end(recorded.keyring.token);
    await storing;

    relay.leadTo(undefined);
    await app.start(`sayso://request/${recorded.replies["/organization"].id}/${recorded.drafted}`);
    assert.partialDeepStrictEqual(await readDesktop(app), recorded.desktop);

    const server = await openServer(t);
    relay.leadTo(server);
    await command(app, "retry");
    const read = () => server.call("GET", `/requests/${recorded.unsent}`);
    assert.equal((await until("the unsent decision", async () => (await read()).decision)).reason, "Decided offline");
  });
}
