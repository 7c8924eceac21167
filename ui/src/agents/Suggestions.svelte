<!-- @component Rules for the kinds of call that people always approve. -->
<script lang="ts">
  import { capital, count } from "../format";
  import type { Suggestion, Suggestions } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Section from "../parts/Section.svelte";
  import Setting from "../parts/Setting.svelte";
  import type { Server } from "../server.svelte";
  import { savePolicy } from "./saving";
  import Suggested from "./Suggested.svelte";

  let { server, agent, disabled }: { server: Server; agent: string; disabled: boolean } = $props();
  // svelte-ignore state_referenced_locally
  const query = server.get<Suggestions>(() => `agents/${agent}/suggestions`);
  let chosen = $state.raw<Suggestion>();

  async function adopt({ policy, policy_version }: Suggestion) {
    await savePolicy(server, `agents/${agent}/policy`, policy, policy_version);
    chosen = undefined;
  }
</script>

{#if query.value?.suggestions.length}
  <Section title="Suggestions" about="People have approved these every time. A rule would spare them the question.">
    <div class="panel lines">
      {#each query.value.suggestions.slice(0, 5) as suggestion, index (index)}
        <Setting
          name={suggestion.title}
          about="Approved {count(suggestion.approved, 'time')}. {capital(suggestion.replay.summary)}."
        >
          <button
            class="button"
            {disabled}
            title={disabled ? "Save or discard your changes first" : undefined}
            onclick={() => (chosen = suggestion)}
          >
            Review…
          </button>
        </Setting>
      {/each}
    </div>
  </Section>
{/if}

{#if chosen}
  {const suggestion = $derived(chosen)}
  <Dialog
    title="Add this rule?"
    wide
    action="Add to policy"
    onsubmit={() => adopt(suggestion)}
    onclose={() => (chosen = undefined)}
  >
    <Suggested {suggestion} />
  </Dialog>
{/if}
