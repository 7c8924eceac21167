// Usage: agent.ts TOOL ROUNDS AT_ONCE < VALUE.json

import { text } from "node:stream/consumers";
import { parse, Sayso } from "sayso";

const [tool = "", rounds, atOnce] = process.argv.slice(2);
const value = parse(await text(process.stdin));
const call = new Sayso().guard(tool, (args: { value: unknown }) => args.value);

const times = [];
for (let round = 0; round < Number(rounds); round++) {
  const start = performance.now();
  await Promise.all(Array.from({ length: Number(atOnce) }, () => call({ value })));
  times.push(performance.now() - start);
}
console.log(JSON.stringify(times));
