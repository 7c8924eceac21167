import type { Settings } from "../generated";
import { app, ask } from "../inbox.svelte";
import { attempt } from "../work.svelte";

export const changeSettings = (change: Partial<Settings>) =>
  attempt(ask({ command: "save_settings", settings: { ...app.snapshot.settings, ...change } }));
