<script lang="ts">
  import ListFilter from "@lucide/svelte/icons/list-filter";
  import { untrack } from "svelte";
  import { SvelteMap } from "svelte/reactivity";

  import type { Listed, Place } from "../generated";
  import { app, ask, keyOf, may } from "../inbox.svelte";
  import { keys } from "../keys";
  import Empty from "../parts/Empty.svelte";
  import Page from "../parts/Page.svelte";
  import { attempt, Query } from "../work.svelte";
  import AllClear from "./AllClear.svelte";
  import { Listing } from "./listing.svelte";
  import Sample from "./Sample.svelte";
  import Scope from "./Scope.svelte";
  import Split from "./Split.svelte";
  import Together from "./Together.svelte";

  let { place }: { place: Place } = $props();
  let organization = $state<string | null>(null);
  let agent = $state<string | null>(null);
  const checked = new SvelteMap<string, Listed>();
  const decides = $derived(app.accounts.some((account) => may(account, "approval.resolve")));

  const listing = new Listing((offset, limit, locate) =>
    ask({ command: "queue", filter: { organization, agent, locate }, offset, limit }),
  );
  const facets = new Query(() => {
    void app.revision;
    return ask({ command: "facets", organization });
  });

  $effect(() => {
    void [organization, agent];
    untrack(() => (listing.reset(), checked.clear()));
  });
  $effect(() => {
    const wanted = place;
    untrack(() => listing.visit(wanted));
  });

  async function checkAll() {
    const page = await attempt(ask({ command: "queue", filter: { organization, agent }, offset: 0, limit: 500 }));
    page?.rows.forEach((row) => checked.set(keyOf(row.target), row));
  }

  const back = () => (checked.size ? checked.clear() : listing.position === undefined && listing.reset());
</script>

<svelte:window onkeydown={keys({ X: decides ? checkAll : undefined, Escape: back })} />

<Page title="Inbox" bare>
  {#snippet actions()}<Scope bind:organization bind:agent agents={facets.value?.agents ?? []} />{/snippet}
  <Split
    {listing}
    label="Waiting requests"
    emptied="Nothing else is waiting"
    checked={decides ? checked : undefined}
    onnext={listing.hasOthers ? listing.next : undefined}
  >
    {#snippet empty()}
      {#if agent || organization}
        <Empty icon={ListFilter} title="Nothing is waiting under this filter">
          <button class="button" onclick={() => ([agent, organization] = [null, null])}>Clear the filter</button>
        </Empty>
      {:else}
        <AllClear />
      {/if}
    {/snippet}
    {#snippet foot()}
      {#if checked.size}<Together {checked} />{:else}<Sample />{/if}
    {/snippet}
  </Split>
</Page>
