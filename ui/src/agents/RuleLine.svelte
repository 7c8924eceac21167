<!-- @component Which of a tool's calls a rule is about, and what else it says of them. -->
<script lang="ts">
  import { label } from "../format";
  import type { Rule } from "../generated";
  import Untrusted from "../parts/Untrusted.svelte";

  let { rule }: { rule: Rule } = $props();
  const conditions = $derived(Object.entries({ command: rule.command, path: rule.path, when: rule.when }));
</script>

{#each conditions as [kind, text] (kind)}
  {#if text}<span><span class="muted small kind">{kind}</span> <code><Untrusted {text} /></code></span>{/if}
{/each}
{#if rule.category}<span class="badge">{label(rule.category)}</span>{/if}
{#if rule.approvals}<span class="badge">{rule.approvals} people</span>{/if}
{#if rule.waive}<span class="badge unsure">Waives {label(rule.waive).toLowerCase()}, {rule.per_day} a day</span>{/if}

<style>
  .kind {
    margin-right: var(--s1);
  }
</style>
