<!-- @component Takes an invite link, shows whose server it names, and connects only after Join. -->
<script lang="ts">
  import Server from "@lucide/svelte/icons/server";
  import { onDestroy } from "svelte";

  import { ask } from "../inbox.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Trouble from "../parts/Trouble.svelte";
  import { attempt, Query } from "../work.svelte";

  let { invite, onjoined, onclose }: { invite: string; onjoined: (organization: string) => void; onclose: () => void } =
    $props();
  let joining = $state(false);

  const read = new Query(async () => {
    const link = invite;
    return link.trim() ? { link, ...(await ask({ command: "read_invite", invite: link })) } : undefined;
  });

  async function join() {
    joining = true;
    onjoined(await ask({ command: "join", invite }).finally(() => (joining = false)));
  }

  onDestroy(() => joining && attempt(ask({ command: "cancel_join" })));
</script>

<Dialog
  title="Join an organization"
  about="Paste the invite or sign-in link that your admin sent."
  action="Join"
  disabled={read.value?.link !== invite}
  onsubmit={join}
  {onclose}
>
  <input
    class="input mono"
    aria-label="Invite link"
    placeholder="https://sayso.example.com/join#…"
    spellcheck="false"
    readonly={joining}
    bind:value={invite}
  />
  <Trouble failure={read.failure} />
  {#if read.value}
    <div class="callout waiting" role="status">
      <Server />
      <p>
        You will connect to <strong>{read.value.server}</strong>.
        {#if read.value.single_sign_on}{joining
            ? "Finish signing in in your browser."
            : "Your browser will open to sign you in."}{/if}
      </p>
    </div>
  {/if}
</Dialog>
