<script lang="ts">
  import { count } from "../format";
  import { ask } from "../inbox.svelte";
  import Dialog from "../parts/Dialog.svelte";

  let { agents, unsent, onclose }: { agents: string[]; unsent: number; onclose: () => void } = $props();
</script>

<Dialog title="Quit Sayso?" action="Quit" danger onsubmit={() => ask({ command: "quit" })} {onclose}>
  {#if agents.length}
    <p>These agents use the server inside this app. Until you start it again, every call that they make is refused.</p>
    <ul class="panel lines">
      {#each agents as agent (agent)}<li><bdi>{agent}</bdi></li>{/each}
    </ul>
  {/if}
  {#if unsent}<p>{count(unsent, "decision")} will stay unsent until the next start.</p>{/if}
</Dialog>
