import { appendFileSync } from "node:fs";
import { parse, Sayso, SaysoError, stringify } from "sayso";

function act(args) {
  appendFileSync(process.env.RAN, `${stringify(args)}\n`);
  if (stringify(args).includes("fail")) throw new Error("it failed");
}

const interrupted = new AbortController();
process.once("SIGINT", () => interrupted.abort());
try {
  await new Sayso().guard("act", act, { signal: interrupted.signal })(parse(process.argv[2]));
} catch (error) {
  if (!(error instanceof SaysoError)) throw error;
  console.log(error.message);
}
