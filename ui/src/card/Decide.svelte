<!-- @component The foot of a pending card: its deadline, and every way to decide it. -->
<script lang="ts">
  import MessageSquarePlus from "@lucide/svelte/icons/message-square-plus";
  import { onDestroy, tick, untrack } from "svelte";

  import { plain } from "../format";
  import type { Action, Opened } from "../generated";
  import { app, ask, may } from "../inbox.svelte";
  import { focus, keys, submitOnEnter, submitting } from "../keys";
  import Marked from "../parts/Marked.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import { attempt, Task } from "../work.svelte";
  import Deadline from "./Deadline.svelte";
  import { type Guard, readMs } from "./guard.svelte";
  import { LoneKey } from "./lone-key.svelte";
  import { offered } from "./offer.svelte";

  interface Props {
    opened: Opened;
    guard: Guard;
    rejecting: boolean;
    onnext?: () => void;
  }

  let { opened, guard, rejecting = $bindable(), onnext }: Props = $props();
  const { target, draft: saved } = untrack(() => opened);
  const card = $derived(opened.card);
  const question = $derived(card.question);
  const isLast = $derived(card.approvers.length + 1 >= card.approvals_needed);
  const mayAddRule = $derived(
    card.tool &&
      plain(card.tool) !== "sayso.change_policy" &&
      card.approvals_needed === 1 &&
      may(app.account(target.organization), "agents.manage"),
  );

  const draft = $state({ ...saved });
  const task = new Task();
  /** The card as it was when a decision was made on it. It takes no other until it has been fetched again. */
  let decided = $state.raw<Opened>();
  const idle = $derived(!guard.armed || task.busy || decided === opened);
  let noting = $state(saved.note !== "");
  let noteField = $state<HTMLElement>();
  let answerField = $state<HTMLElement>();
  // A kept reason reopens its field, but must not catch the keys of someone who is only passing.
  let passing = $state(saved.reason !== "" && !untrack(() => rejecting));
  if (saved.reason) rejecting = true;

  let unsaved: number | undefined;
  function keepDraft() {
    if (unsaved === undefined) return;
    unsaved = void clearTimeout(unsaved);
    attempt(ask({ command: "save_draft", target, draft }));
  }
  const keepDraftSoon = () => (unsaved ??= setTimeout(keepDraft, 300));
  onDestroy(keepDraft);

  // The other window may have had this card meanwhile.
  async function takeUpDraft() {
    const before = JSON.stringify(draft);
    const { draft: latest } = await ask({ command: "card", target });
    if (unsaved !== undefined || JSON.stringify(draft) !== before || JSON.stringify(latest) === before) return;
    Object.assign(draft, latest);
    [noting, rejecting, passing] = [latest.note !== "", latest.reason !== "", true];
  }

  async function send(action: Action, answer: string | null = null) {
    keepDraft();
    const reason = (action === "reject" ? draft.reason : draft.note).trim() || null;
    const decision = { digest: card.digest, action, reason, answer, read_ms: readMs(card.digest) };
    const shown = opened;
    await ask({ command: "decide", decisions: [{ target, decision }] });
    decided = shown;
  }

  const mayApprove = $derived(!idle && opened.may_approve && !rejecting);
  const approve = () => mayApprove && !question && task.run(() => send("approve"));
  const answer = (text?: string) => mayApprove && text?.trim() && task.run(() => send("answer", text));
  const reject = async () =>
    !idle && draft.reason.trim() && (await task.run(() => send("reject"))) && (rejecting = false);
  const startRejecting = () => opened.may_reject && ([rejecting, passing] = [true, false]);

  async function note() {
    noting = true;
    await tick();
    noteField?.focus();
  }

  // Escape leaves the field first, and only then the window.
  function leaveField(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    [rejecting, noting] = [false, draft.note !== ""];
    document.querySelector<HTMLElement>("article")?.focus();
  }

  const lone = new LoneKey();
  const pressed = (key: string) => ({ pressed: lone.waiting === key });
  const deciding = (key: string, decide: () => unknown) => () => mayApprove && lone.press(key, decide, onnext);
  const shortcuts = $derived({
    ...Object.fromEntries(
      (question?.options.slice(0, 9) ?? []).map((option, index) => [
        index + 1,
        deciding(`${index + 1}`, () => answer(option.answer)),
      ]),
    ),
    // In a field, the Enter that ends a stray line would decide.
    a: question ? () => lone.press("a", () => answerField?.focus()) : deciding("a", approve),
    r: () => lone.press("r", startRejecting),
    n: () => lone.press("n", note),
  });
