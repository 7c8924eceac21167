<!-- @component Decides several requests at once. Approval needs each of them to have been on screen. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";
  import type { SvelteMap } from "svelte/reactivity";

  import { Guard, readMs, wasSeen } from "../card/guard.svelte";
  import { count } from "../format";
  import type { Listed } from "../generated";
  import { app, ask, keyOf } from "../inbox.svelte";
  import { submitOnEnter } from "../keys";
  import Dialog from "../parts/Dialog.svelte";
  import Portion from "../parts/Portion.svelte";
  import { Query } from "../work.svelte";
  import RequestRow from "./RequestRow.svelte";

  let { checked }: { checked: SvelteMap<string, Listed> } = $props();

  const fetched = new Query(() => {
    void app.revision;
    const targets = [...checked.values()].map(({ target }) => target);
    return ask({ command: "undecided", targets }).then((open) => ({ targets, open }));
  });
  const requests = $derived(fetched.value?.open.filter(({ target }) => checked.has(keyOf(target))) ?? []);
  $effect(() => {
    const open = new Set(fetched.value?.open.map(({ target }) => keyOf(target)));
    const ended = fetched.value?.targets.map(keyOf).filter((key) => !open.has(key));
    untrack(() => ended?.forEach((key) => checked.delete(key)));
  });

  const unseen = $derived(requests.filter(({ digest }) => !wasSeen(digest)).length);
  const whyNot = $derived.by(() => {
    if (requests.some(({ is_question }) => is_question)) return "A question is answered on its own card.";
    if (requests.some(({ may_approve }) => !may_approve)) return "You may not approve every one of these.";
    return unseen
      ? `To approve, first open the ${unseen === 1 ? "one" : unseen} that you have not read to the end.`
      : "";
  });

  let action = $state<"approve" | "reject">();
  let reason = $state("");
  const guard = new Guard(() => (action ? requests.map(({ digest }) => digest).join() : null));

  async function decide() {
    if (!action) return;
    const shared = { action, reason: action === "reject" ? reason : null, answer: null };
    const decisions = requests.map(({ target, digest }) => ({
      target,
      decision: { ...shared, digest, read_ms: readMs(digest) },
    }));
    await ask({ command: "decide", decisions });
    action = undefined;
    checked.clear();
  }
</script>

<div class="together stack" role="group" aria-label="Ticked requests">
  {#if whyNot}<p class="muted small">{whyNot}</p>{/if}
  <div class="row">
    <button class="button icon" aria-label="Untick all" onclick={() => checked.clear()}><X /></button>
    <strong class="grow numeric">{checked.size}</strong>
    <button class="button" onclick={() => (action = "reject")}>Reject all…</button>
    <button
      class="button"
      disabled={whyNot !== "" || requests.length < checked.size}
      onclick={() => (action = "approve")}
    >
      Approve all…
    </button>
  </div>
</div>

{#if action}
  {const verb = $derived(action === "reject" ? "Reject" : "Approve and run")}
  <Dialog
    title="{verb} {count(requests.length, 'request')}"
    action={verb}
    danger={action === "reject"}
    disabled={!guard.armed || (action === "reject" ? !reason.trim() : whyNot !== "")}
    onsubmit={decide}
    onclose={() => (action = undefined)}
  >
    {#if action === "reject"}
      <textarea
        class="input"
        rows="2"
        dir="auto"
        aria-label="Reason"
        placeholder="Why not? Each agent reads this."
        bind:value={reason}
        onkeydown={submitOnEnter}></textarea>
    {/if}
    <Portion of={[...checked]}>
      {#snippet children(shown)}<ul class="panel lines">
          {#each shown as [key, row] (key)}<li><RequestRow {row} /></li>{/each}
        </ul>{/snippet}
    </Portion>
  </Dialog>
{/if}

<style>
  .together {
    gap: var(--s2);
    padding: var(--s3) var(--s3) 15px var(--s2);
    border-top: 1px solid var(--line);
    background: var(--sunken);
  }

  .row {
    gap: var(--s1);
  }

  li {
    display: flex;
    gap: var(--s1);
    padding-left: var(--s2);
  }

  p {
    padding-left: var(--s2);
  }
</style>
