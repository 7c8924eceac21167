<script lang="ts">
  import { capital } from "../format";
  import type { Suggestion } from "../generated";
  import Untrusted from "../parts/Untrusted.svelte";
  import { MODE_MOODS } from "./policy";
  import ReplayReport from "./ReplayReport.svelte";
  import RuleLine from "./RuleLine.svelte";

  let { suggestion }: { suggestion: Suggestion } = $props();
</script>

<ul class="panel lines" aria-label="New rules">
  {#each suggestion.rules as rule, index (index)}
    <li class="row wrap">
      <span class={["badge", MODE_MOODS[rule.mode]]}>{capital(rule.mode)}</span>
      <strong class="mono"><Untrusted text={rule.tool} /></strong>
      <RuleLine {rule} />
    </li>
  {/each}
</ul>
<ReplayReport replay={suggestion.replay} />
