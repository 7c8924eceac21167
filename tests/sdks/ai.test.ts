import assert from "node:assert/strict";
import { after, test } from "node:test";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Sayso } from "sayso";
import { approvals } from "sayso/ai";
import { z } from "zod";
import { reply } from "../../examples/scripted-model.ts";
import { Server } from "../support/server.ts";

const server = await Server.start();
after(() => server.stop());

test("in the Vercel AI SDK only approved calls run, and the model reads the rest", async () => {
  const sayso = new Sayso({ url: server.url, token: await server.agent("agent", {}) });
  const orders = ["rejected", "approved", "failing"];
  const calls = orders.map((order) => ({
    type: "tool-call" as const,
    toolCallId: order,
    toolName: "refund",
    input: JSON.stringify({ order }),
  }));
  const model = new MockLanguageModelV4({ doGenerate: [reply(...calls), reply({ type: "text", text: "Done" })] });
  const runs: string[] = [];
  const refund = tool({
    inputSchema: z.object({ order: z.string() }),
    execute({ order }) {
      runs.push(order);
      if (order === "failing") throw new Error("the card has expired");
      return "refunded";
    },
  });
  const chat = generateText({ model, tools: { refund }, prompt: "Go", stopWhen: stepCountIs(2), ...approvals(sayso) });

  const ids = [];
  for (const order of orders) {
    const request = await server.pending((json) => json.includes(`"order":"${order}"`));
    assert.ok(!runs.includes(order));
    await server.decide(request, order === "rejected" ? "reject" : "approve", { reason: "Already refunded" });
    ids.push(request.id);
  }
  assert.equal((await chat).text, "Done");
  assert.deepEqual(runs, ["approved", "failing"]);
  assert.match(JSON.stringify(model.doGenerateCalls[1].prompt), /Rejected by ana@example.com: Already refunded/);
  const outcomes = await Promise.all(
    ids.map(async (id) => (await server.call("GET", `/requests/${id}`)).outcome?.result),
  );
  assert.deepEqual(outcomes, [undefined, "succeeded", "failed"]);
});
