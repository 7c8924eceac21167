<script lang="ts">
  import Clock from "@lucide/svelte/icons/clock";
  import Hand from "@lucide/svelte/icons/hand";
  import Timer from "@lucide/svelte/icons/timer";

  import { countdown } from "../format";
  import type { Deadline } from "../generated";
  import { now } from "../inbox.svelte";
  import Marked from "../parts/Marked.svelte";

  let { deadline, organization }: { deadline: Deadline; organization: string } = $props();
</script>

<span class={["deadline row inked", deadline.proceeds ? "unsure" : "neutral"]}>
  {#if deadline.proceeds}<Timer />{:else if deadline.at}<Clock />{:else}<Hand />{/if}
  <span class="truncate"><Marked text={deadline.words} /></span>
  {#if deadline.at}<span class="numeric">{countdown(deadline.at, now(organization))}</span>{/if}
</span>

<style>
  .deadline {
    gap: 0.3em;
    min-width: 0;
    white-space: nowrap;
  }

  .deadline :global(svg.lucide) {
    width: 1.08em;
    height: 1.08em;
    margin-right: 2px;
  }
</style>
