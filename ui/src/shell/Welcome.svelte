<!-- @component The first start. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Laptop from "@lucide/svelte/icons/laptop";
  import LoaderCircle from "@lucide/svelte/icons/loader-circle";
  import Users from "@lucide/svelte/icons/users";

  import icon from "../../../icons/app.svg";
  import { app, ask } from "../inbox.svelte";
  import Switch from "../parts/Switch.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import { changeSettings } from "../settings/local";
  import { Task } from "../work.svelte";

  let { onjoin }: { onjoin: () => void } = $props();
  const task = new Task();
</script>

<div class="welcome stack">
  <div class="title">
    <img src={icon} alt="" width="56" height="56" />
    <h1>Welcome to Sayso</h1>
    <p class="muted">Your agents ask before they act. You decide from the tray.</p>
  </div>
  <button
    class="choice panel row"
    disabled={task.busy}
    onclick={() => task.run(() => ask({ command: "use_this_computer" }))}
  >
    <span class="avatar"><Laptop /></span>
    <span class="grow">
      <strong>Use on this computer</strong><span class="muted">For your own agents. Nothing leaves this machine.</span>
    </span>
    {#if task.busy}<LoaderCircle class="spin" />{:else}<ChevronRight class="muted" />{/if}
  </button>
  <button class="choice panel row" onclick={onjoin}>
    <span class="avatar"><Users /></span>
    <span class="grow">
      <strong>Join an organization</strong><span class="muted">Review with your team, using an invite link.</span>
    </span>
    <ChevronRight class="muted" />
  </button>
  <Trouble failure={task.failure} />
  <div class="privacy row">
    <p class="grow">
      Show arguments in notifications<span class="muted small">
        Short calls can then be approved from there. A locked screen may show them too.
      </span>
    </p>
    <Switch
      label="Show arguments in notifications"
      on={app.snapshot.settings.notify_arguments ?? false}
      onchange={(on) => changeSettings({ notify_arguments: on })}
    />
  </div>
</div>

<style>
  .welcome {
    width: 440px;
    margin: auto;
    padding: var(--s4) 0 var(--s5);
  }

  .title {
    margin-bottom: var(--s3);
    text-align: center;
  }

  h1 {
    margin-top: var(--s2);
    font-size: 22px;
    letter-spacing: -0.02em;
  }

  .choice {
    gap: var(--s3);
    padding: 14px var(--s4);
    border-color: var(--line-strong);
    background: var(--raised);
    box-shadow: var(--shadow-small);
  }

  .choice:hover {
    border-color: var(--accent);
  }

  .avatar {
    width: 36px;
    height: 36px;
    border-radius: 9px;
  }

  .avatar :global(svg.lucide) {
    width: 18px;
    height: 18px;
  }

  .grow > * {
    display: block;
  }

  .privacy {
    gap: var(--s5);
    padding: var(--s2) var(--s4);
  }
</style>
