<!-- @component One request, for the popup and the main window alike. It is mounted anew for each request. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import CornerDownRight from "@lucide/svelte/icons/corner-down-right";
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import Folder from "@lucide/svelte/icons/folder";
  import GitBranch from "@lucide/svelte/icons/git-branch";
  import History from "@lucide/svelte/icons/history";
  import SquareTerminal from "@lucide/svelte/icons/square-terminal";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Users from "@lucide/svelte/icons/users";
  import { untrack, type Snippet } from "svelte";

  import { count, initial, plain } from "../format";
  import type { Opened } from "../generated";
  import { app } from "../inbox.svelte";
  import { keys } from "../keys";
  import Marked from "../parts/Marked.svelte";
  import Decide from "./Decide.svelte";
  import Details from "./Details.svelte";
  import Facts from "./Facts.svelte";
  import { Guard, readToEnd, startReading } from "./guard.svelte";
  import Result from "./Result.svelte";
  import Sheet from "./Sheet.svelte";
  import Timeline from "./Timeline.svelte";

  interface Props {
    opened: Opened;
    /** False while another card is on its way to replace this one. */
    current: boolean;
    rejecting: boolean;
    onnext?: () => void;
    corner?: Snippet;
  }

  let { opened, current, rejecting = $bindable(), onnext, corner }: Props = $props();
  const card = $derived(opened.card);
  const digest = $derived(card.digest);
  const target = untrack(() => opened.target);
  const organization = $derived(app.accounts.length > 1 && app.account(target.organization)?.me.organization);

  const project = $derived(card.project && plain(card.project).split(/[\\/]/).findLast(Boolean));
  /** After this many rows the facts would be too far down, so they come first. */
  const factsFirst = $derived(card.rows > 40 && innerHeight >= 600);

  let scroller = $state<HTMLElement>();
  let raw = $state(false);
  let below = $state<number | null>(null);
  let [scrolled, viewport, above, whole] = $state([0, 0, 0, 0]);

  const hasSheet = $derived(card.rows > 0 || raw);
  const drawn = $derived(current && (!hasSheet || below !== null));
  const guard = new Guard(() =>
    drawn ? [digest, card.status, card.approvers, opened.outgoing?.delivery].join() : null,
  );
  $effect(() => (drawn && app.visible ? startReading(digest) : undefined));

  const hiddenRows = $derived(hasSheet ? (below ?? 0) : 0);
  $effect(() => void (guard.armed && hiddenRows === 0 && readToEnd.add(digest)));

  const scroll = (top: number) => () => scroller?.scrollBy({ top });
  const pageDown = $derived(scroll(viewport * 0.8));
  const scrolling = $derived({
    ArrowDown: scroll(42),
    ArrowUp: scroll(-42),
    PageDown: pageDown,
    PageUp: scroll(-viewport * 0.8),
    Home: scroll(-whole),
    End: scroll(whole),
  });

  /** A long title or summary is folded, so that it cannot push what would run out of sight. */
  const wordy = $derived(hasSheet && plain(card.heading).length + plain(card.summary ?? []).length > 320);
  let unfolded = $state(false);
</script>

<svelte:window onkeydown={keys({ ...scrolling, v: () => card.rows > 0 && (raw = !raw) })} />

