<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";

  import { names } from "../format";
  import type { NewProvider, Provider, Role } from "../generated";
  import Dialog from "../parts/Dialog.svelte";
  import Field from "../parts/Field.svelte";
  import Select from "../parts/Select.svelte";
  import Span from "../parts/Span.svelte";
  import { ROLES } from "../people/roles";
  import type { Server } from "../server.svelte";

  let { server, provider, onclose }: { server: Server; provider: Provider | null; onclose: () => void } = $props();
  const saved = untrack(() => provider);
  const form = $state({
    issuer: saved?.issuer ?? "",
    client_id: saved?.client_id ?? "",
    client_secret: "",
    scopes: saved?.scopes.join(", ") ?? "",
    groups_claim: saved?.groups_claim ?? "groups",
    default_role: saved?.default_role ?? undefined,
    check_every: saved?.check_every ?? "5m",
  });
  const roles = $state(Object.entries(saved?.roles ?? {}).map(([group, role]) => ({ group, role: role as Role })));

  async function save() {
    await server.change("PUT", "sso", {
      ...form,
      client_secret: form.client_secret || undefined,
      scopes: form.scopes.trim() ? names(form.scopes) : undefined,
      roles: Object.fromEntries(roles.filter(({ group }) => group.trim()).map(({ group, role }) => [group, role])),
    } satisfies NewProvider);
    onclose();
  }
</script>

<Dialog
  title="OpenID Connect provider"
  wide
  action="Save provider"
  disabled={!form.issuer.trim() || !form.client_id.trim()}
  onsubmit={save}
  {onclose}
>
  <Field label="Issuer" mono placeholder="https://login.example.com" bind:value={form.issuer} />
  <div class="row">
    <Field label="Client ID" grow mono bind:value={form.client_id} />
    <Field
      label="Client secret"
      grow
      type="password"
      placeholder={saved ? "Unchanged" : "None"}
      bind:value={form.client_secret}
    />
  </div>
  <div class="row">
    <Field label="Scopes" grow mono placeholder="Automatic" bind:value={form.scopes} />
    <Field label="Groups claim" grow mono bind:value={form.groups_claim} />
    <div class="field">
      <span>Check access every</span><Span
        label="Check access every"
        usual={["1m", "5m", "15m", "1h"]}
        bind:value={form.check_every}
      />
    </div>
  </div>
  <div class="field">
    <span>Roles</span>
    {#each roles as mapped, index (mapped)}
      <div class="row">
        <input
          class="input grow"
          aria-label="Provider’s group"
          placeholder="The provider’s group"
          spellcheck="false"
          bind:value={mapped.group}
        />
        <Select label="Its role" options={ROLES} bind:value={mapped.role} />
        <button type="button" class="button icon" aria-label="Remove this group" onclick={() => roles.splice(index, 1)}>
          <X />
        </button>
      </div>
    {/each}
    <div class="row">
      <button type="button" class="button" onclick={() => roles.push({ group: "", role: "reviewer" })}>
        <Plus />Map a group
      </button>
      <span class="grow"></span>
      <span class="muted">Anyone else</span>
      <Select
        label="Anyone else"
        options={[["", "Is turned away"], ...ROLES]}
        bind:value={() => form.default_role ?? "", (role) => (form.default_role = role || undefined)}
      />
    </div>
  </div>
</Dialog>
