<!-- @component What the sample agent says, so that both ends of a decision can be seen. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";

  import { app, ask } from "../inbox.svelte";
  import { attempt } from "../work.svelte";

  const { running, lines } = $derived(app.snapshot.sample);
  let closed = $state(false);
  $effect(() => void (running && (closed = false)));
  const toEnd = (log: HTMLElement) => void (lines && (log.scrollTop = log.scrollHeight));
</script>

{#if (running || lines.length) && !closed}
  <section aria-label="Sample agent">
    <div class="row">
      <h2 class="small">Sample agent</h2>
      <span class={["badge", { waiting: running }]}>{running ? "Running" : "Finished"}</span>
      <span class="grow"></span>
      {#if running}
        <button class="button quiet" onclick={() => attempt(ask({ command: "stop_sample" }))}>Stop</button>
      {:else}
        <button class="button icon" aria-label="Close" onclick={() => (closed = true)}><X /></button>
      {/if}
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="log mono muted selectable" role="log" aria-label="What it says" tabindex="0" {@attach toEnd}>
      {#each lines as line, index (index)}<p>{line}</p>{/each}
    </div>
  </section>
{/if}

<style>
  section {
    padding: var(--s1) var(--s2) var(--s2) var(--s4);
    border-top: 1px solid var(--line);
    background: var(--sunken);
  }

  .log {
    height: 72px;
    overflow-y: auto;
    font-size: 11px;
    line-height: 18px;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  p:last-child {
    color: var(--text);
  }
</style>
