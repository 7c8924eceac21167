<!-- @component The start of a list of any length, so that thousands of rows cost no more to draw than a few. -->
<script lang="ts" module>
  export const PORTION = 40;
</script>

<script lang="ts" generics="T">
  import type { Snippet } from "svelte";

  import { number } from "../format";

  let { of, children }: { of: T[]; children: Snippet<[T[]]> } = $props();
  let most = $state(PORTION);
</script>

{@render children(of.slice(0, most))}
{#if of.length > most}
  <div class="row">
    <button type="button" class="link" onclick={() => (most *= 3)}>Show more</button>
    <span class="muted small">{number(most)} of {number(of.length)}</span>
  </div>
{/if}
