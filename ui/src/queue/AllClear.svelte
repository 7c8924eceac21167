<!-- @component An empty queue, and on this computer's own server the two ways to see a first request. -->
<script lang="ts">
  import CheckCheck from "@lucide/svelte/icons/check-check";
  import CloudOff from "@lucide/svelte/icons/cloud-off";
  import Play from "@lucide/svelte/icons/play";

  import { app, ask } from "../inbox.svelte";
  import Copyable from "../parts/Copyable.svelte";
  import Empty from "../parts/Empty.svelte";
  import { attempt } from "../work.svelte";

  const online = $derived(app.accounts.every(({ connection }) => connection.state === "online"));
</script>

{#if !online}
  <Empty icon={CloudOff} title="Nothing was waiting" about="New requests appear as soon as the server answers." />
{:else if app.accounts.some((account) => account.this_computer)}
  <Empty
    icon={CheckCheck}
    title="Nothing is waiting"
    about="When an agent needs your say-so, its request appears here and in the tray."
  >
    <button
      class="button primary"
      disabled={app.snapshot.sample.running}
      onclick={() => attempt(ask({ command: "start_sample" }))}
    >
      <Play />Start the sample agent
    </button>
    <p class="muted small">or hold a command of your own</p>
    <Copyable label="A command to try" text="sayso run -- git push" />
  </Empty>
{:else}
  <Empty
    icon={CheckCheck}
    title="Nothing is waiting"
    about="When an agent needs your say-so, its request appears here and in the tray."
  />
{/if}
