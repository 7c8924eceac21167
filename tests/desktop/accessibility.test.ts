import assert from "node:assert/strict";
import { test } from "node:test";

import { Server } from "../support/server.ts";
import { App } from "./support/app.ts";
import { Company } from "./support/company.ts";
import { THEMES, tour } from "./support/tour.ts";

for (const [theme, GTK_THEME] of Object.entries(THEMES)) {
  test(`axe-core finds no violation on any page or in any state, in the ${theme} theme`, async (context) => {
    const [app, company] = [new App({ GTK_THEME }), await new Company(await Server.start()).found()];
    context.after(() => app.stop().then(() => company.server.stop()));
    await company.live(1);
    await app.start();
    assert.equal(await app.driver.executeScript(`return matchMedia("(prefers-color-scheme: ${theme})").matches`), true);

    const found: string[] = [];
    await tour(
      app,
      company,
      async (stop) => void found.push(...(await app.violations()).map((line) => `${stop}: ${line}`)),
    );
    assert.deepEqual(found, []);

    await app.driver.executeScript(`document.querySelector("main").append(document.createElement("button"))`);
    assert.match((await app.violations()).join(), /^button-name/, "axe-core is really looking");
  });
}
