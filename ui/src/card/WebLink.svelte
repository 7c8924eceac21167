<script lang="ts">
  import ArrowUpRight from "@lucide/svelte/icons/arrow-up-right";

  import type { Link } from "../generated";
  import { ask } from "../inbox.svelte";
  import { attempt } from "../work.svelte";

  let { link }: { link: Link } = $props();
</script>

<button class="link" role="link" title={link.url} onclick={() => attempt(ask({ command: "open_link", url: link.url }))}>
  {link.host}<ArrowUpRight />
</button>

<style>
  button {
    display: inline-flex;
    align-items: center;
    margin-left: var(--s1);
    overflow-wrap: anywhere;
  }

  button :global(svg.lucide) {
    width: 13px;
    height: 13px;
  }
</style>
