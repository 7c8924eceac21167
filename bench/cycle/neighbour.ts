// A noisy organization, in a process of its own so that it does not delay the one that holds the stopwatch.

import { load, organization } from "../support/cycle.ts";

const [admin = "", ...urls] = process.argv.slice(2);
const cycle = await organization(urls, admin);
await load(cycle, 512, 1);
process.send?.("noisy");
await load(cycle, 512, 60);
process.exit(0);
