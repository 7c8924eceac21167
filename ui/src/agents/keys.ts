import type { Secret } from "../parts/Once.svelte";
import type { Server } from "../server.svelte";

export const keySecret = (server: Server, token: string): Secret => ({
  title: "The agent’s key",
  about: "It is shown only now. Set these two variables where the agent runs.",
  text: `export SAYSO_URL=${server.account?.server}\nexport SAYSO_TOKEN=${token}`,
});
