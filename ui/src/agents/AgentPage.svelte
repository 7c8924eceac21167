<!-- @component One agent, or with none the organization's baseline. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Layers from "@lucide/svelte/icons/layers";
  import Pause from "@lucide/svelte/icons/pause";

  import type { AgentDetail, Organization, Policy } from "../generated";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Page from "../parts/Page.svelte";
  import Switch from "../parts/Switch.svelte";
  import Tabs from "../parts/Tabs.svelte";
  import type { Server } from "../server.svelte";
  import { attempt, failureOf } from "../work.svelte";
  import Keys from "./Keys.svelte";
  import { MILDEST } from "./policy";
  import PolicyEditor from "./PolicyEditor.svelte";
  import Routing from "./Routing.svelte";
  import Versions from "./Versions.svelte";

  let { server, agent, onback }: { server: Server; agent?: AgentDetail; onback: () => void } = $props();
  const path = $derived(agent ? `agents/${agent.id}/policy` : "baseline");
  const tabs = $derived([
    "Policy",
    "Versions",
    ...(agent && server.may("agents.manage") ? ["Routing"] : []),
    ...(agent ? ["Keys"] : []),
  ]);
  let tab = $state("Policy");
  let doubt = $state<Doubt>();

  // svelte-ignore state_referenced_locally
  const query = server.query(async () => {
    const saved = server.exchange<Policy>("GET", path).catch((error) => {
      if (agent || failureOf(error).code !== "not_found") throw error;
      return { value: MILDEST, version: 0 };
    });
    const [{ value, version }, { categories }] = await Promise.all([
      saved,
      server.call<Organization>("GET", "organization"),
    ]);
    return { saved: value, version, categories };
  });

  const removeBaseline = () =>
    (doubt = {
      title: "Remove the baseline?",
      about: "Each agent’s own policy will then decide alone.",
      action: "Remove",
      run: () => server.change("DELETE", path).then(onback),
    });
</script>

<Page title={agent?.name ?? "Baseline"}>
  {#snippet before()}
    <button class="muted back" onclick={onback}>Agents</button><ChevronRight class="muted" />
  {/snippet}
  {#snippet actions()}
    {#if agent}
      <span class="muted" aria-hidden="true">Paused</span>
      <Switch
        label="Paused"
        on={agent.paused}
        onchange={(paused) => attempt(server.change("PATCH", `agents/${agent.id}`, { paused }))}
      />
    {:else if query.value?.version}
      <button class="button" onclick={removeBaseline}>Remove…</button>
    {/if}
  {/snippet}
  {#snippet bar()}<Tabs {tabs} bind:tab />{/snippet}

  {#if agent?.policy_version === 0}
    <p class="callout unsure">
      <Pause />This agent waits for an admin or a reviewer to approve it. Until then its requests are denied.
    </p>
  {:else if agent?.paused}
    <p class="callout unsure"><Pause />This agent is paused, so every request of its is denied.</p>
  {:else if !agent}
    <p class="callout">
      <Layers />The baseline applies together with each agent’s own policy, and the stricter verdict wins.
    </p>
  {/if}
  {#if agent && tab === "Keys"}
    <Keys {server} {agent} />
  {:else if agent && tab === "Routing"}
    <Routing {server} {agent} />
  {:else}
    <Loaded {query}>
      {#snippet children({ saved, version, categories })}
        {#if tab === "Policy"}
          <PolicyEditor {server} {path} agent={agent?.id} {saved} {version} {categories} />
        {:else}
          <Versions {server} {path} {saved} current={version} />
        {/if}
      {/snippet}
    </Loaded>
  {/if}
</Page>
<Confirm bind:doubt />

<style>
  .back {
    font-size: 14px;
    font-weight: 500;
  }

  .back:hover {
    color: var(--text);
  }
</style>
