// An admin who never opens a terminal. The API here plays only the agent and the colleague, and checks what was saved.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { run, Server, until } from "../support/server.ts";
import { App, Key } from "./support/app.ts";

const app = new App();
let server: Server;
let key: string;
const submit = (request: object) => server.call("POST", "/requests", request, key);
const bash = (command: string) => submit({ tool: "Bash", title: "Run a command", arguments: { command } });
const get = (path: string) => server.call("GET", path);

async function savePolicy() {
  await app.click("Review and save…");
  await app.click("Save policy");
  await app.stopsSeeing("unsaved change");
}

before(async () => {
  server = await Server.start();
  await app.start((await server.call("POST", "/members/ana@example.com/invites")).invite);
  await app.click("Join");
  await app.sees("Nothing is waiting");
});
after(() => app.stop().then(() => server.stop()));

test("invites a colleague, and cannot remove the last admin", async () => {
  await app.click("People");
  await app.click("Invite");
  await app.fill("Email", " Ben@Example.com ");
  await app.fill("Groups", "Billing");
  await app.click("Create invite");
  const invite = await app.sees(/http\S+#sayso_invite_\w+/);
  await app.click("Copy");
  await app.offered("Copied");
  const { me } = await server.call("POST", "/sign-in", { invite, device: "laptop" });
  assert.deepEqual([me.email, me.role, me.groups], ["ben@example.com", "reviewer", ["billing"]]);
  await app.click("Done");

  await app.click("Edit ana@example.com");
  await app.click("Remove member…");
  await app.click("Remove");
  await app.sees(/admin/, "[role=alert]");
  await app.click("Cancel");
});

test("creates an agent and sets its policy", async () => {
  await app.click("Agents");
  await app.sees("No agents yet");
  await app.click("New agent");
  await app.fill("Name", "helper");
  await app.click("Create agent");
  key = await app.sees(/sayso_agent_\w+/);
  await app.click("Done");

  await app.fill("Ask from", Key.ARROW_LEFT.repeat(5));
  await app.choose("Ask timeout", "30 minutes");
  await app.pick("Credentials", "Disabled");
  await app.choose("Approvals for Deletion", "2 people");
  await app.click("Add a rule");
  await app.fill("Tool", "refund");
  await app.pick("Mode", "Run");
  await app.fill("Condition", "arguments.amount <=");
  await app.click("Apply");
  await app.sees("when", "[role=alert]");
  await app.fill("Condition", "arguments.amount <= 9007199254740992");
  await app.click("Apply");

  await app.click("Try a call");
  await app.fill("Tool", "refund");
  await app.fill("Arguments", '{"amount": 50}');
  await app.sees("Runs at once");
  await app.fill("Arguments", '{"amount": 9007199254740993}');
  await app.sees("Waits for a person");
  await app.click("Done");

  await app.click("Versions");
  await app.click("Policy");
  await savePolicy();
  const { ask_at, ask_timeout, disabled, approvals, rules } = await get("/agents/helper/policy");
  assert.deepEqual(
    [ask_at, ask_timeout, disabled, approvals, rules.length],
    [65, "30m", ["credentials"], { deletion: 2 }, 1],
  );
  await app.click("Versions");
  await app.sees("The impact from which a call asks goes from 70 to 65");
  await app.sees(/approvals for Deletion goes from 1 to 2.*Credentials is now disabled/);
});

test("routes its requests, but not to nobody", async () => {
  await app.click("Routing");
  await app.fill("Notify first", "nobody@example.com");
  await app.click("Save routing");
  await app.sees("nobody@example.com", "[role=alert]");
  await app.fill("Notify first", "ben@example.com");
  await app.choose("Limit to a group", "billing");
  await app.click("Save routing");
  await app.sees("Routing saved");
  const { route } = await get("/agents/helper");
  assert.deepEqual([route.group, route.first], ["billing", ["ben@example.com"]]);
});

test("approves a call and adds the suggested rule, after its replay", async () => {
  const { id } = await bash("cargo test one");
  await app.click("Inbox");
  await app.offered("Approve and run");
  await app.click("Approve and add a rule…");
  await app.sees("command cargo test one 1 fewer interruption");
  await app.click("Approve and add");
  await app.sees("Approved by ana@example.com");
  await app.sees("Policy saved");
  assert.equal((await get(`/requests/${id}`)).status, "approved");
  assert.deepEqual(
    [(await bash("cargo test one")).status, (await bash("cargo publish")).status],
    ["allowed", "pending"],
  );
  await app.click("Insights");
  await app.sees(/Interruptions 2 of 3 calls.*Noisiest tools Bash helper 2/);
});

test("a baseline beats the agent's own rule, and so does the pause switch", async () => {
  await app.click("Agents");
  await app.click("Baseline");
  await app.click("Add a rule");
  await app.fill("Tool", "Bash");
  await app.click("Apply");
  await app.click("Try a call");
  await app.fill("Tool", "Bash");
  await app.fill("Arguments", '{"command": "cargo test one"}');
  await app.sees(/Waits for a person.*\(baseline\)/, "[aria-label=Verdict]");
  await app.click("Done");
  await savePolicy();
  assert.match((await bash("cargo test one")).because[0], /\(baseline\)$/);

  await app.click("Agents", "header button");
  await app.click("helper*");
  await app.click("Paused");
  await app.sees("This agent is paused");
  assert.equal((await bash("ls")).status, "denied");
});

test("long lists of rules and of versions are drawn a part at a time", async () => {
  const rules = Array.from({ length: 100 }, (_, n) => ({ tool: `tool_${n + 100}`, mode: "hold" }));
  await server.agent("many", { rules });
  await app.click("People");
  await app.click("Agents");
  await app.click("many*");
  await app.sees("40 of 100");
  await app.fill("Find a tool", "199");
  await app.sees("tool_199");
  await app.fill("Find a tool", Key.BACK_SPACE);
  await app.click("Show more");
  await app.sees(/tool_100.*tool_199/);

  for (let n = 0; n < 500; n++) await server.call("PUT", "/agents/many/policy", { ask_at: n % 2 });
  await app.click("Versions");
  await app.sees("Version 501");
  await app.click("Older");
  await app.sees(/Version 2 .*goes from 70 to 0.*Version 1 /);
  await app.click("Agents", "header button");
  await app.click("helper*");
});

test("rotates the agent's key", async () => {
  await app.click("Keys");
  await app.click("New key");
  await app.click("Revoke its other keys", "label");
  await app.click("Create key");
  const next = await app.sees(/sayso_agent_\w+/);
  await app.click("Done");
  await assert.rejects(server.call("GET", "/agent", undefined, key), /unauthorized/);
  assert.equal((await server.call("GET", "/agent", undefined, next)).name, "helper");
});

test("filters and exports the history, and exports a ledger that verifies", async () => {
  const [history, ledger] = [join(homedir(), "history.csv"), join(homedir(), "ledger.jsonl")];
  await app.click("History");
  await app.sees("2 requests");
  await app.choose("Status", "Approved");
  await app.choose("Dates", "Today");
  await app.sees("1 request ");
  await app.click("Export");
  await app.saveAs(history);
  assert.match(readFileSync(history, "utf8"), /^.*\r?\n.*approved.*ana@example\.com.*\r?\n$/);

  await app.click("Audit");
  await app.sees("The ledger verifies");
  await app.click("Export…");
  await app.choose("What", "Ledger, as JSON Lines");
  await app.click("Export");
  await app.saveAs(ledger);
  assert.match((await run("sayso", ["audit", "verify", ledger])).stdout, /intact/);
});

test("changes the settings", async () => {
  await app.click("Settings");
  await app.choose("Presence in Example", "Away for a week");
  await until("the away status", async () => (await get("/me")).away_until);
  await app.click("Quiet hours");
  await app.fill("Quiet from", `25:00${Key.TAB}`);
  await app.sees("is not a time of day");
  await app.click("Alt + Shift + A");
  await run("xdotool", ["key", "ctrl+shift+y"]);
  await app.sees("Control + Shift + Y");

  await app.click("Organization");
  await app.fill("New category", `Patient data${Key.ENTER}`);
  await app.offered("Remove patient_data");
  await app.choose("Keep arguments", "30 days");
  await app.click("Erase them");
  await until("the retention setting", async () => (await get("/organization")).retention === "30d");

  await app.click("Webhooks");
  await app.click("New webhook");
  await app.fill("Address", `${server.url}/hook`);
  await app.click("Save webhook");
  await app.sees("--allow-private-targets", "[role=alert]");
  await app.click("Cancel");
});
