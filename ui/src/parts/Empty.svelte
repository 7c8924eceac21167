<script lang="ts">
  import type { Component, Snippet } from "svelte";

  let {
    icon: Icon,
    title,
    about,
    children,
  }: { icon: Component; title: string; about?: string; children?: Snippet } = $props();
</script>

<div class="empty">
  <span class="picture"><Icon /></span>
  <h2>{title}</h2>
  {#if about}<p class="muted">{about}</p>{/if}
  {#if children}<div class="more stack">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: flex;
    flex: 1;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: var(--s1);
    padding: var(--s6) var(--s5);
    text-align: center;
  }

  .picture {
    display: grid;
    place-items: center;
    width: 44px;
    height: 44px;
    margin-bottom: var(--s2);
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--sunken);
    color: var(--muted);
  }

  .picture :global(svg.lucide) {
    width: 20px;
    height: 20px;
    stroke-width: 1.6;
  }

  h2 {
    font-size: 14px;
  }

  p {
    max-width: 360px;
    overflow-wrap: anywhere;
  }

  .more {
    align-items: center;
    margin-top: var(--s3);
  }
</style>
