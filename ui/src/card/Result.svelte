<!-- @component The foot of a card that has been decided: what the server confirmed, or that it has not yet. -->
<script lang="ts">
  import { capital } from "../format";
  import type { Delivery, Opened } from "../generated";
  import { ask } from "../inbox.svelte";
  import Marked from "../parts/Marked.svelte";
  import { attempt } from "../work.svelte";
  import StatusIcon from "./StatusIcon.svelte";

  let { opened, armed, onnext }: { opened: Opened; armed: boolean; onnext?: () => void } = $props();
  const { card, outgoing, target } = $derived(opened);
  const said = $derived([card.answer, card.reason].filter((text) => text !== null));

  const MOODS: Record<Delivery, string> = {
    sending: "neutral",
    not_sent: "neutral",
    needs_confirming: "unsure",
    lost: "bad",
  };
  const takeBack = () => attempt(ask({ command: "take_back", target }));
</script>

<div class="result stack">
  {#if outgoing}
    <div class={["callout", MOODS[outgoing.delivery]]}>
      <span class="grow">
        {outgoing.message}
        {#if outgoing.answer ?? outgoing.reason}<span class="said" dir="auto">
            “{outgoing.answer ?? outgoing.reason}”
          </span>{/if}
      </span>
    </div>
  {/if}
  <div class="row">
    {#if card.status !== "pending"}
      <span class={["sign", card.standing.mood]}><StatusIcon status={card.status} /></span>
      <div class="grow selectable">
        <div class="row wrap standing">
          <strong><Marked text={card.standing.sentence} /></strong>
          {#if card.standing.run}<span class={["badge", card.standing.run_mood]}>{card.standing.run}</span>{/if}
        </div>
        {#each said as text, index (index)}<p class="said muted">“<Marked {text} />”</p>{/each}
      </div>
    {:else if outgoing && outgoing.delivery !== "sending" && outgoing.delivery !== "lost"}
      <button class="button large" onclick={takeBack}>Take back</button>
    {/if}
    {#if card.status === "pending"}<span class="grow"></span>{/if}
    {#if outgoing?.delivery === "lost"}<button class="button large" onclick={takeBack}>Got it</button>{/if}
    {#if outgoing?.delivery === "needs_confirming"}
      <button
        class="button large primary"
        aria-disabled={!armed}
        onclick={() => armed && attempt(ask({ command: "confirm", target }))}
      >
        {capital(outgoing.action)} now
      </button>
    {:else if onnext}
      <button class="button large primary" aria-keyshortcuts="j" onclick={onnext}>
        Next<kbd aria-hidden="true">J</kbd>
      </button>
    {/if}
  </div>
</div>

<style>
  .result {
    justify-content: flex-end;
  }

  .result > .row {
    min-height: 34px;
  }

  .standing {
    row-gap: 0;
  }

  .sign {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 30px;
    margin-right: 2px;
    border-radius: 50%;
    background: var(--wash);
    color: var(--ink);
  }

  .said {
    display: block;
    max-height: 6em;
    overflow-y: auto;
    white-space: pre-wrap;
  }
</style>
