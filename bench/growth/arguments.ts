// Submissions of 0.8 and 8 MB in awkward shapes, and one sent to a crowd of desktops.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { finished } from "node:stream/promises";
import type { Case, Cases } from "./measure.ts";

const DESKTOPS = 500;
const POLICY = { unlisted: "hold", rules: [{ tool: "pay", when: "arguments.amount <= 90", mode: "run" }] };

const list = (bytes: number, item: (n: number) => string): string =>
  Array.from({ length: bytes / (item(bytes).length + 1) }, (_, n) => item(n)).join();

const SHAPES: Record<string, (bytes: number) => string> = {
  "one string": (bytes) => `"${"x".repeat(bytes)}"`,
  "a source file": (bytes) => JSON.stringify('  say("é");\n'.repeat(bytes / 16)),
  digits: (bytes) => `[${list(bytes, () => "7")}]`,
  "one wide object": (bytes) => `{${list(bytes, (n) => `"${(n * 7919) % 1000003}-${n}":0`)}}`,
  records: (bytes) => `[${list(bytes, (n) => `{"id":${n},"name":"row","tags":["a","b"]}`)}]`,
  "90 levels deep": (bytes) => `${'{"a":'.repeat(90)}[${list(bytes, () => '"item"')}]${"}".repeat(90)}`,
};

export const argumentCases: Cases = async (cluster, scale) => {
  const [token, url] = [cluster.found(), cluster.urls[0]];
  const admin = cluster.as(token);
  const key = (await admin("POST", "/v1/agents", { name: "agent", policy: POLICY })).token;
  const submission = (tool: string, data: string): Buffer =>
    Buffer.from(`{"tool":"${tool}","arguments":{"amount":100,"id":"${randomUUID()}","data":${data}}}`);
  const submit = (body: Buffer): Promise<void> => cluster.send(key, "/v1/requests", body);

  const cases: Record<string, Case> = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    for (const [tool, how] of Object.entries({ write: "", pay: ", under a condition" })) {
      cases[`submit ${name}${how}`] = async () => {
        const body = submission(tool, shape(800_000 * scale));
        return () => submit(body);
      };
    }
  }
  cases[`send a request to ${DESKTOPS} desktops`] = async () => {
    const { cursor } = await admin("GET", "/v1/requests?status=expired");
    const follow = async (): Promise<void> => {
      const headers = { authorization: `Bearer ${token}` };
      const [reply] = await once(get(`${url}/v1/changes?wait=60&after=${cursor}`, { headers }), "response");
      await finished(reply.resume());
    };
    const [following, body] = [
      Array.from({ length: DESKTOPS }, follow),
      submission("write", SHAPES.digits?.(800_000 * scale) ?? ""),
    ];
    return () => Promise.all([submit(body), ...following]);
  };
  return cases;
};
