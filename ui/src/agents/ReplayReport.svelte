<!-- @component What a policy would have done to past requests. -->
<script lang="ts">
  import History from "@lucide/svelte/icons/history";

  import { capital, count, date } from "../format";
  import type { Replay } from "../generated";
  import Untrusted from "../parts/Untrusted.svelte";

  let { replay }: { replay: Replay } = $props();
</script>

<div class={["callout", replay.rejected_would_run ? "bad" : "waiting"]}>
  <History />
  <div>
    <strong>{capital(replay.summary)}</strong>
    {#if replay.since}
      <p class="small">
        Replayed over {count(replay.requests, "request")} since {date(replay.since)}.
        {#if replay.erased}{replay.erased} with erased arguments were left out.{/if}
      </p>
    {/if}
  </div>
</div>
{#if replay.changes.length}
  <div class="panel">
    <table class="table">
      <thead><tr><th>Request</th><th class="end">Ended</th><th class="end">With this policy</th></tr></thead>
      <tbody>
        {#each replay.changes as { id, heading, preview, status, before, after, because } (id)}
          <tr>
            <td class="wide truncate">
              {#if preview}<code title={heading}><Untrusted text={preview} /></code>{:else}<Untrusted
                  text={heading}
                />{/if}
            </td>
            <td class="end"><span class={["badge", { bad: status === "rejected" }]}>{capital(status)}</span></td>
            <td class="end" title={because}><span class="muted">{capital(before)} →</span> {capital(after)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if replay.changed > replay.changes.length}<p class="muted">
      And {count(replay.changed - replay.changes.length, "more request")}.
    </p>{/if}
{/if}

<style>
  .table .wide {
    width: 70%;
  }
</style>
