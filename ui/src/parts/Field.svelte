<!-- @component A labelled line of text in a form. What it encloses is a hint beneath it. -->
<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  interface Props extends HTMLInputAttributes {
    label: string;
    mono?: boolean;
    grow?: boolean;
  }

  let { label, mono, grow, value = $bindable(), children, ...input }: Props = $props();
</script>

<label class={["field", { grow }]}>
  <span>{label}</span>
  <input class={["input", { mono }]} spellcheck="false" bind:value {...input} />
  {#if children}<small>{@render children()}</small>{/if}
</label>
