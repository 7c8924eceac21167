<!-- @component Lines for an agent's keys, or a member's devices or invites. -->
<script lang="ts">
  import { date } from "../format";
  import type { Credential } from "../generated";
  import Setting from "./Setting.svelte";

  let {
    credentials,
    since,
    onrevoke,
  }: { credentials: Credential[]; since: string; onrevoke: (credential: Credential) => void } = $props();
</script>

{#each credentials as credential (credential.id)}
  {const { name, created_at, expires_at } = $derived(credential)}
  <Setting {name} about="{since} {date(created_at)}{expires_at ? `, expires ${date(expires_at)}` : ''}">
    <button type="button" class="button" aria-label="Revoke {name}" onclick={() => onrevoke(credential)}>Revoke</button>
  </Setting>
{/each}
