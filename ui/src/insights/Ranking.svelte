<script lang="ts">
  import { number } from "../format";
  import Untrusted from "../parts/Untrusted.svelte";

  let { rows, none }: { rows: { name: string; about: string; value: number }[]; none: string } = $props();
  const most = $derived(Math.max(1, ...rows.map(({ value }) => value)));
</script>

<ol>
  {#each rows as { name, about, value }, index (index)}
    <li class="row">
      <span class="track grow row" style:--share="{(100 * value) / most}%">
        <span class="truncate name"><Untrusted text={name} /></span>
        <span class="truncate muted small"><Untrusted text={about} /></span>
      </span>
      <span class="numeric value">{number(value)}</span>
    </li>
  {:else}
    <li class="muted">{none}</li>
  {/each}
</ol>

<style>
  li + li {
    margin-top: var(--s1);
  }

  .track {
    position: relative;
    height: 26px;
    padding: 0 var(--s2);
    isolation: isolate;
  }

  .track::before {
    content: "";
    position: absolute;
    z-index: -1;
    inset: 0 auto 0 0;
    width: var(--share);
    border-radius: 4px;
    background: var(--accent-wash);
  }

  .name {
    flex: none;
    max-width: 65%;
  }

  .value {
    min-width: 36px;
    text-align: end;
  }
</style>
