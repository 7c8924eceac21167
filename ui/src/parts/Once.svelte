<!-- @component A secret that is shown once. -->
<script lang="ts" module>
  export interface Secret {
    title: string;
    about: string;
    text: string;
  }
</script>

<script lang="ts">
  import Copyable from "./Copyable.svelte";
  import Dialog from "./Dialog.svelte";

  let { secret = $bindable() }: { secret: Secret | undefined } = $props();
</script>

{#if secret}
  <Dialog title={secret.title} about={secret.about} onclose={() => (secret = undefined)}>
    <Copyable label={secret.title} text={secret.text} />
  </Dialog>
{/if}
