import { Sayso } from "sayso";
import { run, Server } from "../../tests/support/server.ts";

const SIZES = [
  { name: "100 bytes", bytes: 100, calls: 2000 },
  { name: "1 MiB", bytes: 1 << 20, calls: 50 },
];

function print(sdk: string, size: string, milliseconds: number[]) {
  // The first tenth warms up connections and the compiler.
  const sorted = milliseconds.slice(milliseconds.length / 10).sort((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor(sorted.length * share)].toFixed(2).padStart(7);
  console.log(`${sdk.padEnd(16)} ${size.padEnd(10)} median ${at(0.5)} ms   p95 ${at(0.95)} ms`);
}

const server = await Server.start();
try {
  const token = await server.agent("bench", { rules: [{ tool: "read", mode: "run" }] });
  const read = new Sayso({ url: server.url, token }).guard("read", ({ text }: { text: string }) => text);
  const env = { ...process.env, SAYSO_URL: server.url, SAYSO_TOKEN: token };
  for (const { name, bytes, calls } of SIZES) {
    const text = "x".repeat(bytes - '{"text":""}'.length);
    const times = [];
    for (let call = 0; call < calls; call++) {
      const start = performance.now();
      await read({ text });
      times.push(performance.now() - start);
    }
    print("TypeScript", name, times);
    const { stdout } = await run("python", ["bench/sdks/measure.py", `${text.length}`, `${calls}`], { env });
    for (const [sdk, times] of Object.entries<number[]>(JSON.parse(stdout))) print(sdk, name, times);
  }
} finally {
  await server.stop();
}
