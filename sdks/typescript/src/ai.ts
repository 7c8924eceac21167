// The Vercel AI SDK: `generateText({ model, tools, prompt, ...approvals(sayso) })`.

import type { ToolApprovalStatus } from "ai";
import type { Sayso } from "./client.ts";
import { SaysoError, type Permit } from "./types.ts";

interface Called {
  toolCall: { toolCallId: string; toolName: string; input: unknown };
}

interface Ended extends Called {
  toolOutput: { type: string; error?: unknown };
}

/** Options for `generateText`, `streamText` or `ToolLoopAgent` that put every tool call to Sayso. */
export function approvals(sayso: Sayso) {
  const permits = new Map<string, Permit>();
  return {
    async toolApproval({ toolCall }: Called): Promise<ToolApprovalStatus> {
      try {
        permits.set(toolCall.toolCallId, await sayso.permit(toolCall.toolName, toolCall.input));
        return "approved";
      } catch (error) {
        if (error instanceof SaysoError) return { type: "denied", reason: error.message };
        throw error;
      }
    },

    async onToolExecutionEnd({ toolCall, toolOutput }: Ended): Promise<void> {
      const permit = permits.get(toolCall.toolCallId);
      permits.delete(toolCall.toolCallId);
      if (permit) await sayso.report(permit, toolOutput.type === "tool-error" ? String(toolOutput.error) : undefined);
    },
  };
}
