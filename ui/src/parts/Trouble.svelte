<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";

  import type { Failure } from "../generated";

  let { failure }: { failure: Failure | undefined } = $props();
</script>

{#if failure}
  <p class="callout bad selectable" role="alert"><CircleAlert />{failure.message}</p>
{/if}
