<!-- @component A list of requests beside the selected one's card. -->
<script lang="ts">
  import { untrack, type Snippet } from "svelte";
  import type { SvelteMap } from "svelte/reactivity";
  import { VList, type VListHandle } from "virtua/svelte";

  import Opening from "../card/Opening.svelte";
  import type { Listed } from "../generated";
  import { keyOf } from "../inbox.svelte";
  import { keys } from "../keys";
  import Loaded from "../parts/Loaded.svelte";
  import type { Listing } from "./listing.svelte";
  import RequestRow from "./RequestRow.svelte";

  interface Props {
    listing: Listing;
    label: string;
    /** The requests that are ticked, by key, in a list where they can be. */
    checked?: SvelteMap<string, Listed>;
    onnext?: () => void;
    /** Fills the page when there is neither a row nor a card. */
    empty: Snippet;
    /** Stands in the list when the last row has left it. */
    emptied: string;
    foot?: Snippet;
  }

  let { listing, label, checked, onnext, empty, emptied, foot }: Props = $props();
  const ROW = 78;
  let list = $state<VListHandle>();
  const total = $derived(Math.min(listing.total, 200_000));
  const slots = $derived(new Array<null>(total).fill(null));
  const selected = $derived(keyOf(listing.selected));
  const position = $derived(listing.position);

  $effect(() => {
    void selected;
    untrack(() => list?.scrollToIndex(listing.anchor, { align: "nearest" }));
  });

  const check = (row?: Listed) => row && (checked?.delete(keyOf(row.target)) || checked?.set(keyOf(row.target), row));
  const select = (row: Listed) => (listing.selected = row.target);
  const [down, up] = [() => move(1), () => move(-1)];

  // With the focus on the list, a screen reader announces each row.
  function move(by: 1 | -1) {
    document.querySelector<HTMLElement>("[role=listbox]")?.focus({ preventScroll: true });
    listing.move(by);
  }
</script>

<svelte:window onkeydown={keys({ j: down, k: up, x: () => check(listing.row(position ?? -1)) })} />

<Loaded query={listing.page}>
  {#if total === 0 && !listing.selected}
    {@render empty()}
  {:else}
    <div class="split">
      <div class="side">
        {#if total === 0}
          <p class="emptied muted">{emptied}</p>
        {:else}
          <!-- svelte-ignore a11y_no_static_element_interactions -->
          <div class="list" onkeydown={keys({ ArrowDown: down, ArrowUp: up })}>
            <VList
              bind:this={list}
              data={slots}
              itemSize={ROW}
              role="listbox"
              tabindex={0}
              aria-label={label}
              aria-activedescendant={position === undefined ? undefined : selected}
              keepMounted={position !== undefined && position < total ? [position] : []}
              onscroll={(offset) => listing.scrolledTo(offset / ROW)}
            >
              {#snippet children(_, index)}
                {const row = $derived(listing.row(index))}
                {#if row}
                  {const key = $derived(keyOf(row.target))}
                  <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
                  <div
                    id={key}
                    class="item"
                    role="option"
                    aria-selected={key === selected}
                    aria-checked={checked?.has(key) || undefined}
                    aria-posinset={index + 1}
                    aria-setsize={total}
                    onclick={() => select(row)}
                  >
                    <RequestRow {row} checked={checked?.has(key)} oncheck={checked && (() => check(row))} />
                  </div>
                {:else}
                  <div class="item"></div>
                {/if}
              {/snippet}
            </VList>
          </div>
        {/if}
        {@render foot?.()}
      </div>
      {#if listing.selected}<Opening target={listing.selected} bind:rejecting={listing.rejecting} {onnext} />{/if}
    </div>
  {/if}
</Loaded>

<style>
  .split {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  .side {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(270px, 38%, 420px);
    border-right: 1px solid var(--line);
  }

  .list {
    flex: 1;
    min-height: 0;
  }

  .list :global([role="listbox"]) {
    outline: none;
  }

  .item {
    display: flex;
    gap: var(--s1);
    height: 78px;
    padding: 10px var(--s3) 0 10px;
    overflow: hidden;
    border-bottom: 1px solid var(--line);
  }

  .item:hover {
    background: var(--hover);
  }

  .item[aria-selected="true"] {
    background: color-mix(in srgb, var(--accent-wash) 70%, var(--surface));
    box-shadow: inset 2px 0 var(--accent);
  }

  :global([role="listbox"]:focus-visible) .item[aria-selected="true"] {
    box-shadow:
      inset 2px 0 var(--accent),
      inset 0 0 0 1px var(--accent);
  }

  .emptied {
    margin: auto;
    padding: var(--s4);
  }
</style>
