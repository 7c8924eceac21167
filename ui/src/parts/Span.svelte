<!-- @component Picks a length of time from the usual ones. A value that was set elsewhere stays on offer. -->
<script lang="ts" generics="T extends string | null">
  import { count } from "../format";
  import Select from "./Select.svelte";

  interface Props {
    value: T;
    label: string;
    usual: string[];
    /** The label of null, where that is a choice. */
    none?: string;
  }

  let { value = $bindable(), label, usual, none }: Props = $props();

  const UNITS: Record<string, string> = { s: "second", m: "minute", h: "hour", d: "day" };
  const inWords = (span: string) => {
    const unit = UNITS[span.replace(/^\d+/, "")];
    return unit ? count(parseInt(span), unit) : span;
  };
  const spans = $derived(value === null || usual.includes(value) ? usual : [value, ...usual]);
</script>

<Select
  {label}
  bind:value
  options={[...(none ? [[null as T, none] as const] : []), ...spans.map((span) => [span as T, inWords(span)] as const)]}
/>
