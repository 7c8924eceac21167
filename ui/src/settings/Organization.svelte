<script lang="ts">
  import X from "@lucide/svelte/icons/x";

  import { label } from "../format";
  import type { Organization, OrganizationChange } from "../generated";
  import { submitting } from "../keys";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Section from "../parts/Section.svelte";
  import Setting from "../parts/Setting.svelte";
  import Span from "../parts/Span.svelte";
  import type { Server } from "../server.svelte";
  import { attempt } from "../work.svelte";

  let { server }: { server: Server } = $props();
  // svelte-ignore state_referenced_locally
  const query = server.get<Organization>(() => "organization");
  /** The suggested categories come first, and always exist. */
  const SUGGESTED = 6;
  let typed = $state("");
  let doubt = $state<Doubt>();

  const change = (change: OrganizationChange) => server.change("PATCH", "organization", change);
  const add = async (own: string[]) => (await attempt(change({ categories: [...own, typed] }))) && (typed = "");

  function keep(retention: string | null) {
    if (retention === null) return attempt(change({ retention }), "Arguments are now kept for ever");
    doubt = {
      title: "Erase older arguments?",
      about: "Ended requests past that age lose their arguments and details for good. The ledger still verifies.",
      action: "Erase them",
      run: () => change({ retention }),
    };
  }
</script>

<Loaded {query}>
  {#snippet children({ name, categories, retention })}
    {const own = $derived(categories.slice(SUGGESTED))}
    <div class="panel lines">
      <Setting name="Name">
        <input
          class="input"
          aria-label="Name"
          value={name}
          onchange={(event) => attempt(change({ name: event.currentTarget.value }), "Name saved")}
        />
      </Setting>
      <Setting name="Keep arguments" about="After that an ended request keeps only its title, decision and digest.">
        {#key doubt}<Span
            label="Keep arguments"
            none="For ever"
            usual={["7d", "30d", "90d", "365d"]}
            bind:value={() => retention, keep}
          />{/key}
      </Setting>
    </div>
    <Section
      title="Categories"
      about="Kinds of risk that a policy can always ask about, or disable. A call in an unknown category blocks."
    >
      <div class="panel lines">
        <ul class="row wrap">
          {#each categories as category (category)}
            <li class={["badge", { waiting: own.includes(category) }]}>
              {label(category)}
              {#if own.includes(category)}
                <button
                  class="row"
                  aria-label="Remove {category}"
                  onclick={() => attempt(change({ categories: own.filter((other) => other !== category) }))}
                >
                  <X />
                </button>
              {/if}
            </li>
          {/each}
        </ul>
        <form class="row" onsubmit={submitting(() => add(own))}>
          <input
            class="input grow"
            aria-label="New category"
            placeholder="A category of your own, such as patient data"
            bind:value={typed}
          />
          <button class="button" disabled={!typed.trim()}>Add</button>
        </form>
      </div>
    </Section>
  {/snippet}
</Loaded>
<Confirm bind:doubt />
