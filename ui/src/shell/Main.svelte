<script lang="ts">
  import { tick, untrack } from "svelte";

  import Agents from "../agents/Agents.svelte";
  import Audit from "../audit/Audit.svelte";
  import type { Place } from "../generated";
  import { app, ask } from "../inbox.svelte";
  import Insights from "../insights/Insights.svelte";
  import { keys, overlayIsOpen } from "../keys";
  import Toasts from "../parts/Toasts.svelte";
  import People from "../people/People.svelte";
  import History from "../queue/History.svelte";
  import Inbox from "../queue/Inbox.svelte";
  import { Server } from "../server.svelte";
  import { changeSettings } from "../settings/local";
  import Settings from "../settings/Settings.svelte";
  import Banners from "./Banners.svelte";
  import Join from "./Join.svelte";
  import { pagesFor, type PageName } from "./pages";
  import Quit from "./Quit.svelte";
  import Shortcuts from "./Shortcuts.svelte";
  import Sidebar from "./Sidebar.svelte";
  import Welcome from "./Welcome.svelte";

  let wanted = $state<PageName>("Inbox");
  let place = $state.raw<Place>({ page: "inbox" });
  let asked = $state.raw<Extract<Place, { page: "join" | "quit" }>>();
  let helping = $state(false);

  const account = $derived(app.account(app.snapshot.settings.organization ?? "") ?? app.accounts[0]);
  const organization = $derived(account?.me.organization_id);
  const pages = $derived(account ? pagesFor(account).map(({ name }) => name) : []);
  const page = $derived(pages.includes(wanted) ? wanted : (pages[0] ?? "Settings"));

  function visit(next: Place) {
    if (next.page === "join" || next.page === "quit") asked = next;
    else [wanted, place] = [next.page === "settings" ? "Settings" : "Inbox", next];
  }

  function turnTo(name: PageName | undefined) {
    if (name) [wanted, place] = [name, { page: "inbox" }];
  }

  $effect(() => {
    void app.visits;
    untrack(() => visit(app.snapshot.main.place));
  });

  const switchTo = (organization: string) => changeSettings({ organization });
  const join = () => visit({ page: "join", invite: "" });

  async function search() {
    turnTo("History");
    await tick();
    document.querySelector<HTMLElement>("[role=searchbox]")?.focus();
  }

  function withModifier(event: KeyboardEvent) {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || overlayIsOpen()) return;
    if (event.key === "w") ask({ command: "hide", window: "main" });
    else turnTo(event.key === "," ? "Settings" : pages[Number(event.key) - 1]);
  }
</script>

<svelte:window onkeydown={keys({ "?": () => (helping = true), "/": search })} />
<svelte:document onkeydown={withModifier} />

<div class="frame">
  {#if account}
    <Sidebar {account} {page} onpage={turnTo} onswitch={switchTo} onjoin={join} onhelp={() => (helping = true)} />
  {/if}
  <main class={{ framed: account }}>
    <Banners onvisit={visit} />
    {#if !account || !organization}
      <Welcome onjoin={join} />
    {:else if page === "Inbox"}
      <Inbox {place} />
    {:else if page === "History"}
      <History />
    {:else}
      {#key organization}
        {const server = $derived(new Server(organization))}
        {#if page === "Insights"}
          <Insights {server} />
        {:else if page === "Agents"}
          <Agents {server} />
        {:else if page === "People"}
          <People {server} />
        {:else if page === "Audit"}
          <Audit {server} />
        {:else}
          <Settings {server} onjoin={join} />
        {/if}
      {/key}
    {/if}
    <Toasts />
  </main>
</div>

{#if asked?.page === "join"}
  {#key asked}
    <Join
      invite={asked.invite}
      onjoined={(joined) => ((asked = undefined), switchTo(joined))}
      onclose={() => (asked = undefined)}
    />
  {/key}
{:else if asked?.page === "quit"}
  <Quit agents={asked.agents} unsent={asked.unsent} onclose={() => (asked = undefined)} />
{:else if helping}
  <Shortcuts onclose={() => (helping = false)} />
{/if}

<style>
  .frame {
    display: flex;
    height: 100%;
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    overflow: hidden;
  }

  .framed {
    margin: var(--s2) var(--s2) var(--s2) 0;
    border: 1px solid var(--line);
    border-radius: var(--radius-large);
    background: var(--surface);
    box-shadow: var(--shadow-small);
  }
</style>
