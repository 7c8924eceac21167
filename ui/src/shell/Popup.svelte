<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import LogIn from "@lucide/svelte/icons/log-in";
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";

  import icon from "../../../icons/app.svg";
  import Opening from "../card/Opening.svelte";
  import { number } from "../format";
  import type { Place } from "../generated";
  import { app, ask } from "../inbox.svelte";
  import { keys } from "../keys";
  import Empty from "../parts/Empty.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Toasts from "../parts/Toasts.svelte";
  import AllClear from "../queue/AllClear.svelte";
  import { Listing } from "../queue/listing.svelte";
  import { attempt } from "../work.svelte";
  import Banners from "./Banners.svelte";

  const listing = new Listing((offset, limit, locate) => ask({ command: "queue", filter: { locate }, offset, limit }));
  const position = $derived(listing.position);
  let helping = $state(false);

  $effect(() => {
    void app.visits;
    untrack(() => listing.visit(app.snapshot.popup.place));
  });
  // While nobody is looking, get the head of the queue ready, unless something has been typed on this card.
  $effect(() => {
    const head = listing.row(0);
    if (app.visible || position === 0) return;
    const drafting = [...document.querySelectorAll("textarea")].some((field) => field.value);
    if (position === undefined || !drafting)
      untrack(() => (head ? (listing.selected = head.target) : listing.selected && listing.reset()));
  });

  const showMain = (place: Place) => attempt(ask({ command: "show", window: "main", place }));
  const open = () =>
    showMain(listing.selected ? { page: "request", target: listing.selected, reject: false } : { page: "inbox" });
  const hide = () => attempt(ask({ command: "hide", window: "popup" }));
  const next = () => listing.move(1);
  const previous = () => listing.move(-1);
</script>

<svelte:window
  onkeydown={keys({
    j: next,
    k: previous,
    ArrowRight: next,
    ArrowLeft: previous,
    o: open,
    Escape: hide,
    "?": () => (helping = true),
  })}
/>

{#snippet corner()}
  <div class="row corner">
    {#if position !== undefined && listing.total > 1}
      <button class="button icon" aria-label="Previous request" disabled={position === 0} onclick={previous}>
        <ChevronLeft />
      </button>
      <span class="muted small numeric">{number(position + 1)} of {number(listing.total)}</span>
      <button class="button icon" aria-label="Next request" disabled={position + 1 === listing.total} onclick={next}>
        <ChevronRight />
      </button>
    {:else if position === undefined && listing.total > 0}
      <span class="badge waiting">{number(listing.total)} waiting</span>
    {/if}
    <button class="button icon" aria-label="Open the main window" title="Open the main window (O)" onclick={open}>
      <AppWindow />
    </button>
    <button class="button icon" aria-label="Hide" title="Hide (Esc)" onclick={hide}><X /></button>
  </div>
{/snippet}

<main>
  <h1 class="unseen">Sayso</h1>
  <Banners onvisit={(place) => (place.page === "request" ? listing.visit(place) : showMain(place))} />
  {#if listing.selected}
    <Opening
      target={listing.selected}
      bind:rejecting={listing.rejecting}
      onnext={listing.hasOthers ? listing.next : undefined}
      {corner}
    />
  {:else}
    <div class="row bar">
      <img src={icon} alt="" width="22" height="22" /><strong class="grow">Sayso</strong>{@render corner()}
    </div>
    {#if app.accounts.length === 0}
      <Empty icon={LogIn} title="Sayso is not set up yet">
        <button class="button primary" onclick={open}>Get started</button>
      </Empty>
    {:else}
      <Loaded query={listing.page}>
        {#if listing.total === 0}<AllClear />{/if}
      </Loaded>
    {/if}
  {/if}
  <Toasts />
</main>

{#if helping}
  {#await import("./Shortcuts.svelte") then { default: Shortcuts }}<Shortcuts
      onclose={() => (helping = false)}
    />{/await}
{/if}

<style>
  main {
    display: flex;
    flex-direction: column;
    height: 100%;
    border: 1px solid var(--line-strong);
    background: var(--surface);
  }

  .bar {
    height: 46px;
    padding: 0 var(--s2) 0 var(--s4);
  }

  .corner {
    flex: none;
    gap: 0;
  }

  .corner .badge {
    margin-right: var(--s1);
  }
</style>
