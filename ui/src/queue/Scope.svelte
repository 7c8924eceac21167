<!-- @component The filters by organization and agent that Inbox and History share. -->
<script lang="ts">
  import { app } from "../inbox.svelte";
  import Select from "../parts/Select.svelte";

  interface Props {
    organization: string | null;
    agent: string | null;
    agents: string[];
  }

  let { organization = $bindable(), agent = $bindable(), agents }: Props = $props();
</script>

{#if app.accounts.length > 1}
  <Select
    label="Organization"
    bind:value={organization}
    options={[
      [null, "All organizations"],
      ...app.accounts.map(({ me }) => [me.organization_id, me.organization] as const),
    ]}
  />
{/if}
<Select
  label="Agent"
  bind:value={agent}
  options={[[null, "All agents"], ...agents.map((name) => [name, name] as const)]}
/>
