<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Copy from "@lucide/svelte/icons/copy";

  import { attempt } from "../work.svelte";

  let { text, label }: { text: string; label: string } = $props();
  let copied = $state(false);

  async function copy() {
    await navigator.clipboard.writeText(text);
    copied = true;
    setTimeout(() => (copied = false), 2000);
  }
</script>

<div class="copyable row" role="group" aria-label={label}>
  <code class="grow">{text}</code>
  <button
    type="button"
    class="button icon"
    aria-label={copied ? "Copied" : "Copy"}
    title="Copy"
    onclick={() => attempt(copy())}
  >
    {#if copied}<Check />{:else}<Copy />{/if}
  </button>
</div>

<style>
  .copyable {
    padding: var(--s1) var(--s1) var(--s1) var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
    text-align: start;
    white-space: pre-wrap;
    word-break: break-all;
  }

  code {
    padding-block: var(--s1);
  }
</style>
