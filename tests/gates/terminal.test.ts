// A gated command, from one terminal to the reviewer's and back.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { Server, run } from "../support/server.ts";
import { openLink } from "./link.ts";

/** Both terminals are behind a private authority and a buffering proxy, under a path prefix. */
async function office(t: TestContext) {
  const server = await Server.start();
  const link = await openLink(server, { link: "private authority" });
  t.after(() => (link.close(), server.stop()));
  const env = { PATH: process.env.PATH, HOME: server.folder, SAYSO_URL: link.url, ...link.env };
  const as =
    (SAYSO_TOKEN: string) =>
    (...words: string[]) =>
      run("sayso", words, { env: { ...env, SAYSO_TOKEN }, cwd: server.folder });
  return { server, link, agent: as(await server.agent("agent", {})), admin: as(server.admin) };
}

test("office network: a member signs in, hears of a request and approves it", async (t) => {
  const { server, link, agent, admin } = await office(t);
  const { invite } = JSON.parse((await admin("member", "add", "bo@example.com", "--role", "admin", "--json")).stdout);
  const login = await admin("login", ` ${link.url}/join#${invite.split("#")[1]} `, "--json");
  assert.equal(JSON.parse(login.stdout).me.email, "bo@example.com");

  const review = admin("review");
  // It waits for the next request until it is stopped.
  review.catch(() => {});
  t.after(() => review.child.kill());
  review.child.stdout!.on("data", (text) => text.includes("echo ran") && review.child.stdin!.write("a\n"));
  assert.equal((await agent("run", "--", "echo", "ran")).stdout, "ran\n");
  assert.equal((await server.call("GET", "/requests?status=approved")).requests.length, 1);
});

test("nagging: a rejected command that comes again shows who rejected it and why", async (t) => {
  const { server, agent, admin } = await office(t);
  for (const isRepeat of [false, true]) {
    const refused = assert.rejects(agent("run", "--", "touch", "x"), { code: 77 });
    const request = await server.pending();
    const card = (await admin("show", request.id)).stdout;
    assert.equal(/ana@example.com[^]*Not\s+on\s+a\s+Friday/.test(card), isRepeat, card);
    await server.decide(request, "reject", { reason: "Not on a Friday" });
    await refused;
  }
});

test("disguise: hidden characters are marked in both terminals, and markup stays text", async (t) => {
  const { server, agent, admin } = await office(t);
  const about = ["--title", "<b>Tidy</b> <img src=x>", "--summary", "Safe\x1b[2K"];
  const refused = agent("run", ...about, "--", "rm", "a\u200bb", "c\u202etxt.exe").catch((failed) => failed.stderr);
  const request = await server.pending();
  const card = (await admin("show", request.id)).stdout;
  for (const shown of ["<b>Tidy</b> <img src=x>", "Safe⟨ESC⟩[2K", "a⟨U+200B⟩b", "c⟨U+202E⟩txt.exe"])
    assert.ok(card.includes(shown), `${shown} is not in ${card}`);
  await server.decide(request, "reject", { reason: "No\x1b[2K\u202e" });
  assert.match(await refused, /No⟨ESC⟩\[2K⟨U\+202E⟩/);
});