</script>

<svelte:window onkeydown={keys(shortcuts)} onfocus={() => takeUpDraft().catch(() => {})} />

<!-- svelte-ignore a11y_no_static_element_interactions -->
<div class="stack decide" oninput={keepDraftSoon} onfocusout={keepDraft} onkeydown={leaveField}>
  <div class="row">
    {#if card.deadline}<Deadline deadline={card.deadline} organization={target.organization} />{/if}
    <span class="grow"></span>
    {#if mayAddRule && opened.may_approve && !rejecting}
      <button
        class="link small rule"
        onclick={() => !idle && (offered.request = { target, agent: card.agent_id, approve: () => send("approve") })}
      >
        Approve and add a rule…
      </button>
    {/if}
  </div>
  <Trouble failure={task.failure} />

  {#if !opened.may_reject}
    <p class="muted">{opened.why_not ?? "Your role can see this request, and cannot decide it."}</p>
  {:else if rejecting}
    <form class="stack decide" onsubmit={submitting(reject)}>
      <textarea
        class="input"
        rows="2"
        dir="auto"
        aria-label="Reason"
        placeholder="Why not? The agent reads this."
        bind:value={draft.reason}
        onkeydown={submitOnEnter}
        {@attach passing ? undefined : focus}></textarea>
      <div class="row">
        <button type="button" class="button large" onclick={() => (rejecting = false)}>Back</button>
        <span class="grow"></span>
        <button class="button large danger" aria-disabled={idle || !draft.reason.trim()}>
          Reject<kbd aria-hidden="true">↵</kbd>
        </button>
      </div>
    </form>
  {:else}
    {#if opened.why_not}<p class="muted">{opened.why_not}</p>{/if}
    {#if question?.options.length}
      <div class="options" role="group" aria-label="Options">
        {#each question.options as option, index (index)}
          <button
            class={["button option", pressed(`${index + 1}`)]}
            aria-disabled={!mayApprove}
            onclick={() => answer(option.answer)}
          >
            {#if index < 9}<kbd class="muted" aria-hidden="true">{index + 1}</kbd>{/if}
            <span class="grow"><Marked text={option.label} /></span>
            {#if option.is_fallback}<span class="badge">Fallback</span>{/if}
          </button>
        {/each}
      </div>
    {/if}
    {#if question?.allow_text}
      <form id="answer" onsubmit={submitting(() => answer(draft.answer))}>
        <textarea
          class="input"
          rows={question.options.length ? 1 : 3}
          dir="auto"
          aria-label="Answer"
          placeholder={question.options.length ? "Or answer in your own words" : "Your answer"}
          bind:this={answerField}
          bind:value={draft.answer}
          onkeydown={submitOnEnter}></textarea>
      </form>
    {/if}
    {#if noting}
      <textarea
        class="input"
        rows="2"
        dir="auto"
        aria-label="Note"
        placeholder="A note for the agent"
        bind:this={noteField}
        bind:value={draft.note}></textarea>
    {/if}
    <div class="row">
      <button class={["button large", pressed("r")]} aria-keyshortcuts="r" onclick={startRejecting}>
        Reject…<kbd class="muted" aria-hidden="true">R</kbd>
      </button>
      {#if !noting && opened.may_approve}
        <button class="button icon" aria-label="Add a note" title="Add a note for the agent (N)" onclick={note}>
          <MessageSquarePlus />
        </button>
      {/if}
      <span class="grow"></span>
      {#if !question}
        <button
          class={["button large primary", pressed("a")]}
          aria-disabled={!mayApprove}
          aria-keyshortcuts="a"
          onclick={approve}
        >
          {isLast ? "Approve and run" : "Approve"}<kbd aria-hidden="true">A</kbd>
        </button>
      {:else if question.allow_text}
        <button class="button large primary" form="answer" aria-disabled={!mayApprove || !draft.answer.trim()}>
          Send answer<kbd aria-hidden="true">↵</kbd>
        </button>
      {/if}
    </div>
  {/if}
</div>

<style>
  .decide {
    gap: 10px;
  }

  .rule {
    flex: none;
  }

  .options {
    display: grid;
    gap: 6px;
    max-height: 32vh;
    margin: -3px;
    padding: 3px;
    overflow-y: auto;
  }

  .option {
    gap: var(--s2);
    height: max-content;
    padding-block: 6px;
    text-align: start;
    white-space: normal;
  }
</style>
