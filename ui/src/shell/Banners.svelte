<!-- @component What is wrong or under way, each on a line with its way out. -->
<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import CloudOff from "@lucide/svelte/icons/cloud-off";
  import Download from "@lucide/svelte/icons/download";
  import LogOut from "@lucide/svelte/icons/log-out";
  import RefreshCw from "@lucide/svelte/icons/refresh-cw";
  import Send from "@lucide/svelte/icons/send";
  import X from "@lucide/svelte/icons/x";

  import { ago, count } from "../format";
  import type { Place } from "../generated";
  import { app, ask, now, thisWindow } from "../inbox.svelte";
  import { attempt } from "../work.svelte";

  let { onvisit }: { onvisit: (place: Place) => void } = $props();
  const { notices, outbox, exporting } = $derived(app.snapshot);
  const stuck = $derived(outbox.filter(({ delivery }) => delivery === "lost" || delivery === "needs_confirming"));
  const unsent = $derived(outbox.filter(({ delivery }) => delivery === "not_sent").length);
  const retry = () => attempt(ask({ command: "retry" }));

  let height = $state(0);
  /** The room that they keep while the pointer is on a list. What needs more lies over the page's heading. */
  let room = $state<string>();
  const point = ({ target }: PointerEvent) =>
    (room = (target as Element).closest("[role=listbox]") ? (room ?? `${height}px`) : undefined);
</script>

<svelte:document onpointermove={point} onkeydown={() => (room = undefined)} />

<div class="room" style:height={room} bind:offsetHeight={height}>
  <div class="banners small" role="status" style:max-height={room && `calc(${room} + 47px)`}>
    {#each app.accounts as { me, connection, synced_at, syncing } (me.organization_id)}
      {#if connection.state === "offline"}
        <div class="banner neutral">
          <CloudOff />
          <p class="grow">
            <strong><bdi>{me.organization}</bdi> is offline.</strong>
            {synced_at ? `Last updated ${ago(synced_at, now())}.` : "Nothing has been fetched yet."}
            {#if unsent}{count(unsent, "decision")} not sent yet.{/if}
            {#if thisWindow === "main" || connection.why.code !== "unreachable"}<span class="selectable">
                {connection.why.message}
              </span>{/if}
          </p>
          <button class="link" onclick={retry}>Try again</button>
        </div>
      {:else if connection.state === "signed_out"}
        <div class="banner unsure">
          <LogOut />
          <p class="grow">
            <strong>
              Signed out of <bdi>{me.organization}</bdi>.
            </strong>
            {connection.why.message}
          </p>
          <button class="link" onclick={() => onvisit({ page: "join", invite: "" })}>Join again</button>
        </div>
      {:else if syncing}
        <div class="banner neutral">
          <RefreshCw />
          <p class="grow truncate">Fetching the history of <bdi>{me.organization}</bdi></p>
          <progress aria-label="History fetched" value={syncing.done} max={syncing.total}></progress>
        </div>
      {/if}
    {/each}
    {#if stuck[0]}
      {const { about, message, target } = $derived(stuck[0])}
      <div class="banner unsure">
        <Send />
        <p class="grow">
          <strong><bdi>{about}</bdi>.</strong>
          {message}
          {stuck.length > 1 ? `And ${stuck.length - 1} more.` : ""}
        </p>
        <button class="link" onclick={() => onvisit({ page: "request", target, reject: false })}>Review</button>
        {#if stuck[0].delivery === "lost"}<button
            class="dismiss"
            aria-label="Dismiss"
            onclick={() => attempt(ask({ command: "take_back", target }))}
          >
            <X />
          </button>{/if}
      </div>
    {/if}
    {#each notices as notice (notice.id)}
      <div class="banner unsure">
        <CircleAlert />
        <p class="grow selectable">{notice.message}</p>
        {#if notice.retry}<button class="link" onclick={retry}>Try again</button>{/if}
        <button
          class="dismiss"
          aria-label="Dismiss"
          onclick={() => attempt(ask({ command: "dismiss", notice: notice.id }))}
        >
          <X />
        </button>
      </div>
    {/each}
    {#if exporting}
      <div class="banner neutral">
        <Download />
        <p class="grow">Exporting</p>
        <progress aria-label="Exported" value={exporting.done} max={exporting.total || exporting.done + 1}></progress>
      </div>
    {/if}
  </div>
</div>

<style>
  .room {
    z-index: 1;
    flex: none;
  }

  .banners {
    max-height: 30vh;
    overflow-y: auto;
  }

  .banner {
    display: flex;
    align-items: center;
    gap: 10px;
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
    background: var(--wash);
    color: var(--ink);
    overflow-wrap: anywhere;
  }

  .banner.neutral {
    background: var(--sunken);
  }

  .neutral strong {
    color: var(--text);
  }

  .link {
    flex: none;
    font-weight: 500;
  }

  .dismiss {
    display: flex;
  }
</style>
