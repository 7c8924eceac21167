<script lang="ts">
  import { untrack } from "svelte";

  import { names } from "../format";
  import type { AgentChange, AgentDetail, Members } from "../generated";
  import { submitting } from "../keys";
  import Section from "../parts/Section.svelte";
  import Select from "../parts/Select.svelte";
  import Setting from "../parts/Setting.svelte";
  import Span from "../parts/Span.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import type { Server } from "../server.svelte";
  import { Query, Task, toast } from "../work.svelte";

  let { server, agent }: { server: Server; agent: AgentDetail } = $props();
  const route = $state(untrack(() => ({ ...agent.route, first: agent.route.first?.join(", ") ?? "" })));
  const members = new Query(() => server.call<Members>("GET", "members"));
  const groups = $derived(
    [
      ...new Set([...(members.value?.members.flatMap(({ groups }) => groups) ?? []), ...names(route.group ?? "")]),
    ].sort(),
  );
  const task = new Task();

  async function save() {
    await server.change("PATCH", `agents/${agent.id}`, {
      route: { ...route, first: names(route.first) },
    } satisfies AgentChange);
    toast("Routing saved");
  }
</script>

<form class="stack" onsubmit={submitting(() => task.run(save))}>
  <Section title="Who hears of its requests" about="With nothing set, every admin and reviewer is notified at once.">
    <div class="panel lines">
      <Setting
        name="Limit to a group"
        about="Only that group and admins can read or decide them. Groups are set under People."
      >
        <Select
          label="Limit to a group"
          options={[[null, "Everyone"], ...groups.map((name) => [name, name] as const)]}
          bind:value={route.group}
        />
      </Setting>
      <Setting name="Notify first" about="Emails and groups, separated by commas.">
        <input
          class="input grow"
          aria-label="Notify first"
          placeholder="Everyone"
          spellcheck="false"
          bind:value={route.first}
        />
      </Setting>
      <Setting name="Notify the rest after" about="Never later than half way to the deadline.">
        <Span
          label="Notify the rest after"
          none="5 minutes"
          usual={["1m", "2m", "10m", "30m", "1h", "4h"]}
          bind:value={route.escalate_after}
        />
      </Setting>
      <Setting name="Remind before a deadline">
        <Span
          label="Remind before a deadline"
          none="Never"
          usual={["1m", "2m", "5m", "15m", "1h"]}
          bind:value={route.remind_before}
        />
      </Setting>
    </div>
  </Section>
  <Trouble failure={task.failure} />
  <div class="row">
    <span class="grow"></span><button class="button primary" disabled={task.busy}>Save routing</button>
  </div>
</form>
