<!-- @component A chart of stacked columns. A screen reader gets the same figures as a table. -->
<script lang="ts">
  import { number } from "../format";

  interface Props {
    title: string;
    series: { name: string; colour: string }[];
    /** Each has a value for each series. */
    columns: { label: string; values: number[] }[];
  }

  let { title, series, columns }: Props = $props();
  let pointed = $state<number>();

  const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
  /** The top of the scale: a round number whose half is whole. */
  const top = $derived.by(() => {
    const most = Math.max(2, ...columns.map(({ values }) => sum(values)));
    const unit = 10 ** Math.floor(Math.log10(most / 2));
    return 2 * Math.ceil(most / 2 / unit) * unit;
  });
  const every = $derived(Math.ceil(columns.length / 7));
  const read = $derived(pointed === undefined ? undefined : columns[pointed]);
</script>

<div class="stack" aria-hidden="true">
  <div class="chart">
    <div class="scale muted numeric"><span>{number(top)}</span><span>{number(top / 2)}</span><span>0</span></div>
    <!-- svelte-ignore a11y_no_static_element_interactions -->
    <div class="plot" onpointerleave={() => (pointed = undefined)}>
      {#each columns as { label, values }, index (index)}
        <div class="column" onpointerenter={() => (pointed = index)}>
          <div class="bar" style:height="{(100 * sum(values)) / top}%">
            {#each values as value, index (index)}<span style:flex-grow={value} style:background={series[index]?.colour}
              ></span>{/each}
          </div>
          {#if (columns.length - 1 - index) % every === Math.floor(every / 2)}<span class="label muted">
              {label}
            </span>{/if}
        </div>
      {/each}
    </div>
  </div>
  <div class="row wrap legend small">
    {#each series as { name, colour }, index (name)}
      <span class="row key">
        <i style:background={colour}></i><span class="muted">{name}</span>
        <span class="numeric">{number(sum((read ? [read] : columns).map(({ values }) => values[index] ?? 0)))}</span>
      </span>
    {/each}
    <strong>{read?.label}</strong>
  </div>
</div>
<div class="unseen">
  <table>
    <caption>{title}</caption>
    <thead>
      <tr>
        <th>When</th>{#each series as { name } (name)}<th>{name}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each columns as { label, values }, index (index)}
        <tr>
          <th scope="row">{label}</th>{#each values as value, index (index)}<td>{value}</td>{/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .chart {
    display: flex;
    gap: var(--s2);
    height: 160px;
    padding: var(--s2) 0 22px;
    font-size: 11px;
  }

  .scale {
    display: flex;
    flex-direction: column;
    justify-content: space-between;
    line-height: 0;
    text-align: end;
  }

  .plot {
    display: flex;
    flex: 1;
    min-width: 0;
    border-bottom: 1px solid var(--line-strong);
    background: linear-gradient(var(--line) 1px, transparent 0) 0 0 / 100% 50%;
  }

  .column {
    position: relative;
    display: flex;
    flex: 1;
    align-items: flex-end;
    justify-content: center;
    min-width: 0;
  }

  .column:hover {
    background: var(--hover);
  }

  .bar {
    display: flex;
    flex-direction: column-reverse;
    width: min(70%, 48px);
    overflow: hidden;
    border-radius: 3px 3px 0 0;
  }

  .label {
    position: absolute;
    top: calc(100% + 6px);
    white-space: nowrap;
  }

  .legend {
    gap: 0 var(--s4);
  }

  .key {
    gap: 6px;
  }

  i {
    width: 8px;
    height: 8px;
    border-radius: 2px;
  }
</style>
