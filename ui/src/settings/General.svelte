<script lang="ts">
  import X from "@lucide/svelte/icons/x";

  import { app } from "../inbox.svelte";
  import Section from "../parts/Section.svelte";
  import Setting from "../parts/Setting.svelte";
  import Span from "../parts/Span.svelte";
  import Switch from "../parts/Switch.svelte";
  import { changeSettings } from "./local";

  const settings = $derived(app.snapshot.settings);
  let recording = $state(false);

  function record(event: KeyboardEvent) {
    if (!recording || event.key === "Tab") return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") recording = false;
    const chord = event.ctrlKey || event.altKey || event.metaKey;
    if (!chord || ["Control", "Alt", "Shift", "Meta", "Super"].includes(event.key)) return;
    const held = [
      event.ctrlKey && "Control",
      event.metaKey && "Super",
      event.altKey && "Alt",
      event.shiftKey && "Shift",
    ];
    changeSettings({ shortcut: [...held.filter(Boolean), event.code.replace(/^(Key|Digit)/, "")].join("+") });
    recording = false;
  }
</script>

<Section title="Notifications">
  <div class="panel lines">
    <Setting name="Notify me of requests" about="When this is off, the tray icon still shows what waits.">
      <Switch label="Notify me of requests" on={settings.notify} onchange={(notify) => changeSettings({ notify })} />
    </Setting>
    <Setting
      name="Show arguments in notifications"
      about="Short calls can then be approved from there. A locked screen may show them too."
    >
      <Switch
        label="Show arguments in notifications"
        on={settings.notify_arguments ?? false}
        onchange={(on) => changeSettings({ notify_arguments: on })}
      />
    </Setting>
    <Setting name="Quiet hours" about="Deadlines keep running.">
      {#if settings.quiet_hours}
        {const hours = $derived(settings.quiet_hours)}
        <input
          class="input short numeric"
          aria-label="Quiet from"
          value={hours.from}
          onchange={(event) => changeSettings({ quiet_hours: { ...hours, from: event.currentTarget.value } })}
        />
        <span class="muted">to</span>
        <input
          class="input short numeric"
          aria-label="Quiet until"
          value={hours.to}
          onchange={(event) => changeSettings({ quiet_hours: { ...hours, to: event.currentTarget.value } })}
        />
      {/if}
      <Switch
        label="Quiet hours"
        on={settings.quiet_hours !== null}
        onchange={(on) => changeSettings({ quiet_hours: on ? { from: "22:00", to: "07:00" } : null })}
      />
    </Setting>
  </div>
</Section>

<Section title="This computer">
  <div class="panel lines">
    <Setting name="Shortcut" about="Opens the popup from any program.">
      <button
        class="button"
        aria-pressed={recording}
        onclick={(event) => (event.currentTarget.focus(), (recording = !recording))}
        onkeydown={record}
        onblur={() => (recording = false)}
      >
        {recording ? "Press the keys…" : (settings.shortcut?.replaceAll("+", " + ") ?? "Set a shortcut")}
      </button>
      {#if settings.shortcut}<button
          class="button icon"
          aria-label="Remove the shortcut"
          onclick={() => changeSettings({ shortcut: null })}
        >
          <X />
        </button>{/if}
    </Setting>
    <Setting name="Start at login">
      <Switch
        label="Start at login"
        on={settings.start_at_login}
        onchange={(on) => changeSettings({ start_at_login: on })}
      />
    </Setting>
    <Setting name="Keep history here" about="The server keeps its own record, whatever you choose.">
      <Span
        label="Keep history here"
        none="For ever"
        usual={["7d", "30d", "90d", "365d"]}
        bind:value={() => settings.keep_history, (span) => changeSettings({ keep_history: span })}
      />
    </Setting>
  </div>
</Section>

<p class="muted small selectable">Sayso {app.snapshot.version}</p>
