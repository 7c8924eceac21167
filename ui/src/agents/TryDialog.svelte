<!-- @component Shows the verdict that the policy being edited would give a call, and why. -->
<script lang="ts">
  import { capital, label } from "../format";
  import type { Agents, Policy, Verdict } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Field from "../parts/Field.svelte";
  import Select from "../parts/Select.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import Sentence from "../parts/Sentence.svelte";
  import type { Server } from "../server.svelte";
  import { Query } from "../work.svelte";

  interface Props {
    server: Server;
    /** With none, the policy is the baseline, and the user picks an agent. */
    agent?: string;
    policy: Policy;
    categories: string[];
    onclose: () => void;
  }

  let { server, agent, policy, categories, onclose }: Props = $props();
  let [tool, typed, category, project, touches] = $state(["", "", "", "", ""]);
  let impact = $state<number | null>(null);

  const agents = new Query(async () => (agent ? [] : (await server.call<Agents>("GET", "agents")).agents));
  let caller = $derived(agent ?? agents.value?.[0]?.id);

  const verdict = new Query(async () => {
    const folder = project.trim() || undefined;
    const context = { project: folder, cwd: folder, paths: touches.trim() ? [touches.trim()] : undefined };
    const request = JSON.stringify({ tool: tool.trim(), impact, categories: category ? [category] : [], context });
    // The arguments are spliced in as typed: a trip through JSON.parse would round their numbers.
    const body = `{"${agent ? "policy" : "baseline"}":${JSON.stringify(policy)},"request":${request.slice(0, -1)},"arguments":${typed.trim() || "{}"}}}`;
    return caller && tool.trim() ? server.call<Verdict>("POST", `agents/${caller}/policy/try`, body) : undefined;
  });

  function inWords({ status, on_timeout, timeout, approvals_needed }: Verdict): [mood: string, words: string] {
    if (status !== "pending") return status === "allowed" ? ["good", "Runs at once"] : ["bad", "Denied"];
    if (on_timeout === "proceed") return ["unsure", `Asks, and goes ahead by itself after ${timeout}`];
    const people = approvals_needed > 1 ? `${approvals_needed} people` : "a person";
    return ["unsure", `Waits for ${people}${timeout ? `, and expires after ${timeout}` : ", however long it takes"}`];
  }
</script>

<Dialog
  title="Try a call"
  about="Against the {agent ? 'policy' : 'baseline'} as you have edited it. Nothing is recorded."
  wide
  {onclose}
>
  <div class="row">
    {#if agents.value?.length}<div class="field">
        <span>Agent</span><Select
          label="Agent"
          options={agents.value.map(({ id, name }) => [id, name] as const)}
          bind:value={caller}
        />
      </div>{/if}
    <Field label="Tool" grow mono placeholder="issue_refund" bind:value={tool} />
    <label class="field">
      <span>Impact</span><input
        class="input short"
        type="number"
        min="0"
        max="100"
        placeholder="None"
        bind:value={impact}
      />
    </label>
    <div class="field">
      <span>Category</span><Select
        label="Category"
        options={[["", "None"], ...categories.map((name) => [name, label(name)] as const)]}
        bind:value={category}
      />
    </div>
  </div>
  <label class="field">
    <span>Arguments</span><textarea
      class="input mono"
      rows="2"
      placeholder={'{"amount": 10.50}'}
      spellcheck="false"
      bind:value={typed}></textarea>
  </label>
  <div class="row">
    <Field label="Project folder" grow mono bind:value={project} />
    <Field label="Path that it touches" grow mono bind:value={touches} />
  </div>
  <div class="verdict" role="status" aria-label="Verdict">
    {#if verdict.value}
      {const [mood, words] = $derived(inWords(verdict.value))}
      <div class={["callout", mood]}>
        <div>
          <strong>{words}</strong>
          {#each verdict.value.because as reason, index (index)}<p><Sentence text={capital(reason)} /></p>{/each}
        </div>
      </div>
    {:else if verdict.failure?.code === "malformed"}
      <p class="callout">The arguments are not complete JSON yet.</p>
    {:else if verdict.failure}
      <Trouble failure={verdict.failure} />
    {:else if !caller && agents.value}
      <p class="callout">A call needs an agent to make it. Create one first.</p>
    {:else}
      <p class="callout">Name a tool to see its verdict.</p>
    {/if}
  </div>
</Dialog>

<style>
  .verdict {
    min-height: 56px;
  }
</style>
