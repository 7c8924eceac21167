<script lang="ts">
  let { on, label, onchange }: { on: boolean; label: string; onchange: (on: boolean) => void } = $props();
</script>

<button type="button" role="switch" aria-checked={on} aria-label={label} onclick={() => onchange(!on)}></button>

<style>
  button {
    flex: none;
    width: 32px;
    height: 18px;
    padding: 2px;
    border-radius: 9px;
    background: color-mix(in srgb, var(--muted) 55%, transparent);
    transition: background 120ms;
  }

  button::after {
    content: "";
    display: block;
    width: 14px;
    height: 14px;
    border-radius: 50%;
    background: white;
    transition: translate 120ms;
  }

  [aria-checked="true"] {
    background: var(--accent);
  }

  [aria-checked="true"]::after {
    translate: 14px;
  }
</style>
