<script lang="ts">
  import type { Block } from "../generated";
  import Marked from "../parts/Marked.svelte";
  import WebLink from "./WebLink.svelte";

  let { blocks }: { blocks: Block[] } = $props();
</script>

<div class="details selectable">
  {#each blocks as { kind, depth, bullet, quoted, runs }, index (index)}
    <div class={["block writing", kind, { quoted }]} style:margin-inline-start="{Math.min(depth, 6) * 20}px">
      {#if bullet}<span class="bullet muted">
          {bullet}
        </span>{/if}<!--
      -->{#each runs as { text, link, ...style }, index (index)}
        {#if link}<WebLink {link} />{:else}<span class={style}><Marked {text} /></span>{/if}
      {/each}
    </div>
  {/each}
</div>

<style>
  .block {
    position: relative;
    white-space: pre-wrap;
  }

  .block + .block {
    margin-top: 6px;
  }

  .bullet {
    position: absolute;
    inset-inline-end: calc(100% + 6px);
    white-space: nowrap;
  }

  .heading,
  .strong {
    font-weight: 600;
  }

  .emphasis {
    font-style: italic;
  }

  .code {
    padding: 1px var(--s1);
    border-radius: 4px;
    background: var(--hover);
    font: 12px/1.6 var(--mono);
  }

  .block.code {
    padding: var(--s2);
  }

  .quoted {
    padding-inline-start: var(--s3);
    border-inline-start: 2px solid var(--line-strong);
    color: var(--muted);
  }
</style>
