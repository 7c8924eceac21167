<!-- @component A page of the main window. Unless it is `bare`, its content scrolls in one centred column. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    bare?: boolean;
    before?: Snippet;
    actions?: Snippet;
    /** A second line under the title, for tabs or filters. */
    bar?: Snippet;
    children: Snippet;
  }

  let { title, bare, before, actions, bar, children }: Props = $props();
</script>

<svelte:head><title>{title} · Sayso</title></svelte:head>

<header>
  <div class="row top">
    {@render before?.()}
    <h1 class="truncate grow"><bdi>{title}</bdi></h1>
    {@render actions?.()}
  </div>
  {#if bar}<div class="row bar">{@render bar()}</div>{/if}
</header>
{#if bare}
  {@render children()}
{:else}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="scroller" tabindex="0"><div class="column">{@render children()}</div></div>
{/if}

<style>
  header {
    padding: 0 var(--s3) 0 var(--s4);
    border-bottom: 1px solid var(--line);
  }

  .top {
    height: 46px;
  }

  h1 {
    min-width: 64px;
    font-size: 14px;
  }

  .bar {
    padding-bottom: var(--s2);
  }

  .scroller {
    position: relative;
    flex: 1;
    overflow-y: auto;
    /* Room for a bar of unsaved changes. */
    scroll-padding-bottom: 72px;
    outline-offset: -2px;
  }

  .column {
    display: flex;
    flex-direction: column;
    gap: var(--s5);
    max-width: 880px;
    min-height: 100%;
    margin: auto;
    padding: var(--s5);
  }
</style>
