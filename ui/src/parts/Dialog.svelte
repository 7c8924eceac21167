<!-- @component A form in a dialog, open for as long as it is mounted. A failed `onsubmit` shows in it and loses nothing. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { Dialog } from "bits-ui";
  import type { Snippet } from "svelte";

  import { submitting } from "../keys";
  import { Task } from "../work.svelte";
  import Trouble from "./Trouble.svelte";

  interface Props {
    title: string;
    about?: string;
    /** The label of the button that submits. */
    action?: string;
    danger?: boolean;
    disabled?: boolean;
    wide?: boolean;
    onsubmit?: () => Promise<unknown>;
    onclose: () => void;
    children?: Snippet;
  }

  let { title, about, action, danger, disabled, wide, onsubmit, onclose, children }: Props = $props();
  const task = new Task();
  let form = $state<HTMLFormElement>();

  // Never the button that acts, or one Enter too many would press it.
  function focusFirstField(event: Event) {
    event.preventDefault();
    (form?.querySelector<HTMLElement>("input, textarea") ?? form)?.focus();
  }
</script>

<Dialog.Root bind:open={() => true, () => onclose()}>
  <Dialog.Portal>
    <Dialog.Overlay class="scrim" />
    <Dialog.Content
      class={["dialog", { wide }]}
      interactOutsideBehavior="ignore"
      preventScroll={false}
      onOpenAutoFocus={focusFirstField}
    >
      <form bind:this={form} tabindex="-1" onsubmit={submitting(() => onsubmit && !disabled && task.run(onsubmit))}>
        <div class="head">
          <div class="grow">
            <Dialog.Title level={2} class="dialog-title">{title}</Dialog.Title>
            {#if about}<Dialog.Description class="muted">{about}</Dialog.Description>{/if}
          </div>
          <Dialog.Close type="button" class="button icon" aria-label="Close"><X /></Dialog.Close>
        </div>
        {#if children}
          <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
          <div class="content stack" tabindex="0">{@render children()}</div>
        {/if}
        <div class="foot stack">
          <Trouble failure={task.failure} />
          <div class="row">
            <span class="grow"></span>
            <Dialog.Close type="button" class="button">{action ? "Cancel" : "Done"}</Dialog.Close>
            {#if action}
              <button class={["button", danger ? "danger" : "primary"]} disabled={disabled || task.busy}>
                {action}
              </button>
            {/if}
          </div>
        </div>
      </form>
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>

<style>
  :global {
    .scrim {
      position: fixed;
      z-index: 20;
      inset: 0;
      background: rgb(10 10 20 / 40%);
    }

    .dialog {
      position: fixed;
      z-index: 21;
      top: min(12vh, calc(50vh - 236px));
      right: 0;
      left: 0;
      width: min(460px, 100vw - 24px);
      margin: auto;
      border: 1px solid var(--line-strong);
      border-radius: 12px;
      outline: none;
      background: var(--surface);
      box-shadow: var(--shadow-large);
      overflow-wrap: anywhere;
    }

    .dialog.wide {
      width: min(640px, 100vw - 24px);
    }

    .dialog-title {
      font-size: 15px;
      font-weight: 600;
      line-height: 28px;
    }
  }

  form {
    display: flex;
    flex-direction: column;
    max-height: max(80vh, 472px);
  }

  .head {
    display: flex;
    padding: var(--s3) var(--s3) var(--s2) var(--s4);
  }

  .content {
    padding: var(--s2) var(--s4);
    overflow-y: auto;
    outline-offset: -2px;
  }

  .foot {
    padding: var(--s2) var(--s4) var(--s4);
  }
</style>
