// A support chat whose refunds need approval. The customer sees "Waiting on approval", and then the answer.

import { createInterface } from "node:readline";
import { generateText, stepCountIs, tool } from "ai";
import { Sayso } from "sayso";
import { approvals } from "sayso/ai";
import { z } from "zod";
import { model } from "./scripted-model.ts";

const sayso = new Sayso();
const chatId = crypto.randomUUID();

const tools = {
  issue_refund: tool({
    description: "Returns a payment to the customer's card",
    inputSchema: z.object({ order: z.string(), amount: z.string() }),
    execute: ({ order, amount }) => `Refunded ${amount} for order ${order}.`,
  }),
};

process.stdout.write('Support: How can I help? Try "Order 1042 was billed twice".\nYou: ');
for await (const message of createInterface({ input: process.stdin })) {
  const inThisChat = sayso.using({
    title: "Refund an order",
    categories: ["spending"],
    requestedBy: "customer@example.com",
    source: { kind: "chat", id: chatId, excerpt: message },
    onPending: () => console.log("Support: Waiting on approval…"),
  });
  const { text } = await generateText({
    model,
    tools,
    prompt: message,
    stopWhen: stepCountIs(3),
    ...approvals(inThisChat),
  });
  process.stdout.write(`Support: ${text}\nYou: `);
}
