<!-- @component One of the server's own sentences, in which `backticks` enclose a rule's pattern. -->
<script lang="ts">
  import Untrusted from "./Untrusted.svelte";

  let { text }: { text: string } = $props();
  const parts = $derived(text.split("`"));
</script>

{#each parts.length % 2 ? parts : [text] as part, index (index)}
  {#if index % 2}<code><Untrusted text={part} /></code>{:else}<Untrusted text={part} />{/if}
{/each}

<style>
  code {
    padding: 1px var(--s1);
    border-radius: 4px;
    background: var(--hover);
  }
</style>
