<!-- @component Fetches the card of the selected request, and keeps it current. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  import type { Target } from "../generated";
  import { app, ask, keyOf } from "../inbox.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import { Query } from "../work.svelte";
  import Card from "./Card.svelte";
  import { offered } from "./offer.svelte";

  interface Props {
    target: Target;
    /** The key of the request whose reason field is open. */
    rejecting: string;
    onnext?: () => void;
    corner?: Snippet;
  }

  let { target, rejecting = $bindable(), onnext, corner }: Props = $props();

  const query = new Query(() => {
    void app.revision;
    return ask({ command: "card", target });
  });
</script>

<Loaded {query}>
  {#snippet children(opened)}
    {const key = $derived(keyOf(opened.target))}
    {#key key}
      <Card
        {opened}
        current={key === keyOf(target)}
        bind:rejecting={() => rejecting === key, (open) => (rejecting = open ? key : "")}
        {onnext}
        {corner}
      />
    {/key}
  {/snippet}
</Loaded>

{#if offered.request}
  {const offering = $derived(offered.request)}
  {#await import("../agents/OfferDialog.svelte") then { default: OfferDialog }}
    <OfferDialog {offering} onclose={() => (offered.request = undefined)} />
  {/await}
{/if}
