import { count } from "../format";
import type { Exportable } from "../generated";
import { ask } from "../inbox.svelte";
import { toast } from "../work.svelte";

/** Asks where to save, saves, and says what was saved. */
export async function exportTo(what: Exportable) {
  const saved = await ask({ command: "export", what });
  if (saved) toast(`Saved ${count(saved.rows, "row")} to ${saved.path}`);
}
