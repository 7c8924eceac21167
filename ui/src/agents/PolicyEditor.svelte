<!-- @component Edits an agent's policy, or with no agent the organization's baseline. -->
<script lang="ts">
  import FlaskConical from "@lucide/svelte/icons/flask-conical";
  import { untrack } from "svelte";

  import { count } from "../format";
  import type { Policy, Rule, Tools } from "../generated";
  import { ask } from "../inbox.svelte";
  import Section from "../parts/Section.svelte";
  import Setting from "../parts/Setting.svelte";
  import Span from "../parts/Span.svelte";
  import Switch from "../parts/Switch.svelte";
  import type { Server } from "../server.svelte";
  import { Query } from "../work.svelte";
  import Bands from "./Bands.svelte";
  import Categories from "./Categories.svelte";
  import { drafts } from "./policy";
  import SaveDialog from "./SaveDialog.svelte";
  import { savePolicy } from "./saving";
  import Suggestions from "./Suggestions.svelte";
  import ToolRules from "./ToolRules.svelte";
  import TryDialog from "./TryDialog.svelte";

  interface Props {
    server: Server;
    path: string;
    agent?: string;
    saved: Policy;
    /** 0 when nothing has been saved yet. */
    version: number;
    categories: string[];
  }

  let { server, path, agent, saved, version, categories }: Props = $props();
  const key = untrack(() => `${server.organization}/${path}`);
  const fresh = () => ({ policy: structuredClone(saved), base: saved, version });

  let draft = $state(drafts.get(key) ?? fresh());
  let dialog = $state<"try" | "save">();
  const used = new Query(async () => (agent ? (await server.call<Tools>("GET", `agents/${agent}/tools`)).tools : []));
  const changes = new Query(
    async () =>
      (await ask({ command: "differences", before: $state.snapshot(draft.base), after: $state.snapshot(draft.policy) }))
        .length,
  );
  const touched = $derived(JSON.stringify(draft.policy) !== JSON.stringify(draft.base));
  // Core knows which differences count: the order of rules, for one, does not.
  const edited = $derived(touched && changes.value !== 0);

  $effect(() => void (edited ? drafts.set(key, draft) : drafts.delete(key)));
  // A newer version replaces the one on screen, unless that would lose edits.
  $effect(() => {
    if (version !== draft.version) untrack(() => edited || discard());
  });

  const discard = () => (draft = fresh());

  async function save() {
    const policy = $state.snapshot(draft.policy);
    const inForce = await savePolicy(server, path, policy, version);
    dialog = undefined;
    if (inForce && version === draft.version) draft.base = policy;
    else discard();
  }

  const check = async (rule: Rule) =>
    agent && server.call("POST", `${path}/try`, { request: { tool: "any" }, policy: { ...saved, rules: [rule] } });
</script>

{#if agent && server.may("agents.manage")}<Suggestions {server} {agent} disabled={edited} />{/if}

<Section title="Impact" about="What a call’s own estimate of its impact, from 0 to 100, leads to.">
  {#snippet actions()}
    <button class="button" onclick={() => (dialog = "try")}><FlaskConical />Try a call</button>
  {/snippet}
  <div class="panel lines">
    <Bands bind:policy={draft.policy} />
    <Setting name="A call that asks goes ahead after">
      <Span
        label="Ask timeout"
        usual={["1m", "2m", "5m", "10m", "30m", "1h", "4h", "24h"]}
        bind:value={draft.policy.ask_timeout}
      />
    </Setting>
    <Setting name="A held call expires unrun after">
      <Span
        label="Hold timeout"
        usual={["10m", "1h", "4h", "8h", "24h", "3d", "7d"]}
        bind:value={draft.policy.hold_timeout}
      />
    </Setting>
  </div>
</Section>

<ToolRules bind:policy={draft.policy} used={used.value ?? []} {categories} {check} />

<Section title="Categories" about="An agent names its own. One is certain only for the tools that a rule puts in it.">
  <Categories bind:policy={draft.policy} {categories} />
</Section>

<div class="panel lines">
  <Setting name="Someone else must approve" about="The member who asked for a call cannot approve it.">
    <Switch
      label="Someone else must approve"
      on={draft.policy.bar_requester}
      onchange={(on) => (draft.policy.bar_requester = on)}
    />
  </Setting>
</div>

{#if edited}
  <div class="unsaved row" role="group" aria-label="Unsaved changes">
    <span class="grow">
      {changes.value ? count(changes.value, "unsaved change") : "Unsaved changes"}
      {#if version !== draft.version}<span class="unsure inked">
          · Someone has saved a newer version, which this would replace.
        </span>{/if}
    </span>
    <button class="button quiet" onclick={discard}>Discard</button>
    <button class="button primary" onclick={() => (dialog = "save")}>Review and save…</button>
  </div>
{/if}

{#if dialog === "try"}
  <TryDialog {server} {agent} policy={draft.policy} {categories} onclose={() => (dialog = undefined)} />
{:else if dialog === "save"}
  <SaveDialog {server} {path} before={saved} after={draft.policy} onsave={save} onclose={() => (dialog = undefined)} />
{/if}

<style>
  .unsaved {
    position: sticky;
    z-index: 2;
    bottom: var(--s3);
    padding: var(--s2) var(--s2) var(--s2) var(--s4);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-large);
    background: var(--raised);
    box-shadow: var(--shadow-large);
  }
</style>
