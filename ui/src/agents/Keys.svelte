<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";

  import type { AgentDetail, CreatedKey, Credential, NewKey } from "../generated";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Credentials from "../parts/Credentials.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Field from "../parts/Field.svelte";
  import Once, { type Secret } from "../parts/Once.svelte";
  import Section from "../parts/Section.svelte";
  import Setting from "../parts/Setting.svelte";
  import type { Server } from "../server.svelte";
  import { keySecret } from "./keys";

  let { server, agent }: { server: Server; agent: AgentDetail } = $props();
  let adding = $state<NewKey>();
  let secret = $state<Secret>();
  let doubt = $state<Doubt>();

  async function add() {
    const { token } = await server.change<CreatedKey>("POST", `agents/${agent.id}/keys`, {
      ...adding,
      name: adding?.name?.trim() || undefined,
    });
    [adding, secret] = [undefined, keySecret(server, token)];
  }

  const revoke = ({ id, name }: Credential) =>
    (doubt = {
      title: `Revoke ${name}?`,
      about: "It stops working at once, also for calls that are waiting.",
      action: "Revoke",
      run: () => server.change("DELETE", `agents/${agent.id}/keys/${id}`),
    });

  const remove = () =>
    (doubt = {
      title: `Delete ${agent.name}?`,
      about: "Its keys stop working. Its past requests stay on the record.",
      action: "Delete",
      run: () => server.change("DELETE", `agents/${agent.id}`),
    });
</script>

<Section title="Keys" about="A key can submit this agent’s requests and collect their answers, and nothing else.">
  {#snippet actions()}<button class="button" onclick={() => (adding = { name: "", revoke_others: false })}>
      <Plus />New key
    </button>{/snippet}
  <div class="panel lines">
    <Credentials credentials={agent.keys} since="Created" onrevoke={revoke} />
    {#if agent.keys.length === 0}<p class="muted">With no key, this agent cannot ask for anything.</p>{/if}
  </div>
</Section>

<div class="panel lines">
  <Setting name="Delete this agent" about="To stop it for a while, pause it instead.">
    <button class="button bad inked" onclick={remove}>Delete…</button>
  </Setting>
</div>

{#if adding}
  <Dialog title="New key" action="Create key" onsubmit={add} onclose={() => (adding = undefined)}>
    <Field label="Name" placeholder="Where it will be used" bind:value={adding.name} />
    <label class="row"><input type="checkbox" bind:checked={adding.revoke_others} />Revoke its other keys</label>
  </Dialog>
{/if}
<Once bind:secret />
<Confirm bind:doubt />
