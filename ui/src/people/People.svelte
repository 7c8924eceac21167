<script lang="ts">
  import UserPlus from "@lucide/svelte/icons/user-plus";

  import { count, date, initial, label, names } from "../format";
  import type { Credential, Invited, MemberDetail, Members, Role } from "../generated";
  import { now } from "../inbox.svelte";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Credentials from "../parts/Credentials.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Field from "../parts/Field.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Once, { type Secret } from "../parts/Once.svelte";
  import Page from "../parts/Page.svelte";
  import Portion from "../parts/Portion.svelte";
  import Select from "../parts/Select.svelte";
  import Untrusted from "../parts/Untrusted.svelte";
  import type { Server } from "../server.svelte";
  import { attempt, toast } from "../work.svelte";
  import { ROLE_WORDS, ROLES } from "./roles";

  let { server }: { server: Server } = $props();
  // svelte-ignore state_referenced_locally
  const query = server.get<Members>(() => "members");
  /** The member being edited, or with no id the one being invited. */
  let form = $state<{ id?: string; email: string; role: Role; groups: string }>();
  let secret = $state<Secret>();
  let doubt = $state<Doubt>();
  let search = $state("");
  const member = $derived(query.value?.members.find(({ id }) => id === form?.id));

  function showInvite({ email, invite }: Invited) {
    const local = server.account?.this_computer ? " This server can be reached only from this computer." : "";
    [form, secret] = [
      undefined,
      { title: "Invite link", about: `Send it to ${email}. It works once, for seven days.${local}`, text: invite },
    ];
  }

  async function save() {
    if (!form) return;
    const { id, email, role } = form;
    const groups = names(form.groups);
    if (!id) return showInvite(await server.change("POST", "members", { email, role, groups }));
    await server.change("PATCH", `members/${id}`, { role, groups });
    form = undefined;
    toast(`Saved ${email}`);
  }

  const inviteAgain = ({ id }: MemberDetail) =>
    attempt(server.change<Invited>("POST", `members/${id}/invites`).then(showInvite));

  function confirm(next: Doubt) {
    [form, doubt] = [undefined, next];
  }

  const revoke = ({ id, email }: MemberDetail, credential: Credential) =>
    confirm({
      title: `Revoke ${credential.name}?`,
      about: `${email} loses access through it at once.`,
      action: "Revoke",
      run: () => server.change("DELETE", `members/${id}/devices/${credential.id}`),
    });

  const remove = ({ id, email }: MemberDetail) =>
    confirm({
      title: `Remove ${email}?`,
      about: "They lose access at once, on every device. Their decisions stay on the record.",
      action: "Remove",
      run: () => server.change("DELETE", `members/${id}`),
    });

  const matches = ({ email, role, groups }: MemberDetail) =>
    [email, role, ...groups].join(" ").includes(search.trim().toLowerCase());
</script>

<Page title="People">
  {#snippet actions()}
    {#if (query.value?.members.length ?? 0) > 10}<input
        class="input"
        aria-label="Find someone"
        placeholder="Find someone"
        bind:value={search}
      />{/if}
    <button class="button primary" onclick={() => (form = { email: "", role: "reviewer", groups: "" })}>
      <UserPlus />Invite
    </button>
  {/snippet}
  <Loaded {query}>
    {#snippet children({ members })}
      <div class="stack">
        <Portion of={members.filter(matches)}>
          {#snippet children(shown)}
            <div class="panel">
              <table class="table">
                <thead>
                  <tr>
                    <th>Member</th><th>Role</th><th>Groups</th><th>Access</th><th>
                      <span class="unseen">Actions</span>
                    </th>
                  </tr>
                </thead>
                <tbody>
                  {#each shown as { id, email, role, groups, away_until, devices, invites } (id)}
                    <tr>
                      <td class="wide">
                        <div class="row">
                          <span class="avatar" aria-hidden="true">{initial(email)}</span>
                          <span class="truncate"><Untrusted text={email} /></span>
                          {#if id === server.account?.me.id}<span class="badge">You</span>{/if}
                          {#if away_until && Date.parse(away_until) > now()}<span
                              class="badge"
                              title="Until {date(away_until)}"
                            >
                              Away
                            </span>{/if}
                        </div>
                      </td>
                      <td class="truncate">{label(role)}</td>
                      <td>
                        <div class="row wrap groups">
                          {#each groups as group (group)}<span class="badge"><Untrusted text={group} /></span>{/each}
                        </div>
                      </td>
                      <td class="muted truncate">
                        {devices.length ? count(devices.length, "device") : invites.length ? "Invited" : "None"}
                      </td>
                      <td class="end">
                        <button
                          class="button"
                          aria-label="Edit {email}"
                          onclick={() => (form = { id, email, role, groups: groups.join(", ") })}
                        >
                          Edit
                        </button>
                      </td>
                    </tr>
                  {/each}
                </tbody>
              </table>
            </div>{/snippet}
        </Portion>
      </div>
    {/snippet}
  </Loaded>
</Page>

{#if form}
  <Dialog
    title={form.id ? form.email : "Invite someone"}
    action={form.id ? "Save" : "Create invite"}
    disabled={!form.email.trim()}
    onsubmit={save}
    onclose={() => (form = undefined)}
  >
    {#if !form.id}
      <Field label="Email" inputmode="email" placeholder="ana@example.com" bind:value={form.email} />
    {/if}
    <div class="field">
      <span>Role</span><Select label="Role" options={ROLES} bind:value={form.role} /><small>
        {ROLE_WORDS[form.role]}
      </small>
    </div>
    <Field label="Groups" placeholder="None" bind:value={form.groups}>
      Separated by commas. An agent can be limited to a group, or notify it first.
    </Field>
    {#if member}
      {const onrevoke = $derived((credential: Credential) => revoke(member, credential))}
      {#if member.devices.length + member.invites.length}
        <div class="panel lines">
          <Credentials credentials={member.devices} since="Signed in" {onrevoke} />
          <Credentials credentials={member.invites} since="Unused invite from" {onrevoke} />
        </div>
      {/if}
      <div class="row">
        <button type="button" class="button" onclick={() => inviteAgain(member)}>New invite link</button>
        <button type="button" class="button bad inked" onclick={() => remove(member)}>Remove member…</button>
      </div>
    {/if}
  </Dialog>
{/if}
<Once bind:secret />
<Confirm bind:doubt />

<style>
  .groups {
    gap: var(--s1);
  }
</style>
