<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import History from "@lucide/svelte/icons/history";
  import Search from "@lucide/svelte/icons/search";
  import SearchX from "@lucide/svelte/icons/search-x";
  import { untrack } from "svelte";

  import { capital, count } from "../format";
  import type { HistoryFilter, Status } from "../generated";
  import { app, ask } from "../inbox.svelte";
  import Dates from "../parts/Dates.svelte";
  import Empty from "../parts/Empty.svelte";
  import Page from "../parts/Page.svelte";
  import Select from "../parts/Select.svelte";
  import { attempt, Query } from "../work.svelte";
  import { exportTo } from "./exporting";
  import { Listing } from "./listing.svelte";
  import Scope from "./Scope.svelte";
  import Split from "./Split.svelte";

  const STATUSES: Status[] = [
    "approved",
    "rejected",
    "answered",
    "proceeded",
    "expired",
    "withdrawn",
    "denied",
    "allowed",
  ];

  let text = $state("");
  let status = $state<Status | null>(null);
  let [organization, agent, decider] = $state<[string | null, string | null, string | null]>([null, null, null]);
  let span = $state.raw<{ from?: string; to?: string }>({});
  const filter: HistoryFilter = $derived({ text: text.trim() || null, status, organization, agent, decider, ...span });

  const listing = new Listing((offset, limit) => ask({ command: "history", filter, offset, limit }));
  const facets = new Query(() => {
    void app.revision;
    return ask({ command: "facets", organization });
  });
  $effect(() => {
    void filter;
    untrack(() => listing.reset());
  });

  function leaveSearch(event: KeyboardEvent) {
    if (event.key === "Escape" && text) text = "";
    else if (["Escape", "Enter", "ArrowDown"].includes(event.key))
      (document.querySelector<HTMLElement>("[role=listbox]") ?? document.body).focus();
  }
</script>

<Page title="History" bare>
  {#snippet actions()}
    <label class="search">
      <Search class="muted" />
      <input
        class="input"
        role="searchbox"
        aria-label="Search"
        placeholder="Search"
        spellcheck="false"
        bind:value={text}
        onkeydown={leaveSearch}
      />
      {#if !text}<kbd class="muted" aria-hidden="true">/</kbd>{/if}
    </label>
    <button
      class="button"
      disabled={listing.total === 0 || app.snapshot.exporting !== null}
      onclick={() => attempt(exportTo({ kind: "history", filter }))}
    >
      <Download />Export
    </button>
  {/snippet}
  {#snippet bar()}
    <Select
      label="Status"
      bind:value={status}
      options={[[null, "Any status"], ...STATUSES.map((name) => [name, capital(name)] as const)]}
    />
    <Scope bind:organization bind:agent agents={facets.value?.agents ?? []} />
    <Select
      label="Decider"
      bind:value={decider}
      options={[[null, "Any decider"], ...(facets.value?.deciders ?? []).map((name) => [name, name] as const)]}
    />
    <Dates bind:span />
    <span class="total muted small" role="status">
      {listing.page.value?.more ? "Over " : ""}{listing.page.value && count(listing.total, "request")}
    </span>
  {/snippet}
  <Split {listing} label="Past requests" emptied="No requests">
    {#snippet empty()}
      {#if Object.values(filter).some(Boolean)}
        <Empty icon={SearchX} title="No requests match" about="Try fewer words, or other filters." />
      {:else}
        <Empty
          icon={History}
          title="No history yet"
          about="Each request is kept here once it has ended, with who decided it and why."
        />
      {/if}
    {/snippet}
  </Split>
</Page>

<style>
  .search {
    position: relative;
    display: flex;
    flex: 0 1 300px;
    align-items: center;
  }

  .search :global(svg) {
    position: absolute;
    left: var(--s2);
  }

  .search kbd {
    position: absolute;
    right: 6px;
  }

  input {
    width: 100%;
    padding-left: 28px;
  }

  .total {
    flex: 1 0 auto;
    padding-right: var(--s1);
    text-align: end;
  }
</style>
