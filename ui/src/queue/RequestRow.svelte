<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import CircleDashed from "@lucide/svelte/icons/circle-dashed";
  import MessageCircleQuestionMark from "@lucide/svelte/icons/message-circle-question-mark";
  import OctagonAlert from "@lucide/svelte/icons/octagon-alert";

  import Deadline from "../card/Deadline.svelte";
  import StatusIcon from "../card/StatusIcon.svelte";
  import { ago } from "../format";
  import type { Delivery, Listed } from "../generated";
  import { app, now } from "../inbox.svelte";
  import Marked from "../parts/Marked.svelte";

  let { row, checked, oncheck }: { row: Listed; checked?: boolean; oncheck?: () => void } = $props();
  const { glance, outgoing, target } = $derived(row);
  const pending = $derived(glance.status === "pending");

  const DELIVERY: Record<Delivery, string> = {
    sending: "Sending…",
    not_sent: "Not sent yet",
    needs_confirming: "Confirm again",
    lost: "Not delivered",
  };

  function check(event: MouseEvent) {
    if (oncheck) event.stopPropagation();
    oncheck?.();
  }
</script>

<!-- The keyboard has X for this. -->
<span
  class={["sign inked", pending && glance.blocking ? "bad" : glance.standing.mood, { checkable: oncheck, checked }]}
  aria-hidden="true"
  onclick={check}
>
  <span class="box"><Check /></span>
  {#if !pending}<StatusIcon status={glance.status} />{:else if glance.blocking}<OctagonAlert
    />{:else if glance.is_question}<MessageCircleQuestionMark />{:else}<CircleDashed />{/if}
</span>
<div class="grow">
  <div class="row">
    <span class="heading truncate grow"><Marked text={glance.heading} /></span>
    <span class="when muted small">
      {ago(glance.created_at, now(target.organization)).replace(" ago", "").replace("just ", "")}
    </span>
  </div>
  <div class="row muted small second">
    <span class="truncate agent">
      <Marked text={glance.agent} />
      {#if glance.project}· <Marked text={glance.project} />{/if}
    </span>
    {#if glance.preview}
      <span class="preview mono truncate"><Marked text={glance.preview.text} /></span>
      {#if glance.preview.partial}<span
          class="partial"
          role="img"
          aria-label="and more"
          title="There is more on the card"
        >
          …
        </span>{/if}
    {/if}
  </div>
  <div class="row small third">
    {#if outgoing}
      <span class={["inked", outgoing.delivery === "lost" ? "bad" : "waiting"]}>{DELIVERY[outgoing.delivery]}</span>
    {:else if glance.deadline}
      {#if glance.blocking}<span class="unseen">Blocking.</span>{/if}
      <Deadline deadline={glance.deadline} organization={target.organization} />
    {:else}
      <span class="truncate muted"><Marked text={glance.standing.sentence} /></span>
      {#if glance.standing.run}<span class={["run inked", glance.standing.run_mood]}>{glance.standing.run}</span>{/if}
    {/if}
    {#if app.accounts.length > 1}<span class="organization truncate muted">
        <bdi>{app.account(target.organization)?.me.organization}</bdi>
      </span>{/if}
  </div>
</div>

<style>
  .sign {
    position: relative;
    display: grid;
    flex: none;
    place-items: center;
    width: 28px;
    height: 28px;
    margin-top: -4px;
  }

  .box {
    position: absolute;
    display: none;
    place-items: center;
    width: 16px;
    height: 16px;
    border: 1px solid var(--muted);
    border-radius: 4px;
    background: var(--surface);
    color: transparent;
  }

  .box :global(svg.lucide) {
    width: 12px;
    height: 12px;
    stroke-width: 3;
  }

  :global([role="option"]:hover) > .checkable .box,
  .checked .box {
    display: grid;
  }

  .checked .box {
    border-color: var(--accent);
    background: var(--accent);
    color: white;
  }

  .heading {
    font-weight: 500;
  }

  .when,
  .run {
    flex: none;
  }

  .second,
  .third {
    gap: 6px;
    height: 19px;
  }

  .agent {
    flex: none;
    max-width: 100%;
  }

  .agent:not(:last-child) {
    max-width: 55%;
  }

  .organization {
    flex: 1 1 0;
    text-align: end;
  }

  .preview {
    color: var(--text);
    font-size: 11px;
  }

  .partial {
    padding: 0 3px 4px;
    border-radius: 3px;
    background: var(--pressed);
    line-height: 8px;
  }
</style>
