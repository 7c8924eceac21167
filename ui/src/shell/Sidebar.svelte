<script lang="ts">
  import BellOff from "@lucide/svelte/icons/bell-off";
  import Check from "@lucide/svelte/icons/check";
  import ChevronsUpDown from "@lucide/svelte/icons/chevrons-up-down";
  import Keyboard from "@lucide/svelte/icons/keyboard";
  import Plus from "@lucide/svelte/icons/plus";
  import { DropdownMenu } from "bits-ui";

  import icon from "../../../icons/app.svg";
  import { label, number } from "../format";
  import type { Account } from "../generated";
  import { app, now } from "../inbox.svelte";
  import { changeSettings } from "../settings/local";
  import { pagesFor, type PageName } from "./pages";

  interface Props {
    account: Account;
    page: PageName;
    onpage: (page: PageName) => void;
    onswitch: (organization: string) => void;
    onjoin: () => void;
    onhelp: () => void;
  }

  let { account, page, onpage, onswitch, onjoin, onhelp }: Props = $props();
  const away = $derived(account.me.away_until !== null && Date.parse(account.me.away_until) > now());
  const presence = $derived(account.connection.state === "online" && away ? "away" : account.connection.state);
</script>

<nav aria-label="Pages">
  <DropdownMenu.Root>
    <DropdownMenu.Trigger>
      {#snippet child({ props })}
        <button {...props} class="item organization" title="Switch organization">
          <img src={icon} alt="" width="22" height="22" />
          <strong class="name truncate grow"><bdi>{account.me.organization}</bdi></strong>
          <span class="extra"><ChevronsUpDown /></span>
        </button>
      {/snippet}
    </DropdownMenu.Trigger>
    <DropdownMenu.Content class="menu" align="start" sideOffset={4} preventScroll={false}>
      {#each app.accounts as { me } (me.organization_id)}
        <DropdownMenu.Item class="menu-item" onSelect={() => onswitch(me.organization_id)}>
          <span class="grow truncate"><bdi>{me.organization}</bdi> <span class="muted">· {label(me.role)}</span></span>
          {#if me.organization_id === account.me.organization_id}<Check aria-label="Current" />{/if}
        </DropdownMenu.Item>
      {/each}
      <DropdownMenu.Item class="menu-item muted" onSelect={onjoin}><Plus />Join an organization…</DropdownMenu.Item>
    </DropdownMenu.Content>
  </DropdownMenu.Root>

  {#each pagesFor(account) as { name, icon: Icon } (name)}
    <button class="item" aria-current={name === page ? "page" : undefined} title={name} onclick={() => onpage(name)}>
      <Icon /><span class="name grow">{name}</span>
      {#if name === "Inbox" && app.waiting}<span class="count numeric">
          {app.waiting > 999 ? "999+" : number(app.waiting)}
        </span>{/if}
    </button>
  {/each}

  <span class="grow"></span>
  {#if !app.snapshot.settings.notify}
    <button class="item" title="Resume notifications" onclick={() => changeSettings({ notify: true })}>
      <BellOff /><span class="name">Resume notifications</span>
    </button>
  {/if}
  <button class="item" title="Keyboard" onclick={onhelp}>
    <Keyboard /><span class="name grow">Keyboard</span><kbd class="extra" aria-hidden="true">?</kbd>
  </button>
  <p class="item me small" title="{account.me.email}: {label(presence)}">
    <span class={["dot", presence]} role="img" aria-label={label(presence)}></span>
    <span class="name truncate">{away ? "Away · " : ""}{account.me.email}</span>
  </p>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 1px;
    width: 200px;
    padding: var(--s2);
  }

  .item {
    position: relative;
    display: flex;
    flex: none;
    align-items: center;
    gap: 10px;
    height: 30px;
    padding: 0 10px;
    border-radius: var(--radius);
    color: var(--muted);
    font-weight: 500;
  }

  button.item:hover {
    background: var(--hover);
  }

  button.item[aria-current] {
    background: var(--pressed);
    color: var(--text);
  }

  .organization {
    gap: 7px;
    height: 34px;
    margin: 7px 0 var(--s3);
    padding-left: 6px;
  }

  strong {
    color: var(--text);
  }

  span.extra {
    display: flex;
  }

  .count {
    min-width: 18px;
    padding: 0 5px;
    border-radius: 9px;
    background: var(--accent);
    color: white;
    font-size: 11px;
    line-height: 18px;
    text-align: center;
  }

  .me {
    font-weight: 400;
  }

  .dot {
    flex: none;
    width: 7px;
    height: 7px;
    margin: 4px;
    border: 1.5px solid var(--muted);
    border-radius: 50%;
  }

  .dot.online {
    border: 0;
    background: var(--green);
  }

  @media (width < 940px) {
    nav {
      width: 51px;
    }

    .name {
      position: absolute;
      width: 1px;
      overflow: hidden;
      clip-path: inset(50%);
      white-space: nowrap;
    }

    .item .extra {
      display: none;
    }

    .count {
      position: absolute;
      top: -2px;
      left: 20px;
      min-width: 15px;
      padding: 0 var(--s1);
      font-size: 10px;
      line-height: 15px;
    }
  }
</style>
