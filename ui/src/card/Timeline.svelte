<script lang="ts">
  import { instant } from "../format";
  import type { EventKind, Step } from "../generated";
  import Marked from "../parts/Marked.svelte";

  let { steps }: { steps: Step[] } = $props();

  /** Words that end in "by" are followed by who did it. */
  const WORDS: Record<EventKind, [words: string, mood?: string]> = {
    submitted: ["Submitted by"],
    endorsed: ["Approved, with more to come, by", "good"],
    approved: ["Approved by", "good"],
    rejected: ["Rejected by", "bad"],
    answered: ["Answered by", "good"],
    proceeded: ["Went ahead at its deadline", "unsure"],
    expired: ["Expired"],
    withdrawn: ["Withdrawn"],
    extended: ["Deadline moved, since nobody could have answered"],
    held: ["Will no longer go ahead by itself"],
    escalated: ["More reviewers notified"],
    reminded: ["Reviewers reminded"],
    claimed: ["Permission claimed by"],
    voided: ["Permission voided"],
    succeeded: ["Ran", "good"],
    failed: ["Failed", "bad"],
    erased: ["Arguments erased"],
  };
</script>

<ol class="selectable">
  {#each steps as { at, event, by, note }, index (index)}
    {const [words, mood] = $derived(WORDS[event])}
    <li class={mood}>
      <span class="grow">
        {words}
        {#if words.endsWith(" by")}<Marked text={by} />{/if}
        {#if note}<span class="note muted"><Marked text={note} /></span>{/if}
      </span>
      <time class="muted small numeric" datetime={at}>{instant(at)}</time>
    </li>
  {/each}
</ol>

<style>
  li {
    position: relative;
    display: flex;
    align-items: baseline;
    gap: var(--s3);
    padding: 0 0 var(--s2) 20px;
  }

  li::before,
  li:not(:last-child)::after {
    content: "";
    position: absolute;
  }

  li::before {
    top: 6px;
    left: 1px;
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--ink, var(--line-strong));
  }

  li::after {
    top: 17px;
    bottom: -2px;
    left: 4px;
    border-left: 1px solid var(--line);
  }

  .note {
    display: block;
  }
</style>
