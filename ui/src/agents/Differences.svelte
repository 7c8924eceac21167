<script lang="ts">
  import type { Policy } from "../generated";
  import { ask } from "../inbox.svelte";
  import Portion from "../parts/Portion.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import Sentence from "../parts/Sentence.svelte";
  import { Query } from "../work.svelte";
  import { inEditorsWords } from "./wording";

  let { before, after }: { before: Policy; after: Policy } = $props();
  const lines = new Query(() => ask({ command: "differences", before, after }));
</script>

<Trouble failure={lines.failure} />
{#if lines.value}
  <Portion of={lines.value}>
    {#snippet children(shown)}
      <ul class="selectable" aria-label="Changes">
        {#each shown as line, index (index)}<li>
            <Sentence text={inEditorsWords(line)} />
          </li>{:else}<li class="muted">No setting differs</li>{/each}
      </ul>{/snippet}
  </Portion>
{/if}

<style>
  ul {
    padding-left: var(--s4);
    list-style: disc;
  }

  li::marker {
    color: var(--muted);
  }
</style>
