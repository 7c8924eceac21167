<script lang="ts">
  let { impact, bands }: { impact: number; bands: [number, number] } = $props();
  const [askAt, blockAt] = $derived(bands);
  const mood = $derived(impact >= blockAt ? "bad" : impact >= askAt ? "unsure" : "neutral");
</script>

<div class={["row", mood]}>
  <div
    class="bar"
    role="meter"
    aria-label="Impact"
    aria-valuenow={impact}
    aria-valuemin="0"
    aria-valuemax="100"
    title="Asks from {askAt}, blocks from {blockAt}"
  >
    <span class="fill" style:width="{impact}%"></span>
    <span class="edge" style:left="{askAt}%"></span>
    <span class="edge" style:left="{blockAt}%"></span>
  </div>
  <span class="figure">
    <strong class="inked numeric">{impact}</strong><span class="muted">, its own estimate</span>
  </span>
</div>

<style>
  .bar {
    position: relative;
    flex: 0 1 160px;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }

  .bar > span {
    position: absolute;
    height: 100%;
  }

  .figure {
    flex: none;
  }

  .fill {
    background: var(--muted);
  }

  .unsure .fill {
    background: var(--amber);
  }

  .bad .fill {
    background: var(--red);
  }

  .edge {
    width: 2px;
    background: var(--surface);
  }
</style>
