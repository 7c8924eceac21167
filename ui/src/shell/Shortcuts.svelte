<script lang="ts">
  import { thisWindow } from "../inbox.svelte";
  import Dialog from "../parts/Dialog.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const SHORTCUTS = [
    ["Next and previous request", "J", "K"],
    ["Approve, or type an answer", "A"],
    ["Reject", "R"],
    ["Pick an option", "1–9"],
    ["Add a note for the agent", "N"],
    ["Show the raw arguments", "V"],
    ["Scroll the card", "PgDn", "PgUp", "End"],
    ...(thisWindow === "popup"
      ? [
          ["Open the main window", "O"],
          ["Hide", "Esc"],
        ]
      : [
          ["Tick a request", "X"],
          ["Tick all", "Shift", "X"],
          ["Search the history", "/"],
          ["Go to a page", "Ctrl or ⌘", "1–7"],
        ]),
    ["This list", "?"],
  ];
</script>

<Dialog title="Keyboard" {onclose}>
  <dl>
    {#each SHORTCUTS as [what, ...keys] (what)}
      <dt>{what}</dt>
      <dd class="row muted">
        {#each keys as key (key)}<kbd>{key}</kbd>{/each}
      </dd>
    {/each}
  </dl>
</Dialog>

<style>
  dl {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: var(--s2);
  }

  dd {
    justify-content: flex-end;
    gap: var(--s1);
  }
</style>
