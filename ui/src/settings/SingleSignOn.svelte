<script lang="ts">
  import { label } from "../format";
  import type { Sso } from "../generated";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Copyable from "../parts/Copyable.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Section from "../parts/Section.svelte";
  import Setting from "../parts/Setting.svelte";
  import type { Server } from "../server.svelte";
  import ProviderDialog from "./ProviderDialog.svelte";

  let { server }: { server: Server } = $props();
  // svelte-ignore state_referenced_locally
  const query = server.get<Sso>(() => "sso");
  let editing = $state(false);
  let doubt = $state<Doubt>();

  const turnOff = () =>
    (doubt = {
      title: "Turn off single sign-on?",
      about: "Every device that signed in through the provider is signed out.",
      action: "Turn off",
      run: () => server.change("DELETE", "sso"),
    });
</script>

<Loaded {query}>
  {#snippet children({ provider, redirect_uri, link })}
    <Section
      title="Single sign-on"
      about="Members sign in with OpenID Connect. Their access lapses when the provider ends it."
    >
      <div class="panel lines">
        <Setting
          name={provider?.issuer ?? "No provider"}
          about={provider ? `Client ${provider.client_id}` : "Members join by invite."}
        >
          {#if provider}<button class="button" onclick={turnOff}>Turn off…</button>{/if}
          <button class={["button", { primary: !provider }]} onclick={() => (editing = true)}>
            {provider ? "Edit" : "Set up"}
          </button>
        </Setting>
        {#if provider}
          {#each Object.entries(provider.roles) as [group, role] (group)}
            <Setting name={group}><span class="muted">{label(role ?? "")}</span></Setting>
          {/each}
          <Setting name="Anyone else">
            <span class="muted">{label(provider.default_role ?? "is turned away")}</span>
          </Setting>
        {/if}
      </div>
    </Section>
    {#if provider}
      <Section title="Sign-in link" about="Members paste it in place of an invite. It is no secret.">
        <Copyable label="Sign-in link" text={link} />
      </Section>
    {/if}
    <Section title="Redirect URI" about="Register it with the provider.">
      <Copyable label="Redirect URI" text={redirect_uri} />
    </Section>
    {#if editing}<ProviderDialog {server} {provider} onclose={() => (editing = false)} />{/if}
  {/snippet}
</Loaded>
<Confirm bind:doubt />
