<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Download from "@lucide/svelte/icons/download";
  import LoaderCircle from "@lucide/svelte/icons/loader-circle";
  import ShieldAlert from "@lucide/svelte/icons/shield-alert";
  import ShieldCheck from "@lucide/svelte/icons/shield-check";

  import { capital, instant, label, number } from "../format";
  import type { Entries, Entry } from "../generated";
  import { ask } from "../inbox.svelte";
  import Copyable from "../parts/Copyable.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Page from "../parts/Page.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import Untrusted from "../parts/Untrusted.svelte";
  import type { Server } from "../server.svelte";
  import { attempt } from "../work.svelte";
  import ExportDialog from "./ExportDialog.svelte";

  let { server }: { server: Server } = $props();
  const ROWS = 50;
  /** The position that the page on screen ends before. 0 is the ledger's end. */
  let before = $state(0);
  let newer = $state<number[]>([]);
  let shown = $state.raw<Entry>();
  let exporting = $state(false);

  // svelte-ignore state_referenced_locally
  const query = server.get<Entries>(() => `audit?before=${before}&limit=${ROWS}`);
  // svelte-ignore state_referenced_locally
  const check = server.query(() => ask({ command: "verify", organization: server.organization }));

  const event = (entry: Entry) => label(entry.type.replace(".", " "));
  const particulars = (entry: Entry) =>
    Object.entries(entry.data as object)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)] as const);

  /** Only a request's first entry names its tool. */
  function about(entry: Entry, page: Entry[]) {
    const data = Object.fromEntries(page.filter(({ subject }) => subject === entry.subject).flatMap(particulars));
    if (entry.type.startsWith("request."))
      return `${entry.subject.replace(/^req_(\d+)_.*/, "#$1")}${data.tool ? ` · ${data.tool}` : ""}`;
    const own = { ...data, ...Object.fromEntries(particulars(entry)) };
    return own.email ?? own.agent ?? own.name ?? own.host ?? own.issuer ?? entry.subject;
  }

  const openRequest = (request: string) =>
    attempt(
      ask({
        command: "show",
        window: "main",
        place: { page: "request", target: { organization: server.organization, request }, reject: false },
      }),
    );
</script>

<Page title="Audit">
  {#snippet actions()}
    <button class="button" onclick={() => ((check.value = undefined), server.refresh())}>
      <ShieldCheck />Verify again
    </button>
    <button class="button" onclick={() => (exporting = true)}><Download />Export…</button>
  {/snippet}
  <Loaded {query}>
    {#snippet children({ entries })}
      {const oldest = $derived(entries.at(-1)?.seq ?? 1)}
      <div class="stack">
        <div role="status">
          {#if check.value}
            <div class={["callout selectable", check.value.intact ? "good" : "bad"]}>
              {#if check.value.intact}<ShieldCheck />{:else}<ShieldAlert />{/if}
              <p>
                <strong>{check.value.intact ? "The ledger verifies." : "The ledger does not verify."}</strong>
                {capital(check.value.summary)}
              </p>
            </div>
          {:else if check.failure}
            <Trouble failure={check.failure} />
          {:else}
            <p class="callout"><LoaderCircle class="spin" />Checking every entry’s hash…</p>
          {/if}
        </div>
        <div class="panel">
          <table class="table">
            <thead><tr><th>No.</th><th>When</th><th>What</th><th>About</th><th>By</th></tr></thead>
            <tbody>
              {#each entries as entry (entry.seq)}
                <tr>
                  <td class="muted numeric truncate">{number(entry.seq)}</td>
                  <td class="muted numeric truncate">{instant(entry.at)}</td>
                  <td class="truncate"><button class="link" onclick={() => (shown = entry)}>{event(entry)}</button></td>
                  <td class="wide truncate"><Untrusted text={about(entry, entries)} /></td>
                  <td class="wide truncate muted actor"><Untrusted text={entry.actor} /></td>
                </tr>
              {/each}
            </tbody>
          </table>
        </div>
        {#if oldest > 1 || newer.length}
          <div class="row">
            <span class="grow"></span>
            <button class="button" disabled={newer.length === 0} onclick={() => (before = newer.pop() ?? 0)}>
              <ChevronLeft />Newer
            </button>
            <button class="button" disabled={oldest === 1} onclick={() => (newer.push(before), (before = oldest))}>
              Older<ChevronRight />
            </button>
          </div>
        {/if}
      </div>
    {/snippet}
  </Loaded>
</Page>

{#if shown}
  {const { seq, at, actor, subject, hash, type } = $derived(shown)}
  <Dialog
    title="{event(shown)}, entry {number(seq)}"
    wide
    action={type.startsWith("request.") ? "Open the request" : undefined}
    onsubmit={() => openRequest(subject)}
    onclose={() => (shown = undefined)}
  >
    <dl class="mono selectable">
      {#each [["at", at], ["actor", actor], ["subject", subject], ...particulars(shown)] as const as [name, value], index (index)}
        <dt class="muted">{name}</dt>
        <dd><Untrusted text={value} /></dd>
      {/each}
    </dl>
    <div class="field"><span>Hash</span><Copyable label="Hash" text={hash} /></div>
  </Dialog>
{/if}
{#if exporting}<ExportDialog organization={server.organization} onclose={() => (exporting = false)} />{/if}

<style>
  .table .actor {
    width: 30%;
  }

  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: var(--s1) var(--s4);
  }
</style>
