<!-- @component The bar from 0 to 100 whose two handles set where the impact bands meet. -->
<script lang="ts">
  import { Slider } from "bits-ui";

  import type { Policy } from "../generated";

  let { policy = $bindable() }: { policy: Policy } = $props();

  const range = (from: number, until: number) =>
    from >= until ? "Never" : from === until - 1 ? from : `${from} to ${until - 1}`;
  const set = ([first = 0, second = 0]: number[]) =>
    ([policy.ask_at, policy.block_at] = [Math.min(first, second), Math.max(first, second)]);
</script>

<div class="bands">
  <Slider.Root
    type="multiple"
    min={0}
    max={100}
    step={1}
    thumbPositioning="exact"
    bind:value={() => [policy.ask_at, policy.block_at], set}
  >
    {#snippet child({ props })}
      <div {...props} class="slider">
        <div class="track">
          <span class="runs" style:width="{policy.ask_at}%"></span>
          <span class="asks" style:width="{policy.block_at - policy.ask_at}%"></span>
          <span class="blocks grow"></span>
        </div>
        <Slider.Thumb index={0} class="thumb numeric" aria-label="Ask from">{policy.ask_at}</Slider.Thumb>
        <Slider.Thumb index={1} class="thumb numeric" aria-label="Block from">{policy.block_at}</Slider.Thumb>
      </div>
    {/snippet}
  </Slider.Root>
  <dl>
    <div>
      <dt class="row">
        <i class="runs"></i><strong>Runs</strong><span class="muted numeric">{range(0, policy.ask_at)}</span>
      </dt>
      <dd class="muted small">Nobody is asked.</dd>
    </div>
    <div>
      <dt class="row">
        <i class="asks"></i><strong>Asks</strong><span class="muted numeric">
          {range(policy.ask_at, policy.block_at)}
        </span>
      </dt>
      <dd class="muted small">Goes ahead if nobody answers.</dd>
    </div>
    <div>
      <dt class="row">
        <i class="blocks"></i><strong>Blocks</strong><span class="muted numeric">{range(policy.block_at, 101)}</span>
      </dt>
      <dd class="muted small">Waits until someone decides.</dd>
    </div>
  </dl>
</div>

<style>
  .slider {
    position: relative;
    display: flex;
    align-items: center;
    height: 40px;
    margin: 0 15px var(--s2);
  }

  .track {
    display: flex;
    flex: 1;
    height: 8px;
    margin: 0 -1px;
    overflow: hidden;
    border-radius: 4px;
  }

  .runs {
    background: var(--line-strong);
  }

  .asks {
    background: var(--amber);
  }

  .blocks {
    background: var(--red);
  }

  .slider :global(.thumb) {
    width: 30px;
    border: 1px solid var(--line-strong);
    border-radius: 7px;
    background: var(--raised);
    box-shadow: 0 1px 4px rgb(0 0 0 / 18%);
    font-size: 12px;
    font-weight: 600;
    line-height: 22px;
    text-align: center;
    cursor: ew-resize;
  }

  dl {
    display: grid;
    grid-template-columns: repeat(3, 1fr);
    gap: var(--s3);
  }

  i {
    width: 8px;
    height: 8px;
    border-radius: 2px;
  }

  dd {
    padding-left: var(--s4);
  }
</style>
