<!-- @component One line of a panel: a name and what it means, with its controls at the end. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  import Sentence from "./Sentence.svelte";

  let { name, about, children }: { name: string; about?: string; children?: Snippet } = $props();
</script>

<div class="row">
  <div class="words">
    <div class="name"><Sentence text={name} /></div>
    {#if about}<div class="muted small"><Sentence text={about} /></div>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .words {
    flex: 1;
    min-width: 35%;
    padding-right: var(--s2);
  }

  .name {
    font-weight: 500;
  }
</style>
