<!-- @component Asks before something that cannot be undone. -->
<script lang="ts" module>
  export interface Doubt {
    title: string;
    about: string;
    action: string;
    run: () => Promise<unknown>;
  }
</script>

<script lang="ts">
  import Dialog from "./Dialog.svelte";

  let { doubt = $bindable() }: { doubt: Doubt | undefined } = $props();
  const close = () => (doubt = undefined);
</script>

{#if doubt}
  <Dialog
    title={doubt.title}
    about={doubt.about}
    action={doubt.action}
    danger
    onsubmit={async () => doubt?.run().then(close)}
    onclose={close}
  />
{/if}
