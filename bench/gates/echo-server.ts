// An MCP server that does as little as one can, so that what is timed is the proxy.

import { createInterface } from "node:readline";

createInterface(process.stdin).on("line", (line) => {
  const { id, params } = JSON.parse(line);
  const { parts = 0, bytes = 0 } = params.arguments?.reply ?? {};
  const content = Array.from({ length: parts }, () => ({ type: "text", text: "x".repeat(bytes) }));
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, result: { content } }) + "\n");
});