<article aria-labelledby="card-heading" tabindex="-1">
  <div class="who row">
    <span class="avatar" aria-hidden="true">{initial(plain(card.agent))}</span>
    <strong class="truncate"><Marked text={card.agent} /></strong>
    {#if organization}<span class="truncate muted"><bdi>{organization}</bdi></span>{/if}
    {#if card.status === "pending" && card.blocking}<span class="badge bad">Blocking</span>{/if}
    <span class="grow"></span>
    {@render corner?.()}
  </div>

  <div class="body">
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div
      class="scroller"
      tabindex="0"
      role="group"
      aria-label="Request"
      bind:this={scroller}
      bind:clientHeight={viewport}
      onscroll={(event) => (scrolled = event.currentTarget.scrollTop)}
    >
      <div class="column" bind:offsetHeight={whole}>
        <div class="above stack" bind:offsetHeight={above}>
          <div class={["says selectable", { folded: wordy && !unfolded }]}>
            <h2 id="card-heading" class={["writing", { long: plain(card.heading).length > 140 }]}>
              <Marked text={card.heading} />
            </h2>
            {#if card.summary}<p class="muted writing"><Marked text={card.summary} /></p>{/if}
            {#if wordy}<button class="link small" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
                {unfolded ? "Show less" : "Show all that the agent says"}
              </button>{/if}
            {#if project || card.branch}
              <div class="place row wrap muted">
                {#if project}<span class="row"><Folder aria-label="Project" /><bdi>{project}</bdi></span>{/if}
                {#if card.branch}<span class="row">
                    <GitBranch aria-label="Branch" /><Marked text={card.branch} />
                  </span>{/if}
              </div>
            {/if}
          </div>
          {#if card.disguised}
            <p class="callout unsure">
              <TriangleAlert />This request holds look-alike, hidden or direction-changing characters, shown as marks.
            </p>
          {/if}
          {#if card.last_rejection}
            <p class="callout unsure selectable"><History /><Marked text={card.last_rejection} /></p>
          {/if}
          {#if card.quorum}<p class="callout waiting"><Users /><Marked text={card.quorum} /></p>{/if}
          {#if factsFirst}<Facts {card} organization={target.organization} />{/if}
          {#if card.question && card.details.length}<Details blocks={card.details} />{/if}
          {#if card.tool || hasSheet}
            <div class={["runs row", { open: hasSheet }]}>
              <SquareTerminal class="muted" />
              <h3 class="grow mono selectable">
                {#if card.tool}<span class="unseen">Tool</span> <Marked text={card.tool} command />{:else}In full{/if}
              </h3>
              {#if card.rows > 0}
                <button
                  class="button quiet small"
                  aria-pressed={raw}
                  aria-keyshortcuts="v"
                  title="The text exactly as it was sent (V)"
                  onclick={() => (raw = !raw)}
                >
                  Raw
                </button>
              {:else if !card.withheld}
                <span class="muted small none">No arguments</span>
              {/if}
            </div>
          {/if}
        </div>
        {#if hasSheet && scroller}
          <div class="sheet" role="group" aria-label="Arguments">
            {#key `${raw} ${card.withheld}`}
              <Sheet {target} {raw} {scroller} top={above + 6} fold={scrolled + viewport} bind:below />
            {/key}
          </div>
        {/if}
        <div class="rest stack">
          {#if card.withheld}
            <p class="callout">
              <EyeOff />{card.withheld === "erased"
                ? "The arguments and details were erased under the organization’s retention setting."
                : "Your role cannot read arguments or details."}
            </p>
          {/if}
          {#if card.outcome}<p class={["callout outcome selectable", card.standing.run_mood]}>
              <span class="unseen">Outcome</span><CornerDownRight /><Marked text={card.outcome} />
            </p>{/if}
          {#if !factsFirst}<Facts {card} organization={target.organization} />{/if}
          {#if !card.question && card.details.length}
            <section>
              <h3>Details from the agent</h3>
              <Details blocks={card.details} />
            </section>
          {/if}

          {#if card.timeline.length > 1}
            <section>
              <h3>Timeline</h3>
              <Timeline steps={card.timeline} />
            </section>
          {/if}
        </div>
      </div>
    </div>
    {#if hiddenRows > 0 || (card.status === "pending" && whole - scrolled - viewport > 20)}
      <button class={["more badge", hiddenRows > 0 ? "unsure" : "plain"]} onclick={pageDown}>
        <ArrowDown />{hiddenRows > 0 ? count(hiddenRows, "more line") : "More below"}
      </button>
    {/if}
  </div>

  <div class="foot">
    {#if card.status === "pending" && !opened.outgoing}
      <Decide {opened} {guard} bind:rejecting {onnext} />
    {:else}
      <Result {opened} armed={guard.armed} {onnext} />
    {/if}
  </div>
  <p class="unseen" role="status">
    {plain(card.heading)}. {opened.outgoing?.message ?? plain(card.standing.sentence)}. {card.standing.run}
  </p>
</article>

<style>
  article {
    container-type: inline-size;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    overflow-wrap: anywhere;
  }

  .who,
  .column,
  .foot {
    padding-inline: var(--s4);
  }

  .who {
    flex: none;
    height: 46px;
    padding-right: var(--s2);
  }

  @container (width > 520px) {
    .who,
    .column,
    .foot {
      padding-inline: max(var(--s5), 50cqw - 400px);
    }

    .who {
      height: 56px;
    }
  }

  .body {
    position: relative;
    flex: 1;
    min-height: 0;
  }

  .scroller {
    position: absolute;
    inset: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    outline-offset: -2px;
  }

  .says {
    overflow: hidden;
  }

  h2 {
    font-size: 17px;
    line-height: 1.4;
    letter-spacing: -0.01em;
  }

  .folded :is(h2, p) {
    display: -webkit-box;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
    overflow: hidden;
  }

  h2.long {
    font-size: 13px;
  }

  .says p {
    margin-top: 2px;
    white-space: pre-wrap;
  }

  .place {
    gap: 0 var(--s4);
    margin-top: var(--s1);
  }

  .place > span {
    gap: 6px;
  }

  .runs,
  .sheet {
    border: 1px solid var(--line-strong);
    background: var(--sunken);
  }

  .runs {
    min-height: 34px;
    padding: 2px 3px 2px var(--s3);
    border-radius: 8px;
  }

  .runs.open {
    border-bottom-color: var(--line);
    border-radius: 8px 8px 0 0;
  }

  .runs .button {
    height: 26px;
  }

  .none {
    padding-right: var(--s2);
  }

  .sheet {
    padding: 6px 0;
    border-top: 0;
    border-radius: 0 0 8px 8px;
  }

  .rest {
    gap: var(--s4);
    padding: var(--s4) 0;
  }

  section {
    padding-top: var(--s3);
    border-top: 1px solid var(--line);
  }

  section h3 {
    margin-bottom: var(--s2);
    color: var(--muted);
    font-size: 12px;
    font-weight: 500;
  }

  .outcome {
    white-space: pre-wrap;
  }

  .more {
    position: absolute;
    right: var(--s4);
    bottom: var(--s2);
    border: 1px solid color-mix(in srgb, currentColor 30%, transparent);
    border-radius: 12px;
    box-shadow: var(--shadow-small);
    line-height: 22px;
  }

  .more.plain {
    background: var(--raised);
  }

  .foot {
    flex: none;
    padding-block: var(--s3);
    border-top: 1px solid var(--line);
  }
</style>
