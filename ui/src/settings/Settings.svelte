<script lang="ts">
  import Page from "../parts/Page.svelte";
  import Tabs from "../parts/Tabs.svelte";
  import type { Server } from "../server.svelte";
  import Accounts from "./Accounts.svelte";
  import General from "./General.svelte";
  import Organization from "./Organization.svelte";
  import SingleSignOn from "./SingleSignOn.svelte";
  import Webhooks from "./Webhooks.svelte";

  let { server, onjoin }: { server: Server; onjoin: () => void } = $props();
  const tabs = $derived([
    "General",
    ...(server.may("organization.manage") ? ["Organization", "Webhooks", "Single sign-on"] : []),
  ]);
  let tab = $state("General");
</script>

<Page title="Settings">
  {#snippet bar()}<Tabs {tabs} bind:tab />{/snippet}
  {#if tab === "General" || !tabs.includes(tab)}
    <Accounts {onjoin} />
    <General />
  {:else if tab === "Organization"}
    <Organization {server} />
  {:else if tab === "Webhooks"}
    <Webhooks {server} />
  {:else}
    <SingleSignOn {server} />
  {/if}
</Page>
