// A scripted model that speaks the APIs of Anthropic, OpenAI and Google. It makes its calls in turn, then says "done".

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface ToolCall {
  name: string;
  /** Text is the input of a free-form tool. */
  input: object | string;
}

type Events = Record<string, unknown>[];

function anthropic(id: string, call?: ToolCall): Events {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "done" };
  return [
    { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai(id: string, call?: ToolCall): Events {
  const item = !call
    ? { type: "message", role: "assistant", id, content: [{ type: "output_text", text: "done" }] }
    : typeof call.input === "string"
      ? { type: "custom_tool_call", call_id: id, name: call.name, input: call.input }
      : { type: "function_call", call_id: id, name: call.name, arguments: JSON.stringify(call.input) };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
}

function google(_id: string, call?: ToolCall): Events {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

export async function startModel(calls: ToolCall[]) {
  const prompts: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const speak = /\/messages(\?|$)/.test(request.url!)
      ? anthropic
      : request.url!.endsWith("/responses")
        ? openai
        : request.url!.includes(":streamGenerateContent") && google;
    if (request.method !== "POST" || !speak) return response.writeHead(404).end("{}");
    // An agent also asks for titles and summaries, with no tools on offer.
    const isTurn = /"tools":\[\{/.test(body);
    const events = speak(`call_${prompts.length}`, isTurn ? calls[prompts.push(body) - 1] : undefined);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The conversation as the model last saw it. */
    heard: () => prompts.at(-1) ?? "",
    close: () => server.close().closeAllConnections(),
  };
}
