// Joining a server elsewhere, and carrying on without it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { run, Server, until } from "../support/server.ts";
import { keptTokens, xdotool } from "../tray/desktop.ts";
import { App } from "./support/app.ts";
import { Company } from "./support/company.ts";

const app = new App();
let company: Company;
const waiting = async (title: string) =>
  company.submit("billing-agent", { tool: "send_email", title, arguments: { about: title } });
const stored = ({ id }: { id: string }) => company.server.call("GET", `/requests/${id}`);

before(async () => (company = await new Company(await Server.start()).found()));
after(() => app.stop().then(() => company.server.stop()));

test("a clicked invite shows its server, waits for Join, and puts the token in the keyring alone", async () => {
  await app.start(await company.invite("ben"));
  await app.sees(`You will connect to ${company.server.url}`);
  await app.click("Join");
  await app.sees("Nothing is waiting");
  assert.equal(
    await app.text("nav button:not([aria-haspopup])").then((text) => text.replace(" ?", "")),
    "Inbox History Insights Settings Keyboard",
  );

  const { organization_id } = await company.server.call("GET", "/me");
  const tokens = await keptTokens();
  const members = await Promise.all(
    tokens.map((token) => company.server.call("GET", "/me", undefined, token).catch(() => ({}))),
  );
  assert.ok(members.some((me) => me.email === "ben@example.com" && me.organization_id === organization_id));
  await assert.rejects(run("grep", ["-r", "sayso_member_", app.environment.XDG_DATA_HOME!]), { code: 1 });
});

test("with the server stopped and the app restarted, the queue reads, history searches and decisions wait", async () => {
  const [old, reminder, apology] = [
    await waiting("Send the old invoice"),
    await waiting("Send a reminder"),
    await waiting("Send an apology"),
  ];
  await company.decide("chloe", old, { action: "reject", reason: "It is paid already" });
  await app.sees("Send an apology");
  await app.stopsSeeing("Send the old invoice", "[role=listbox]");
  const address = new URL(company.server.url).host;
  const link = `sayso://request/${(await company.server.call("GET", "/me")).organization_id}/${reminder.id}`;
  await company.server.kill();
  await app.stop();

  await app.start(link);
  await app.sees(/Example is offline\. Last updated/);
  await app.click("History");
  await app.fill("Search", "paid alr");
  await app.sees("Rejected by chloe@example.com “It is paid already”");

  await app.click("Inbox");
  await app.sees("about Send a reminder");
  await app.click("Approve and run");
  await app.click("Take back");
  await app.click("Reject…");
  await app.fill("Reason", "Too soon");
  await app.click("Reject");
  await app.sees("Not sent yet", "article");
  await app.click("Next");
  await app.sees("about Send an apology");
  await app.click("Approve and run");
  await app.sees("2 decisions not sent yet");
  await app.stop();

  // Ten minutes later, by the app's clock.
  await company.server.serve(address);
  const library = (await run("faketime", ["now", "printenv", "LD_PRELOAD"])).stdout.trim();
  Object.assign(app.environment, { LD_PRELOAD: library, FAKETIME: "+10m", DONT_FAKE_MONOTONIC: "1" });
  await app.start(link);
  const { timeline, decision } = await until("the rejection", () => stored(reminder).then((it) => it.decision && it));
  assert.deepEqual([decision.by, decision.reason, timeline.length], ["ben@example.com", "Too soon", 2]);
  await app.sees("Confirm again");
  assert.equal((await stored(apology)).status, "pending");
  assert.deepEqual(await app.violations(), []);
  await app.click("Review");
  await app.click("Approve now");
  await app.sees("Approved by ben@example.com");
});

test("the list stays under the pointer when the server goes and comes back", async () => {
  const request = await waiting("Pointed at");
  await app.sees("Pointed at", "[role=listbox]");
  const top = () =>
    app.driver.executeScript(`return document.querySelector("[role=listbox]").getBoundingClientRect().top`);
  const point = (x: number) =>
    xdotool("search", "--onlyvisible", "--name", "^Sayso$", "mousemove", "--window", "%1", x, 300);
  await point(300);
  await until("the pointer", () => app.driver.executeScript(`return document.querySelector("[role=listbox]:hover")`));
  const [before, address] = [await top(), new URL(company.server.url).host];
  await company.server.kill();
  await app.sees("is offline");
  assert.equal(await top(), before);
  await point(100);
  await until("the banner to take its room", async () => (await top()) !== before);
  await company.server.serve(address);
  await company.decide("chloe", request, { action: "reject", reason: "Done" });
  await app.stopsSeeing("is offline");
});

test("the organization that was picked is the one shown after a restart", async (t) => {
  const other = await Server.start();
  t.after(() => other.stop());
  const { organization_id: organization } = await other
    .call("PATCH", "/organization", { name: "Other" })
    .then(() => other.call("GET", "/me"));
  await app.launchAgain((await other.call("POST", "/members/ana@example.com/invites")).invite);
  await app.click("Join");
  await app.sees("Other", "nav");
  for (const name of ["Example", "Other"]) {
    await app.click("Switch organization");
    await app.click(`${name}*`, "[role=menuitem]");
    await app.sees(name, "nav .organization");
    await app.stop();
    await app.start(`sayso://request/${organization}/req_1_0`);
    assert.equal(await app.text("nav .organization"), name);
  }
  await app.ask({ command: "sign_out", organization });
});

test("a lowered role takes the arguments and the buttons off the screen", async () => {
  await waiting("Send a secret");
  await app.click("Send a secret*");
  await app.sees("about Send a secret");
  await company.server.call("PATCH", "/members/ben@example.com", { role: "auditor" });
  await app.sees("Your role cannot read arguments");
  assert.doesNotMatch(await app.text(), /about:? Send|Approve and run|Reject…/);
  assert.deepEqual(await app.violations(), []);

  await company.server.text("DELETE", "/members/ben@example.com");
  await app.sees(/signed out of Example/i);
  await app.stopsSeeing("Send a secret");
  assert.deepEqual(await app.violations(), []);
});
