// An agent on the TypeScript SDK. It makes the calls on its input, and its tool appends to the file that it is given.

import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parse, Sayso, SaysoError, stringify } from "sayso";

const sayso = new Sayso();
const tool = (args) => appendFileSync(process.argv[2], `${stringify(args)}\n`);

createInterface(process.stdin).on("line", async (line) => {
  const { id, params } = parse(line);
  try {
    await sayso.guard(params.name, tool)(params.arguments);
  } catch (error) {
    if (!(error instanceof SaysoError)) throw error;
  }
  console.log(stringify({ id }));
});
