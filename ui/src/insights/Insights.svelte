<script lang="ts">
  import ChartColumn from "@lucide/svelte/icons/chart-column";

  import { count, length, number } from "../format";
  import type { Counts, Insights, ToolCounts } from "../generated";
  import { ask } from "../inbox.svelte";
  import Empty from "../parts/Empty.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Page from "../parts/Page.svelte";
  import Select from "../parts/Select.svelte";
  import type { Server } from "../server.svelte";
  import { Query } from "../work.svelte";
  import Columns from "./Columns.svelte";
  import Ranking from "./Ranking.svelte";

  let { server }: { server: Server } = $props();
  let days = $state(30);
  let agent = $state("");

  // svelte-ignore state_referenced_locally
  const query = server.get<Insights>(
    () =>
      `insights?days=${days}&utc_offset=${-new Date().getTimezoneOffset()}${agent && `&agent=${encodeURIComponent(agent)}`}`,
  );
  const facets = new Query(() => ask({ command: "facets", organization: server.organization }));

  const unanswered = (counts: Counts) => counts.proceeded + counts.expired;
  const SERIES = [
    {
      name: "Approved or answered",
      colour: "var(--accent)",
      of: (counts: Counts) => counts.approved + counts.answered,
    },
    { name: "Rejected", colour: "var(--red)", of: (counts: Counts) => counts.rejected },
    { name: "Went ahead unseen", colour: "var(--amber)", of: (counts: Counts) => counts.proceeded },
    { name: "Expired", colour: "var(--muted)", of: (counts: Counts) => counts.expired },
    {
      name: "Waiting or withdrawn",
      colour: "var(--line-strong)",
      of: (counts: Counts) => counts.pending + counts.withdrawn,
    },
  ];

  const periodName = (start: string, period: string) =>
    new Date(start).toLocaleString(
      undefined,
      period === "1h" ? { hour: "numeric" } : { month: "short", day: "numeric" },
    );
  const ranked = (tools: ToolCounts[], of: (counts: Counts) => number) =>
    tools.map(({ tool, agent, counts }) => ({ name: tool ?? "Questions and others", about: agent, value: of(counts) }));
</script>

{#snippet figure(name: string, value: string, about: string)}
  <div class="panel padded">
    <dt class="muted">{name}</dt>
    <dd><strong class="numeric">{value}</strong><span class="muted small">{about}</span></dd>
  </div>
{/snippet}

<Page title="Insights">
  {#snippet actions()}
    <Select
      label="Agent"
      options={[["", "All agents"], ...(facets.value?.agents ?? []).map((name) => [name, name] as const)]}
      bind:value={agent}
    />
    <Select
      label="Period"
      options={[
        [1, "Today"],
        [7, "Last 7 days"],
        [30, "Last 30 days"],
        [90, "Last 90 days"],
        [365, "Last year"],
      ]}
      bind:value={days}
    />
  {/snippet}
  <Loaded {query}>
    {#snippet children({ totals, period, periods, time_to_decide: speed, noisiest, unanswered: ignored, haste })}
      {const all = $derived(totals.interruptions + totals.allowed + totals.denied)}
      {#if all === 0}
        <Empty
          icon={ChartColumn}
          title="No requests in this period"
          about="Once agents ask, this shows how often people are interrupted, how fast they answer and what nobody saw."
        />
      {:else}
        <div class="board">
          <dl>
            {@render figure("Interruptions", number(totals.interruptions), `of ${count(all, "call")}`)}
            {@render figure(
              "Time to decide",
              speed.median_ms === null ? "–" : length(speed.median_ms),
              speed.p90_ms === null ? "nothing decided yet" : `9 in 10 within ${length(speed.p90_ms)}`,
            )}
            {@render figure("Unanswered", number(unanswered(totals)), `${number(totals.proceeded)} went ahead`)}
            {@render figure("Hasty approvals", number(haste.hasty), `of ${number(haste.timed)} timed`)}
          </dl>
          <section class="panel padded stack whole">
            <h2>Requests that waited for a person</h2>
            <Columns
              title="Requests over time"
              series={SERIES}
              columns={periods.map(({ start, counts }) => ({
                label: periodName(start, period),
                values: SERIES.map(({ of }) => of(counts)),
              }))}
            />
          </section>
          <section class="panel padded stack">
            <h2>Noisiest tools</h2>
            <Ranking rows={ranked(noisiest, (counts) => counts.interruptions)} none="No tool has interrupted anyone." />
          </section>
          <section class="panel padded stack">
            <h2>Went ahead or expired unseen</h2>
            <Ranking rows={ranked(ignored, unanswered)} none="Nothing went unanswered." />
          </section>
          <section class="panel padded stack">
            <h2>Time to decide</h2>
            <Ranking
              rows={speed.decided
                ? speed.histogram.map(({ label, count }) => ({ name: label, about: "", value: count }))
                : []}
              none="Nothing has been decided yet."
            />
          </section>
          <section class="panel padded stack">
            <h2>Approved after less than {length(haste.under_ms)} on screen</h2>
            <Ranking
              rows={haste.members
                .filter(({ hasty }) => hasty)
                .map(({ email, hasty, timed }) => ({ name: email, about: `of ${number(timed)}`, value: hasty }))}
              none="Every timed approval took long enough to read."
            />
          </section>
        </div>
      {/if}
    {/snippet}
  </Loaded>
</Page>

<style>
  .board,
  dl {
    display: grid;
    gap: var(--s3);
  }

  .board {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }

  dl {
    grid-template-columns: repeat(4, minmax(0, 1fr));
  }

  dl,
  .whole {
    grid-column: 1 / -1;
  }

  dd strong {
    display: block;
    font-size: 24px;
    letter-spacing: -0.02em;
  }
</style>
