<!-- @component Text from an agent. It is isolated, so that its direction cannot reorder ours. -->
<script lang="ts">
  import type { Text } from "../generated";

  let { text, command = false }: { text: Text; command?: boolean } = $props();

  // Left alone, two right-to-left arguments or folders would swap places on screen.
  const words = (line: string) => line.match(/"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'/]+|\s+|./g) ?? [];
</script>

<bdi dir={command ? "ltr" : "auto"}>
  {#each text as span, index (index)}
    {#if typeof span !== "string"}
      <span class={["mark", span.warns ? "unsure" : "neutral"]} dir="ltr">{span.mark}</span>
    {:else if command}
      {#each words(span) as word, index (index)}<bdi dir="ltr" class={{ whole: word.length < 24 && /\S/.test(word) }}>
          {word}
        </bdi>{/each}
    {:else}
      {span}
    {/if}
  {/each}
</bdi>

<style>
  /* Or a line could end at the dash of an option. */
  .whole {
    white-space: pre;
  }

  .mark {
    margin: 0 1px;
    padding: 0 3px;
    border: 1px solid color-mix(in srgb, var(--ink) 45%, transparent);
    border-radius: 4px;
    background: var(--wash);
    color: var(--ink);
    font: 500 10.5px var(--mono);
    white-space: nowrap;
  }
</style>
