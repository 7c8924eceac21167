// Desktops following the feed, in a process of their own so that they do not delay the one that holds the stopwatch.

import { setPriority } from "node:os";
import { caller } from "../support/cluster.ts";

// Real desktops are other computers, and take no processor from the server.
setPriority(19);
process.on("disconnect", () => process.exit(0));
process.once("message", (desktops: { url: string; token: string; cursor: string }[]) => {
  for (const { url, token, cursor } of desktops) {
    const follow = async (call = caller(url, token), after = cursor): Promise<void> => {
      for (;;) after = (await call("GET", `/v1/changes?wait=60&after=${after}`)).cursor;
    };
    follow().catch(() => process.exit(0));
  }
});
