<!-- @component A row for each tool that the agent has used or that a rule names, with its conditional rules beneath. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Plus from "@lucide/svelte/icons/plus";
  import SlidersHorizontal from "@lucide/svelte/icons/sliders-horizontal";
  import X from "@lucide/svelte/icons/x";
  import { SvelteSet } from "svelte/reactivity";

  import { capital, count } from "../format";
  import type { Mode, Policy, Rule, UsedTool } from "../generated";
  import Portion, { PORTION } from "../parts/Portion.svelte";
  import Section from "../parts/Section.svelte";
  import Segments from "../parts/Segments.svelte";
  import Setting from "../parts/Setting.svelte";
  import Untrusted from "../parts/Untrusted.svelte";
  import { isConditional, MODE_MOODS, MODES, tidyRule } from "./policy";
  import RuleDialog from "./RuleDialog.svelte";
  import RuleLine from "./RuleLine.svelte";

  interface Props {
    policy: Policy;
    used: UsedTool[];
    categories: string[];
    /** Rejects when the server would refuse the rule. */
    check: (rule: Rule) => Promise<unknown>;
  }

  let { policy = $bindable(), used, categories, check }: Props = $props();
  let editing = $state.raw<Rule>();
  let search = $state("");
  const unfolded = new SvelteSet<string>();
  const FOLD_OVER = 4;

  const rulesOf = $derived.by(() => {
    const byTool = new Map<string, Rule[]>([...used, ...policy.rules].map(({ tool }) => [tool, []]));
    for (const rule of policy.rules) byTool.get(rule.tool)?.push(rule);
    return byTool;
  });
  const tools = $derived([...rulesOf.keys()].sort(new Intl.Collator().compare));
  const found = $derived(tools.filter((tool) => tool.toLowerCase().includes(search.trim().toLowerCase())));

  function replace(old: Rule | undefined, rule?: Rule) {
    const index = old ? policy.rules.indexOf(old) : -1;
    if (index >= 0) policy.rules.splice(index, 1, ...(rule ? [rule] : []));
    else if (rule) policy.rules.push(rule);
  }

  const setMode = (tool: string, old: Rule | undefined, mode: Mode | "none") =>
    replace(old, mode === "none" ? undefined : tidyRule({ ...old, tool, mode }));

  async function apply(rule: Rule) {
    await check(rule);
    replace(editing, rule);
    unfolded.add(rule.tool);
    // Among many tools, its row might not be drawn.
    if (tools.length > PORTION) search = rule.tool;
    editing = undefined;
  }
</script>

<Section title="Tools" about="Of the rules that match a call, the strictest wins.">
  {#snippet actions()}
    {#if tools.length > 8}<input
        class="input"
        aria-label="Find a tool"
        placeholder="Find a tool"
        spellcheck="false"
        bind:value={search}
      />{/if}
    <button class="button" onclick={() => (editing = { tool: "", mode: "hold" })}><Plus />Add a rule</button>
  {/snippet}
  <div class="panel lines">
    <Portion of={found}>
      {#snippet children(shown)}
        {#each shown as tool (tool)}
          {const rules = $derived(rulesOf.get(tool) ?? [])}
          {const main = $derived(rules.find((rule) => !isConditional(rule)))}
          {const others = $derived(rules.filter((rule) => rule !== main))}
          {const use = $derived(used.find((use) => use.tool === tool))}
          {const open = $derived(others.length <= FOLD_OVER || unfolded.has(tool))}
          <div role="group" aria-label={tool}>
            <div class="row">
              <div class="row wrap grow facts">
                <code class="tool"><Untrusted text={tool} /></code>
                {#if main}<RuleLine rule={main} />{/if}
                {#if use && use.approved + use.rejected > 0}<span class="muted small">
                    {use.approved} approved, {use.rejected} rejected
                  </span>{/if}
              </div>
              <Segments
                label="Every call of {tool}"
                options={[["none", "No rule"], ...MODES]}
                bind:value={() => main?.mode ?? "none", (mode) => setMode(tool, main, mode)}
              />
              <button
                class="button icon"
                aria-label="Edit the rule for {tool}"
                title="Conditions, category and approvals"
                onclick={() => (editing = main ?? { tool, mode: "run" })}
              >
                <SlidersHorizontal />
              </button>
            </div>
            {#if others.length > FOLD_OVER}
              <button
                class="row muted small fold"
                aria-expanded={open}
                onclick={() => unfolded.delete(tool) || unfolded.add(tool)}
              >
                {#if open}<ChevronDown />{:else}<ChevronRight />{/if}{count(others.length, "conditional rule")}
              </button>
            {/if}
            <Portion of={open ? others : []}>
              {#snippet children(shown)}{#each shown as rule (rule)}
                  <div class="row conditional">
                    <span class={["badge", MODE_MOODS[rule.mode]]}>{capital(rule.mode)}</span>
                    <div class="row wrap grow facts"><RuleLine {rule} /></div>
                    <button class="button icon" aria-label="Remove this rule" onclick={() => replace(rule)}>
                      <X />
                    </button>
                    <button class="button icon" aria-label="Edit this rule" onclick={() => (editing = rule)}>
                      <SlidersHorizontal />
                    </button>
                  </div>
                {/each}{/snippet}
            </Portion>
          </div>
        {/each}{/snippet}
    </Portion>
    <Setting
      name={tools.length ? "Any other tool" : "Every tool"}
      about={tools.length
        ? undefined
        : "A tool gets a row here once a rule names it, or, in an agent’s policy, once it is used."}
    >
      <Segments
        label="Tools that no rule matches"
        options={[["by_impact", "By impact"], MODES[1], MODES[2]]}
        bind:value={policy.unlisted}
      />
    </Setting>
  </div>
</Section>

{#if editing}<RuleDialog rule={editing} {categories} onsave={apply} onclose={() => (editing = undefined)} />{/if}

<style>
  .tool {
    font-weight: 600;
  }

  .facts {
    row-gap: 0;
  }

  .fold {
    gap: var(--s1);
  }

  .conditional {
    margin: var(--s1) 0 0 var(--s1);
    padding-left: var(--s3);
    border-left: 2px solid var(--line);
  }
</style>
