<script lang="ts">
  import Ban from "@lucide/svelte/icons/ban";
  import Check from "@lucide/svelte/icons/check";
  import CircleDashed from "@lucide/svelte/icons/circle-dashed";
  import ClockAlert from "@lucide/svelte/icons/clock-alert";
  import FastForward from "@lucide/svelte/icons/fast-forward";
  import MessageCircle from "@lucide/svelte/icons/message-circle";
  import Undo2 from "@lucide/svelte/icons/undo-2";
  import X from "@lucide/svelte/icons/x";

  import type { Status } from "../generated";

  let { status }: { status: Status } = $props();

  const ICONS = {
    pending: CircleDashed,
    approved: Check,
    allowed: Check,
    answered: MessageCircle,
    rejected: X,
    denied: Ban,
    proceeded: FastForward,
    expired: ClockAlert,
    withdrawn: Undo2,
  };
  const Icon = $derived(ICONS[status]);
</script>

<Icon />
