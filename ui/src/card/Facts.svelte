<script lang="ts">
  import { ago, capital, label, moment, plain } from "../format";
  import type { Card } from "../generated";
  import { now } from "../inbox.svelte";
  import Marked from "../parts/Marked.svelte";
  import Sentence from "../parts/Sentence.svelte";
  import Impact from "./Impact.svelte";
  import WebLink from "./WebLink.svelte";

  let { card, organization }: { card: Card; organization: string } = $props();
  const where = $derived(card.folder ?? card.project);
  const because = $derived(["denied", "allowed"].includes(card.status) ? "Because" : "Held because");
</script>

<dl class="selectable">
  {#if card.because.length && !(card.question && card.because.length === 1)}
    <dt>{because}</dt>
    <dd>
      {#each card.because as reason, index (index)}
        <div class={{ "muted small further": index > 0 }}><Sentence text={capital(plain(reason))} /></div>
      {/each}
    </dd>
  {/if}
  {#if card.impact !== null}
    <dt>Impact</dt>
    <dd><Impact impact={card.impact} bands={card.bands} /></dd>
  {/if}
  {#if card.categories.length}
    <dt>Categories</dt>
    <dd>{card.categories.map((category) => label(plain(category))).join(", ")}</dd>
  {/if}
  {#if where || card.host}
    <dt>Where</dt>
    <dd class="row wrap where">
      {#if where}<code><Marked text={where} command /></code>{/if}

      {#if card.host}<span class="muted">on <Marked text={card.host} /></span>{/if}
    </dd>
  {/if}
  {#if card.project && where && !plain(where).startsWith(plain(card.project))}
    <dt>Project</dt>
    <dd><code><Marked text={card.project} command /></code></dd>
  {/if}
  <dt>Asked</dt>
  <dd>
    <time datetime={card.created_at} title={moment(card.created_at)}>
      {capital(ago(card.created_at, now(organization)))}
    </time>
    {#if card.requested_by}by <Marked text={card.requested_by} />{/if}
  </dd>
  {#if card.source}
    {const { kind, id, link, excerpt } = $derived(card.source)}
    <dt>From</dt>
    <dd>
      {label(kind)}
      {#if id && !link}<span class="muted"><Marked text={id} /></span>{/if}
      {#if link}<WebLink {link} />{/if}
      {#if excerpt}<blockquote class="muted writing"><Marked text={excerpt} /></blockquote>{/if}
    </dd>
  {/if}
  {#if card.precedent}
    <dt>Precedent</dt>
    <dd><Marked text={card.precedent} /></dd>
  {/if}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: minmax(84px, max-content) minmax(0, 1fr);
    gap: 6px var(--s3);
  }

  dt {
    color: var(--muted);
  }

  .further {
    margin-top: 2px;
  }

  .where {
    row-gap: 0;
  }

  blockquote {
    margin-top: var(--s1);
    padding-inline-start: var(--s2);
    border-inline-start: 2px solid var(--line-strong);
    white-space: pre-wrap;
  }
</style>
