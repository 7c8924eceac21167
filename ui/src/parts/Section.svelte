<script lang="ts">
  import type { Snippet } from "svelte";

  let { title, about, actions, children }: { title: string; about?: string; actions?: Snippet; children: Snippet } =
    $props();
</script>

<section class="stack">
  <div class="row">
    <div class="grow">
      <h2>{title}</h2>
      {#if about}<p class="muted">{about}</p>{/if}
    </div>
    {@render actions?.()}
  </div>
  {@render children()}
</section>
