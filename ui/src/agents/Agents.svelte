<script lang="ts">
  import Bot from "@lucide/svelte/icons/bot";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Layers from "@lucide/svelte/icons/layers";
  import Plus from "@lucide/svelte/icons/plus";

  import { count, initial } from "../format";
  import type { Agents, CreatedAgent, NewAgent } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Empty from "../parts/Empty.svelte";
  import Field from "../parts/Field.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Once, { type Secret } from "../parts/Once.svelte";
  import Page from "../parts/Page.svelte";
  import Untrusted from "../parts/Untrusted.svelte";
  import type { Server } from "../server.svelte";
  import AgentPage from "./AgentPage.svelte";
  import { keySecret } from "./keys";

  let { server }: { server: Server } = $props();
  // svelte-ignore state_referenced_locally
  const query = server.get<Agents>(() => "agents");
  /** An agent's id, or "baseline". */
  let open = $state("");
  let adding = $state<NewAgent>();
  let secret = $state<Secret>();
  const agent = $derived(query.value?.agents.find(({ id }) => id === open));

  async function add() {
    const { id, token } = await server.change<CreatedAgent>("POST", "agents", adding);
    [adding, open, secret] = [undefined, id, keySecret(server, token)];
  }
</script>

{#if agent || open === "baseline"}
  {#key open}<AgentPage {server} {agent} onback={() => (open = "")} />{/key}
{:else}
  <Page title="Agents">
    {#snippet actions()}
      {#if server.may("organization.manage")}<button class="button" onclick={() => (open = "baseline")}>
          <Layers />Baseline
        </button>{/if}
      <button class="button primary" onclick={() => (adding = { name: "" })}><Plus />New agent</button>
    {/snippet}
    <Loaded {query}>
      {#snippet children({ agents })}
        {#if agents.length === 0}
          <Empty
            icon={Bot}
            title="No agents yet"
            about="Each agent has keys and a policy of its own, so a tool can run freely for one and wait for another."
          />
        {:else}
          <div class="panel lines">
            {#each agents as { id, name, paused, policy_version, route, keys } (id)}
              <button class="row agent" onclick={() => (open = id)}>
                <span class="avatar" aria-hidden="true">{initial(name)}</span>
                <strong class="truncate"><Untrusted text={name} /></strong>
                {#if policy_version === 0}<span class="badge unsure">Awaits approval</span>{:else if paused}<span
                    class="badge unsure"
                  >
                    Paused
                  </span>{/if}
                {#if route.group}<span class="badge">{route.group}</span>{/if}
                <span class="muted small facts">Policy version {policy_version} · {count(keys.length, "key")}</span>
                <ChevronRight class="muted" />
              </button>
            {/each}
          </div>
        {/if}
      {/snippet}
    </Loaded>
  </Page>
{/if}

{#if adding}
  <Dialog
    title="New agent"
    about="It starts with the default policy, which you can edit next."
    action="Create agent"
    disabled={!adding.name.trim()}
    onsubmit={add}
    onclose={() => (adding = undefined)}
  >
    <Field label="Name" placeholder="billing-agent" bind:value={adding.name} />
  </Dialog>
{/if}
<Once bind:secret />

<style>
  .panel {
    overflow: hidden;
  }

  .agent {
    gap: 10px;
    width: 100%;
    padding-block: var(--s3);
    outline-offset: -2px;
  }

  .agent:hover {
    background: var(--hover);
  }

  .facts {
    flex: 1 0 auto;
    text-align: end;
  }
</style>
