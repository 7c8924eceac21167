<script lang="ts" generics="T">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";

  interface Props {
    value: T;
    options: readonly (readonly [value: T, label: string])[];
    label: string;
    disabled?: boolean;
  }

  let { value = $bindable(), options, label, disabled }: Props = $props();
</script>

<span class="select">
  <select class="input truncate" aria-label={label} {disabled} bind:value>
    {#each options as [option, text], index (index)}
      <option value={option}>{text}</option>
    {/each}
  </select>
  <ChevronDown />
</span>

<style>
  .select {
    position: relative;
    display: inline-flex;
    min-width: 0;
    max-width: 100%;
  }

  select {
    width: 100%;
    padding-right: 26px;
    background-color: var(--raised);
  }

  .select :global(svg) {
    position: absolute;
    top: 7px;
    right: 6px;
    color: var(--muted);
    pointer-events: none;
  }
</style>
