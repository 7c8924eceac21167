<!-- @component Draws a query's value, or else that it is loading or why it failed. -->
<script lang="ts" generics="T">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import CloudOff from "@lucide/svelte/icons/cloud-off";
  import LoaderCircle from "@lucide/svelte/icons/loader-circle";
  import type { Snippet } from "svelte";

  import type { Query } from "../work.svelte";
  import Empty from "./Empty.svelte";

  let { query, children }: { query: Query<T>; children: Snippet<[T]> } = $props();
</script>

{#if query.value !== undefined}
  {@render children(query.value)}
{:else if query.failure}
  {const offline = $derived(query.failure.code === "unreachable")}
  <Empty
    icon={offline ? CloudOff : CircleAlert}
    title={offline ? "This needs the server" : "This could not be loaded"}
    about={query.failure.message}
  >
    <button type="button" class="button" onclick={query.reload}>Try again</button>
  </Empty>
{:else}
  <p class="loading row muted" role="status"><LoaderCircle class="spin" />Loading…</p>
{/if}

<style>
  .loading {
    flex: 1;
    justify-content: center;
    padding: var(--s6);
    /* Most loads end before this shows. */
    animation: appear 150ms 250ms backwards;
  }
</style>
