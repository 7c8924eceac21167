<script lang="ts" generics="T extends string">
  let { tab = $bindable(), tabs }: { tab: T; tabs: readonly T[] } = $props();
</script>

<nav class="row" aria-label="Sections">
  {#each tabs as name (name)}
    <button class="button quiet" aria-pressed={name === tab} onclick={() => (tab = name)}>{name}</button>
  {/each}
</nav>

<style>
  nav {
    gap: 2px;
    margin-left: calc(-1 * var(--s2));
  }
</style>
