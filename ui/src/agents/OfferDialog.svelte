<!-- @component Approves a request, and as a change of its own adds the narrowest rule for its like. -->
<script lang="ts">
  import { untrack } from "svelte";

  import { Guard } from "../card/guard.svelte";
  import type { Offering } from "../card/offer.svelte";
  import { capital } from "../format";
  import type { Offer } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Sentence from "../parts/Sentence.svelte";
  import { Server } from "../server.svelte";
  import { savePolicy } from "./saving";
  import Suggested from "./Suggested.svelte";

  let { offering, onclose }: { offering: Offering; onclose: () => void } = $props();
  const { target, agent, approve } = untrack(() => offering);
  const server = new Server(target.organization);
  const offer = server.get<Offer>(() => `requests/${target.request}/suggestion`);
  const suggestion = $derived(offer.value?.suggestion);
  const guard = new Guard(() => (suggestion ? `${suggestion.title} ${suggestion.policy_version}` : null));
  let approved = false;

  async function adopt() {
    if (!suggestion) return;
    const { policy, policy_version } = suggestion;
    if (!approved) await approve();
    approved = true;
    await savePolicy(server, `agents/${agent}/policy`, policy, policy_version);
    onclose();
  }
</script>

<Dialog
  title="Approve and add a rule"
  about="From now on, calls that match it run without asking."
  action="Approve and add"
  disabled={!guard.armed}
  onsubmit={adopt}
  {onclose}
>
  <Loaded query={offer}>
    {#snippet children({ suggestion, why_not })}
      {#if suggestion}<Suggested {suggestion} />{:else}<p class="callout">
          <span><Sentence text={capital(why_not ?? "")} /></span>
        </p>{/if}
    {/snippet}
  </Loaded>
</Dialog>
