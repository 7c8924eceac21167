<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import Trash2 from "@lucide/svelte/icons/trash-2";
  import WebhookIcon from "@lucide/svelte/icons/webhook";

  import { ago, capital, moment, names, number } from "../format";
  import type { CreatedWebhook, Webhook, WebhookFormat, Webhooks, WebhookTest } from "../generated";
  import { now } from "../inbox.svelte";
  import Confirm, { type Doubt } from "../parts/Confirm.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Empty from "../parts/Empty.svelte";
  import Field from "../parts/Field.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Once, { type Secret } from "../parts/Once.svelte";
  import Section from "../parts/Section.svelte";
  import Select from "../parts/Select.svelte";
  import Switch from "../parts/Switch.svelte";
  import type { Server } from "../server.svelte";
  import { attempt, toast } from "../work.svelte";

  let { server }: { server: Server } = $props();
  // svelte-ignore state_referenced_locally
  const query = server.get<Webhooks>(() => "webhooks");
  let form = $state<{ id?: string; url: string; format: WebhookFormat; events: string }>();
  let secret = $state<Secret>();
  let doubt = $state<Doubt>();

  const MOODS = { working: "good", failing: "bad", paused: "neutral" };

  async function save() {
    if (!form) return;
    const { id, url, format } = form;
    const events = form.events.trim() ? names(form.events) : undefined;
    if (id) await server.change("PATCH", `webhooks/${id}`, { url, events });
    const created = id ? undefined : await server.change<CreatedWebhook>("POST", "webhooks", { url, format, events });
    form = undefined;
    if (created && format === "standard")
      secret = {
        title: "Signing secret",
        about: "It is shown only now. The receiver checks each message’s signature with it.",
        text: created.secret,
      };
  }

  async function test({ id }: Webhook) {
    const result = await attempt(server.change<WebhookTest>("POST", `webhooks/${id}/test`));
    if (result) toast(capital(result.detail), result.delivered ? "done" : "failed");
  }

  const remove = ({ id }: Webhook) =>
    (doubt = {
      title: "Delete this webhook?",
      about: "Events that it has not delivered are not sent.",
      action: "Delete",
      run: () => server.change("DELETE", `webhooks/${id}`),
    });
</script>

<Section
  title="Webhooks"
  about="Send the ledger’s events to another program or a team’s channel. They never hold arguments."
>
  {#snippet actions()}<button class="button" onclick={() => (form = { url: "", format: "standard", events: "" })}>
      <Plus />New webhook
    </button>{/snippet}
  <Loaded {query}>
    {#snippet children({ webhooks })}
      <div class="panel lines">
        {#each webhooks as hook (hook.id)}
          {const { id, url, format, events, state } = $derived(hook)}
          <div class="row">
            <div class="grow">
              <div class="row">
                <code class="truncate">{url}</code><span class={["badge", MOODS[state]]}>{capital(state)}</span>
              </div>
              <p class="muted small">
                {capital(format)} · {events.join(", ")}
                {#if hook.last_delivered_at}· delivered {ago(hook.last_delivered_at, now())}{/if}
                {#if hook.behind && state !== "working"}· {number(hook.behind)} behind{/if}
              </p>
              {#if state === "failing"}
                <p class="bad inked small selectable">
                  {capital(hook.last_error ?? "")}{hook.next_attempt_at
                    ? `. Next try: ${moment(hook.next_attempt_at)}`
                    : ""}
                </p>
              {/if}
            </div>
            <button class="button" onclick={() => test(hook)}>Test</button>
            <button class="button" onclick={() => (form = { id, url, format, events: events.join(", ") })}>Edit</button>
            <Switch
              label="Deliver to {url}"
              on={state !== "paused"}
              onchange={(on) => attempt(server.change("PATCH", `webhooks/${id}`, { paused: !on }))}
            />
            <button class="button icon" aria-label="Delete {url}" onclick={() => remove(hook)}><Trash2 /></button>
          </div>
        {:else}
          <div><Empty icon={WebhookIcon} title="No webhooks" /></div>
        {/each}
      </div>
    {/snippet}
  </Loaded>
</Section>

{#if form}
  <Dialog
    title={form.id ? "Edit webhook" : "New webhook"}
    action="Save webhook"
    disabled={!form.url.trim()}
    onsubmit={save}
    onclose={() => (form = undefined)}
  >
    <Field label="Address" mono placeholder="https://chat.example.com/hooks/sayso" bind:value={form.url} />
    <div class="field">
      <span>Form</span><Select
        label="Form"
        disabled={form.id !== undefined}
        options={[
          ["standard", "Signed JSON (Standard Webhooks)"],
          ["slack", "Slack-compatible message"],
        ]}
        bind:value={form.format}
      />
    </div>
    <Field
      label="Events"
      mono
      placeholder={form.format === "slack" ? "request.submitted" : "request.*"}
      bind:value={form.events}
    >
      Separated by commas, such as request.approved, member.* or *.
    </Field>
  </Dialog>
{/if}
<Once bind:secret />
<Confirm bind:doubt />
