<!-- @component Picks a span of days. `from` is its first instant and `to` the first after it. -->
<script lang="ts">
  import { date, dayStart } from "../format";
  import Dialog from "./Dialog.svelte";
  import Field from "./Field.svelte";
  import Select from "./Select.svelte";

  let { span = $bindable() }: { span: { from?: string; to?: string } } = $props();
  let choice = $state("any");
  let picking = $state(false);
  let [first, last] = $state(["", ""]);

  const picked = $derived(
    [first && `From ${date(dayStart(0, first))}`, last && `to ${date(dayStart(0, last))}`].join(" "),
  );

  function choose(next: string) {
    if (next === "pick") return void (picking = true);
    choice = next;
    span = next === "any" ? {} : { from: dayStart(1 - Number(next)) };
  }

  async function pick() {
    if (first && last && first > last) throw new Error("The last day comes before the first.");
    span = { from: first ? dayStart(0, first) : undefined, to: last ? dayStart(1, last) : undefined };
    [choice, picking] = ["picked", false];
  }
</script>

<Select
  label="Dates"
  bind:value={() => (picking ? "pick" : choice), choose}
  options={[
    ["any", "Any time"],
    ["1", "Today"],
    ["7", "Last 7 days"],
    ["30", "Last 30 days"],
    ["90", "Last 90 days"],
    ...(choice === "picked" ? [["picked", picked] as const] : []),
    ["pick", "Pick days…"],
  ]}
/>

{#if picking}
  <Dialog title="Pick days" action="Apply" disabled={!first && !last} onsubmit={pick} onclose={() => (picking = false)}>
    <div class="row">
      <Field label="First day" grow type="date" bind:value={first} />
      <Field label="Last day" grow type="date" bind:value={last} />
    </div>
  </Dialog>
{/if}
