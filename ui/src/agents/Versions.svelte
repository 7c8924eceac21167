<script lang="ts">
  import { moment } from "../format";
  import type { Policy, PolicyVersions } from "../generated";
  import Loaded from "../parts/Loaded.svelte";
  import Portion from "../parts/Portion.svelte";
  import type { Server } from "../server.svelte";
  import Differences from "./Differences.svelte";
  import SaveDialog from "./SaveDialog.svelte";
  import { savePolicy } from "./saving";

  let { server, path, saved, current }: { server: Server; path: string; saved: Policy; current: number } = $props();
  /** The versions on screen are those before this one, or else the newest. */
  let until = $state<number>();
  // svelte-ignore state_referenced_locally
  const query = server.get<PolicyVersions>(() => `${path}/versions${until ? `?before=${until}` : ""}`);
  let restoring = $state.raw<Policy>();

  async function restore(policy: Policy) {
    await savePolicy(server, path, policy, current);
    restoring = undefined;
  }
</script>

<Loaded {query}>
  {#snippet children({ versions })}
    <Portion of={versions}>
      {#snippet children(shown)}
        <ol class="panel lines">
          {#each shown as { version, at, by, policy }, index (version)}
            {const before = $derived(versions[index + 1]?.policy)}
            <li>
              <div class="row head">
                <strong>Version {version}</strong>
                <span class="muted grow truncate">{by}, {moment(at)}</span>
                {#if version === current}<span class="badge waiting">In force</span>{:else}<button
                    class="button"
                    onclick={() => (restoring = policy)}
                  >
                    Restore…
                  </button>{/if}
              </div>
              {#if before}<Differences {before} after={policy} />{/if}
            </li>
          {:else}
            <li class="muted">No version has been saved yet.</li>
          {/each}
        </ol>{/snippet}
    </Portion>
    {const oldest = $derived(versions.at(-1)?.version ?? 1)}
    {#if oldest > 1 || until}
      <div class="row">
        <button class="button" disabled={!until} onclick={() => (until = undefined)}>Newest</button>
        <!-- The oldest comes again, this time with the version that it changed. -->
        <button class="button" disabled={oldest === 1} onclick={() => (until = oldest + Number(versions.length > 1))}>
          Older
        </button>
      </div>
    {/if}
  {/snippet}
</Loaded>

{#if restoring}
  {const after = $derived(restoring)}
  <SaveDialog
    {server}
    {path}
    before={saved}
    {after}
    onsave={() => restore(after)}
    onclose={() => (restoring = undefined)}
  />
{/if}

<style>
  .head {
    min-height: 28px;
  }
</style>
