<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import X from "@lucide/svelte/icons/x";

  import { dismissToast, toasts } from "../work.svelte";
</script>

<div class="toasts stack" role="status">
  {#each toasts as { id, text, mood } (id)}
    <div class="toast row">
      {#if mood !== "done"}<CircleAlert class={["inked", mood === "failed" ? "bad" : "unsure"]} />{:else}<CircleCheck
          class="good inked"
        />{/if}
      <span class="grow selectable">{text}</span>
      <button class="button icon" aria-label="Dismiss" onclick={() => dismissToast(id)}><X /></button>
    </div>
  {/each}
</div>

<style>
  .toasts {
    position: fixed;
    z-index: 15;
    bottom: 72px;
    left: 50%;
    width: max-content;
    max-width: min(480px, 100vw - 24px);
    translate: -50%;
  }

  .toast {
    padding: var(--s1) var(--s1) var(--s1) var(--s3);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-large);
    background: var(--raised);
    box-shadow: var(--shadow-large);
    overflow-wrap: anywhere;
  }
</style>
