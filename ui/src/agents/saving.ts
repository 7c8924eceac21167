import type { Policy } from "../generated";
import type { Server } from "../server.svelte";
import { toast } from "../work.svelte";

/** Saves a policy unless it has changed since `version`, and says whether it took effect or was held. */
export async function savePolicy(server: Server, path: string, policy: Policy, version: number) {
  const { status } = await server.exchange("PUT", path, policy, version || undefined).finally(server.refresh);
  toast(status === 202 ? "Sent for approval, since it could let more through" : "Policy saved");
  return status !== 202;
}
