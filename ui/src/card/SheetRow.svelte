<script lang="ts">
  import type { Row } from "../generated";
  import Marked from "../parts/Marked.svelte";

  let { row, raw }: { row: Row | undefined; raw: boolean } = $props();

  const SIGNS: Partial<Record<Row["tone"], string>> = { added: "+", removed: "−", unchanged: " ", command: "$" };
</script>

{#if row}
  {const sign = $derived(SIGNS[row.tone])}
  <div class={["line", row.tone]} style:--depth={Math.min(row.depth, 10)}>
    {#if row.key}<span class="key"><Marked text={row.key} /></span>{/if}
    {#if sign}<span class="sign">{row.continues ? "" : sign}</span>{/if}
    <span class="value"><Marked text={row.text} command={raw || row.tone === "command"} /></span>
  </div>
{:else}
  <div class="line"></div>
{/if}

<style>
  .line {
    display: flex;
    min-height: 21px;
    padding: 1px var(--s3) 1px calc(var(--s3) + var(--depth, 0) * 12px);
    /* Stacked accents must not cover the rows around them. */
    overflow: hidden;
    font: 12px/19px var(--mono);
    font-variant-ligatures: none;
    tab-size: 4;
  }

  .key {
    flex: none;
    min-width: calc(104px - var(--depth) * 12px);
    max-width: 45%;
    padding-right: var(--s3);
  }

  .sign {
    flex: none;
    width: 16px;
    -webkit-user-select: none;
    user-select: none;
  }

  .value {
    min-width: 0;
    white-space: break-spaces;
  }

  .key,
  .name,
  .note,
  .unchanged,
  .command .sign {
    color: var(--muted);
  }

  .literal .value {
    color: var(--accent-text);
  }

  .note {
    font-family: var(--sans);
    font-style: italic;
  }

  .added {
    background: var(--green-wash);
    color: var(--green-text);
  }

  .removed {
    background: var(--red-wash);
    color: var(--red-text);
  }
</style>
