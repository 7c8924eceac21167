// Stands in for a language model, so that the chat needs no API key. Any model of the AI SDK can take its place.

import { MockLanguageModelV4 } from "ai/test";

type Reply = Awaited<ReturnType<MockLanguageModelV4["doGenerate"]>>;

export function reply(...content: Reply["content"]): Reply {
  const unified = content.some((part) => part.type === "tool-call") ? "tool-calls" : "stop";
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  return { content, finishReason: { unified, raw: undefined }, usage, warnings: [] };
}

/** Refunds any order whose number it hears, and passes on what the tool said. */
export const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const last = prompt.at(-1);
    const part = last?.role === "user" || last?.role === "tool" ? last.content.at(-1) : undefined;
    if (part?.type === "tool-result") {
      const { output } = part;
      return reply({ type: "text", text: String(output.type === "execution-denied" ? output.reason : output.value) });
    }
    const order = part?.type === "text" && /\d+/.exec(part.text)?.[0];
    if (!order) return reply({ type: "text", text: "Which order is this about?" });
    const input = JSON.stringify({ order, amount: "49.90" });
    return reply({ type: "tool-call", toolCallId: crypto.randomUUID(), toolName: "issue_refund", input });
  },
});
