<script lang="ts">
  import { label } from "../format";
  import type { Policy } from "../generated";
  import Segments from "../parts/Segments.svelte";
  import Select from "../parts/Select.svelte";
  import Setting from "../parts/Setting.svelte";
  import { APPROVALS } from "./policy";

  let { policy = $bindable(), categories }: { policy: Policy; categories: string[] } = $props();

  const CHOICES = [
    ["by_impact", "By impact"],
    ["always_ask", "Always ask", "unsure"],
    ["disabled", "Disabled", "bad"],
  ] as const;
  type Choice = (typeof CHOICES)[number][0];

  const choiceOf = (category: string): Choice =>
    policy.disabled.includes(category) ? "disabled" : policy.always_ask.includes(category) ? "always_ask" : "by_impact";

  function choose(category: string, choice: Choice) {
    for (const list of ["always_ask", "disabled"] as const) {
      const others = policy[list].filter((name) => name !== category);
      policy[list] = list === choice ? [...others, category] : others;
    }
  }

  function need(category: string, people: number) {
    const others = Object.entries(policy.approvals).filter(([name]) => name !== category);
    policy.approvals = Object.fromEntries(people > 1 ? [...others, [category, people]] : others);
  }

  function certainty(category: string) {
    const tools = [...new Set(policy.rules.filter((rule) => rule.category === category).map((rule) => rule.tool))];
    if (tools.length) return `Certain for ${tools.join(", ")}`;
    return choiceOf(category) === "disabled"
      ? "No rule puts a tool in it, so this rests on the agent’s word"
      : undefined;
  }
</script>

<div class="panel lines">
  {#each categories as category (category)}
    {const name = $derived(label(category))}
    <Setting {name} about={certainty(category)}>
      <Select
        label="Approvals for {name}"
        options={APPROVALS}
        disabled={choiceOf(category) === "disabled"}
        bind:value={() => policy.approvals[category] ?? 1, (people) => need(category, people)}
      />
      <Segments
        label={name}
        options={CHOICES}
        bind:value={() => choiceOf(category), (choice) => choose(category, choice)}
      />
    </Setting>
  {/each}
</div>
