<!-- @component What would run, as rows fetched by range. It scrolls with the card, and counts the rows below the fold. -->
<script lang="ts">
  import { Virtualizer, type VirtualizerHandle } from "virtua/svelte";

  import { count, number, plain } from "../format";
  import type { Row, Target } from "../generated";
  import { ask } from "../inbox.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import { Query } from "../work.svelte";
  import SheetRow from "./SheetRow.svelte";

  interface Props {
    target: Target;
    raw: boolean;
    scroller: HTMLElement;
    /** How far down the scroller the rows begin. */
    top: number;
    /** The scroller's lower edge, measured the same way. */
    fold: number;
    /** Null until the rows are on screen. */
    below: number | null;
  }

  let { target, raw, scroller, top, fold, below = $bindable() }: Props = $props();

  const STEP = 100;
  /** A page can be only so tall, so a sheet of millions of rows is read in parts. */
  const PART = 100_000;

  let list = $state<VirtualizerHandle>();
  let height = $state(0);
  let start = $state(0);
  let step = $state(0);

  const fetched = new Query(async () => {
    const offset = start + Math.max(0, step - 1) * STEP;
    return { offset, ...(await ask({ command: "rows", target, raw, offset, limit: 3 * STEP })) };
  });
  const total = $derived(fetched.value?.total ?? 0);
  const slots = $derived(new Array<null>(Math.max(0, Math.min(PART, total - start))).fill(null));

  $effect(() => {
    if (!fetched.value || !list) return void (below = null);
    const last = list.findItemIndex(fold);
    step = Math.floor(last / STEP);
    below = total - start - (fold < top ? 0 : fold >= top + height - 4 ? slots.length : last);
  });

  /** Guessing one line for rows that wrap to many would draw far more of them than fit. */
  function usualHeight(rows: Row[]) {
    const first = rows.slice(0, 20);
    const characters = first.reduce((sum, row) => sum + plain(row.text).length, 0) / first.length;
    return 2 + 19 * Math.max(1, Math.floor((7 * characters) / (scroller.clientWidth || 420)) || 1);
  }

  function turn(by: number) {
    [start, step] = [start + by * PART, 0];
    scroller.scrollTop = top;
  }
</script>

<div class="selectable" bind:offsetHeight={height}>
  {#if fetched.value}
    {const { offset, rows } = $derived(fetched.value)}
    {#key start}
      <Virtualizer
        bind:this={list}
        data={slots}
        scrollRef={scroller}
        startMargin={top}
        itemSize={usualHeight(rows)}
        bufferSize={400}
      >
        {#snippet children(_, index)}<SheetRow row={rows[start + index - offset]} {raw} />{/snippet}
      </Virtualizer>
    {/key}
  {/if}
</div>
<Trouble failure={fetched.failure} />
{#if total > PART}
  <div class="parts row">
    <button class="button" disabled={start === 0} onclick={() => turn(-1)}>Earlier</button>
    <button class="button" disabled={start + PART >= total} onclick={() => turn(1)}>Later</button>
    <span class="grow muted small">
      {number(start + 1)} to {number(start + slots.length)} of {count(total, "line")}
    </span>
  </div>
{/if}

<style>
  .parts {
    padding: var(--s2) var(--s3) 0;
  }
</style>
