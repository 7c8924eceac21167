<script lang="ts" generics="T extends string">
  import { RadioGroup } from "bits-ui";

  interface Props {
    value: T;
    /** A mood colours the option while it is chosen. */
    options: readonly (readonly [value: T, label: string, mood?: string])[];
    label: string;
  }

  let { value = $bindable(), options, label }: Props = $props();
</script>

<RadioGroup.Root
  class="segments"
  orientation="horizontal"
  aria-label={label}
  bind:value={() => value, (next) => (value = next as T)}
>
  {#each options as [option, text, mood] (option)}
    <RadioGroup.Item value={option} class={mood}>{text}</RadioGroup.Item>
  {/each}
</RadioGroup.Root>

<style>
  :global {
    .segments {
      display: inline-flex;
      flex: none;
      padding: 2px;
      border-radius: 7px;
      background: var(--hover);
    }

    .segments > button {
      padding: 0 9px;
      border-radius: 5px;
      color: var(--muted);
      font-size: 12px;
      font-weight: 500;
      line-height: 24px;
      white-space: nowrap;
    }

    .segments > [aria-checked="true"] {
      background: var(--wash, var(--raised));
      box-shadow: 0 0 0 1px color-mix(in srgb, var(--ink, var(--muted)) 25%, transparent);
      color: var(--ink, var(--text));
    }
  }
</style>
