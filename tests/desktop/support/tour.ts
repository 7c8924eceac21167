// A walk through every page and state of the app. The accessibility test and the screenshots both take it.

import { App, Key } from "./app.ts";
import type { Company, Travel } from "./company.ts";

/** Called at each stop, with the window in the named state. */
type Look = (name: string) => Promise<void>;

/** The GTK theme that gives each colour scheme. */
export const THEMES = { light: "Adwaita", dark: "Adwaita:dark" };

export async function tour(app: App, company: Company, look: Look, travel?: Travel) {
  await firstStart(app, company, look);
  await company.wait(travel);
  await reviewing(app, look);
  await popup(app, look);
  await administering(app, look);
  await trouble(app, company, look);
}

async function firstStart(app: App, company: Company, look: Look) {
  await app.sees("Welcome to Sayso");
  await look("first-start");
  await app.click("Join an organization*");
  await app.fill("Invite link", "not a link");
  await app.sees(/\w/, "[role=alert]");
  await look("join-refused");
  const invite = await company.invite("ana");
  await app.fill("Invite link", invite);
  await app.sees(`You will connect to ${company.server.url}`);
  await look("join");
  await app.join(invite);
  await app.sees("Nothing is waiting");
  await look("inbox-empty");
}

async function reviewing(app: App, look: Look) {
  await app.sees("Ship checkout 3.0 today?", "[role=listbox]");
  for (const [row, name, shown] of [
    ["Ship checkout*", "question", "Ship today"],
    ["Refund a duplicate*", "inbox", "9007199254740993"],
    ["Edit a file*", "diff", "idempotency_key"],
    ["Drop the old*", "two-person", "1 of 2 approvals"],
    ["Run a command*", "precedent", "Never force a push"],
  ] as const) {
    await app.click(row);
    await app.sees(shown, "article");
    await app.offered(name === "question" ? "Ship today" : "Approve and run");
    await look(name);
  }
  await app.press("j");
  await app.sees("cargo test refunds", "article");
  await app.offered("Approve and run");
  await app.click("Approve and add a rule…");
  await app.offered("Approve and add");
  await look("offer");
  await app.click("Cancel");
  await app.press("x", "k", "x");
  await app.click("Reject all…");
  await app.fill("Reason", "Not before the release.");
  await app.offered("Reject");
  await look("together");
  await app.click("Cancel");
  await app.click("Untick all");
  await app.click("Keyboard");
  await look("keyboard");
  await app.click("Done");

  await app.click("History");
  await app.sees("Timeline");
  await app.fill("Search", "refund");
  await app.sees("Refund a duplicate charge", "article");
  await look("history");
  await app.fill("Search", "no such words");
  await app.sees("No requests match");
  await look("history-no-match");
}

async function popup(app: App, look: Look) {
  await app.openPopup();
  await app.offered("Ship today");
  await look("popup-question");
  await app.press("j");
  await app.sees("9007199254740993");
  await app.offered("Approve and run");
  await look("popup");
  await app.press("r");
  await app.fill("Reason", "It was refunded by hand this morning.");
  await look("popup-reject");
  await app.fill("Reason", Key.BACK_SPACE);
  await app.click("Back");
  await app.press("j");
  await app.sees("idempotency_key");
  await app.offered("Approve and run");
  await look("popup-diff");
  await app.hidePopup();
  await app.turnTo("main");
}

async function administering(app: App, look: Look) {
  await app.click("Insights");
  await app.sees("Noisiest tools");
  await look("insights");

  await app.click("Agents");
  await app.sees("billing-agent");
  await look("agents");
  await app.click("billing-agent*");
  await app.sees("issue_refund");
  await look("policy");
  await app.click("Edit this rule");
  await look("rule");
  await app.click("Cancel");
  await app.click("Try a call");
  await app.fill("Tool", "issue_refund");
  await app.fill("Arguments", '{"amount": 10.50}');
  await app.sees("Waits for a person");
  await look("try");
  await app.click("Done");
  await app.pick("Deletion", "Disabled");
  await app.sees("unsaved change");
  await look("categories");
  await app.click("Discard");
  for (const [tab, shown] of [
    ["Versions", "In force"],
    ["Routing", "Notify first"],
    ["Keys", "Created"],
  ] as const) {
    await app.click(tab);
    await app.sees(shown);
    await look(tab.toLowerCase());
  }
  await app.click("Agents", "header button");
  await app.click("claude-code*");
  await app.sees("Suggestions");
  await look("suggestions");
  await app.pick("Every call of Bash", "Run");
  await app.click("Review and save…");
  await app.sees("Replayed over");
  await look("replay");
  await app.click("Cancel");
  await app.click("Discard");
  await app.click("Agents", "header button");
  await app.click("Baseline");
  await app.sees("Every tool");
  await look("baseline");

  await app.click("People");
  await app.sees("esra@example.com");
  await look("people");
  await app.click("Edit ben@example.com");
  await look("member");
  await app.click("New invite link");
  await app.sees("It works once");
  await look("invite");
  await app.click("Done");

  await app.click("Audit");
  await app.sees("The ledger verifies");
  await look("audit");
  await app.click("Request submitted");
  await look("entry");
  await app.click("Cancel");
  await app.click("Export…");
  await look("export");
  await app.click("Cancel");

  await app.click("Settings");
  await look("settings");
  for (const [tab, shown] of [
    ["Organization", "Keep arguments"],
    ["Webhooks", "No webhooks"],
    ["Single sign-on", "No provider"],
  ] as const) {
    await app.click(tab);
    await app.sees(shown);
    await look(tab.toLowerCase().replace(" ", "-"));
  }
  await app.click("Set up");
  await app.click("Map a group");
  await look("provider");
  await app.click("Cancel");
}

async function trouble(app: App, company: Company, look: Look) {
  await company.mislead();
  await app.click("Inbox");
  await app.click("Edit a file*");
  await app.sees("idempotency_key", "article");
  await app.press("j", "j", "j");
  for (const [name, shown] of [
    ["disguised", "300 blank lines"],
    ["right-to-left", "layla@example.com"],
    ["long", "more lines"],
  ] as const) {
    await app.press("j");
    await app.sees(shown, "article");
    await app.offered("Approve and run");
    await look(name);
  }
  await company.server.kill();
  await app.sees("is offline");
  await app.click("Refund a duplicate*");
  await app.sees("9007199254740993", "article");
  await app.click("Approve and run");
  await app.offered("Take back");
  await look("offline");
  await app.click("People");
  await app.sees("This needs the server");
  await look("offline-page");
}
