<!-- @component A string straight from the server, which may hold an agent's text. Core marks it. -->
<script lang="ts">
  import { ask } from "../inbox.svelte";
  import Marked from "./Marked.svelte";

  let { text }: { text: string } = $props();
</script>

{#if /^[ -~]*$/.test(text)}
  {text}
{:else}
  {#await ask({ command: "mark", text }) then marked}<Marked text={marked} />{/await}
{/if}
