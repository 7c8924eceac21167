<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";

  import { dayStart, label, moment } from "../format";
  import type { Me } from "../generated";
  import { app, ask, now } from "../inbox.svelte";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Section from "../parts/Section.svelte";
  import Select from "../parts/Select.svelte";
  import Setting from "../parts/Setting.svelte";
  import { attempt } from "../work.svelte";

  let { onjoin }: { onjoin: () => void } = $props();
  let doubt = $state<Doubt>();

  const AWAY = [
    ["hour", "Away for an hour"],
    ["1", "Away today"],
    ["7", "Away for a week"],
    ["14", "Away for two weeks"],
  ] as const;
  const isAway = ({ away_until }: Me) => away_until !== null && Date.parse(away_until) > now();

  function setAway({ organization_id: organization }: Me, choice: string) {
    const until =
      choice === "here"
        ? null
        : choice === "hour"
          ? new Date(Date.now() + 3_600_000).toISOString()
          : dayStart(Number(choice));
    attempt(ask({ command: "set_away", organization, until }));
  }

  const signOut = ({ organization, organization_id }: Me) =>
    (doubt = {
      title: `Sign out of ${organization}?`,
      about: app.account(organization_id)?.this_computer
        ? "This stops the server inside the app. Every call of its agents is refused until you choose “Use on this computer” again. Its record is kept."
        : "This computer forgets its history, your drafts and any decision that is not sent yet.",
      action: "Sign out",
      run: () => ask({ command: "sign_out", organization: organization_id }),
    });
</script>

<Section title="Organizations" about="While you are away, you are notified only when nobody else can be.">
  {#snippet actions()}
    {#if !app.accounts.some((account) => account.this_computer)}
      <button class="button" onclick={() => attempt(ask({ command: "use_this_computer" }))}>
        Use on this computer
      </button>
    {/if}
    <button class="button" onclick={onjoin}><Plus />Join…</button>
  {/snippet}
  <div class="panel lines">
    {#each app.accounts as { me, server, connection } (me.organization_id)}
      <Setting name={me.organization} about="{me.email} · {label(me.role)} · {server}">
        {#if connection.state !== "online"}
          <span class="badge">{label(connection.state)}</span>
        {:else if me.permissions.includes("approval.resolve")}
          <Select
            label="Presence in {me.organization}"
            options={[
              ["here", "Available"],
              ...(isAway(me) ? [["away", `Away until ${moment(me.away_until ?? "")}`] as const] : AWAY),
            ]}
            bind:value={() => (isAway(me) ? "away" : "here"), (choice) => setAway(me, choice)}
          />
        {/if}
        <button class="button" aria-label="Sign out of {me.organization}" onclick={() => signOut(me)}>Sign out…</button>
      </Setting>
    {/each}
  </div>
</Section>
<Confirm bind:doubt />
