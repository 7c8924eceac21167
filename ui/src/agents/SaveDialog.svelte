<!-- @component The last look before a policy is saved: what changes, and its replay. -->
<script lang="ts">
  import type { Policy, Replay } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import type { Server } from "../server.svelte";
  import { Query } from "../work.svelte";
  import Differences from "./Differences.svelte";
  import ReplayReport from "./ReplayReport.svelte";

  interface Props {
    server: Server;
    path: string;
    before: Policy;
    after: Policy;
    onsave: () => Promise<unknown>;
    onclose: () => void;
  }

  let { server, path, before, after, onsave, onclose }: Props = $props();
  const mayReplay = $derived(server.may("approval.inspect"));
  const replay = new Query(async () => (mayReplay ? server.call<Replay>("POST", `${path}/replay`, after) : null));
</script>

<Dialog
  title="Save this policy?"
  wide
  action="Save policy"
  disabled={replay.value === undefined && !replay.failure}
  onsubmit={onsave}
  {onclose}
>
  <Differences {before} {after} />
  <Loaded query={replay}>
    {#snippet children(replay)}
      {#if replay}<ReplayReport {replay} />{:else}<p class="callout">
          A change that is not plainly stricter waits for an admin or a reviewer.
        </p>{/if}
    {/snippet}
  </Loaded>
</Dialog>
