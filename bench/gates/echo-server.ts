// An MCP server that does as little as one can, so that what is timed is the proxy.

import { createInterface } from "node:readline";

createInterface(process.stdin).on("line", (line) => {
  const { id } = JSON.parse(line);
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, result: { content: [] } }) + "\n");
});
