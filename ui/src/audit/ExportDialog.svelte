<script lang="ts">
  import Dates from "../parts/Dates.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Select from "../parts/Select.svelte";
  import { exportTo } from "../queue/exporting";

  let { organization, onclose }: { organization: string; onclose: () => void } = $props();

  const FORMS = [
    {
      kind: "report",
      format: "csv",
      name: "Report, as CSV",
      about: "A row for each request: who asked, who decided, why, and the outcome.",
    },
    {
      kind: "ledger",
      format: "jsonl",
      name: "Ledger, as JSON Lines",
      about: "Every entry with its hash. “sayso audit verify” checks it without a server.",
    },
    { kind: "ledger", format: "csv", name: "Ledger, as CSV", about: "Every entry, for a spreadsheet." },
  ] as const;

  let form = $state.raw<(typeof FORMS)[number]>(FORMS[0]);
  let span = $state.raw({});
</script>

<Dialog
  title="Export the record"
  action="Export"
  onsubmit={() => exportTo({ kind: form.kind, organization, filter: { format: form.format, ...span } }).then(onclose)}
  {onclose}
>
  <div class="field">
    <span>What</span><Select
      label="What"
      options={FORMS.map((form) => [form, form.name] as const)}
      bind:value={form}
    /><small>{form.about}</small>
  </div>
  <div class="field"><span>Dates</span><Dates bind:span /></div>
</Dialog>
