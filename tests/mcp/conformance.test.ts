import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support/server.ts";
import { fixture, installed, openSite } from "./site.ts";

/** Each scenario's line of the summary. The suite exits with 1 when any fails. */
async function score(url: string, cwd: string) {
  const { stdout } = await run(installed("conformance"), ["server", "--url", url], { cwd }).catch((failed) => failed);
  return (stdout as string).split("\n").filter((line) => /\d+ passed, \d+ failed/.test(line));
}

test("the conformance suite scores the same through the proxy", { timeout: 600_000 }, async (t) => {
  const site = await openSite(t, { rules: [{ tool: "*", mode: "run" }] });
  const upstream = await site.listen([...fixture("conforming"), "http"]);
  const direct = await score(upstream, site.cwd);
  t.diagnostic(`without the proxy: ${direct.at(-1)}`);
  assert.ok(direct.filter((line) => line.includes(" 0 failed")).length >= 28, direct.join("\n"));

  const key = `SAYSO_TOKEN=${site.env.SAYSO_TOKEN}`;
  const routes = {
    "HTTP to HTTP": ["--upstream", upstream],
    "HTTP to stdio": ["--", ...fixture("conforming")],
    // The suite speaks only HTTP, so another proxy leads to the one that serves stdio.
    "stdio to HTTP": ["--", "env", key, "sayso", "mcp", "--upstream", upstream],
  };
  for (const [name, words] of Object.entries(routes)) {
    await t.test(name, async () => assert.deepEqual(await score(await site.serve(words), site.cwd), direct));
  }
});
