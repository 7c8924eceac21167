<script lang="ts">
  import { untrack } from "svelte";

  import { label } from "../format";
  import type { Rule } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Field from "../parts/Field.svelte";
  import Segments from "../parts/Segments.svelte";
  import Select from "../parts/Select.svelte";
  import { APPROVALS, isConditional, MODES, tidyRule } from "./policy";

  interface Props {
    rule: Rule;
    categories: string[];
    onsave: (rule: Rule) => Promise<unknown>;
    onclose: () => void;
  }

  let { rule: original, categories, onsave, onclose }: Props = $props();
  const rule = $state<Rule>(untrack(() => ({ approvals: 1, per_day: 10, ...JSON.parse(JSON.stringify(original)) })));
  const choices = $derived([["", "None"] as const, ...categories.map((name) => [name, label(name)] as const)]);
</script>

<Dialog title="Rule" wide action="Apply" disabled={!rule.tool.trim()} onsubmit={() => onsave(tidyRule(rule))} {onclose}>
  <div class="row top">
    <Field label="Tool" grow mono placeholder="send_email, or a glob such as read_*" bind:value={rule.tool} />
    <Segments label="Mode" options={MODES} bind:value={rule.mode} />
  </div>
  <p class="muted">Leave these empty for every call of the tool. Those that you fill in must all match.</p>
  <div class="row">
    <Field label="Command" grow mono placeholder="git status *" bind:value={rule.command} />
    <Field label="Path" grow mono placeholder="~/.ssh/**" bind:value={rule.path} />
  </div>
  <Field label="Condition" mono placeholder="arguments.amount <= 50" bind:value={rule.when}>
    In CEL. A missing field or a wrong type never lets a call run.
  </Field>
  <div class="row">
    <div class="field grow">
      <span>Category</span><Select
        label="Category"
        options={choices}
        bind:value={() => rule.category ?? "", (name) => (rule.category = name || undefined)}
      />
    </div>
    {#if rule.mode === "hold"}
      <div class="field grow">
        <span>Approved by</span><Select label="Approved by" options={APPROVALS} bind:value={rule.approvals} />
      </div>
    {:else if rule.mode === "run" && isConditional(rule)}
      <div class="field grow">
        <span>Waives always-ask for</span><Select
          label="Waives always-ask for"
          options={choices}
          bind:value={() => rule.waive ?? "", (name) => (rule.waive = name || undefined)}
        />
      </div>
      {#if rule.waive}<label class="field">
          <span>Calls a day</span><input class="input short" type="number" min="1" required bind:value={rule.per_day} />
        </label>{/if}
    {/if}
  </div>
</Dialog>

<style>
  .top {
    align-items: flex-end;
  }
</style>
