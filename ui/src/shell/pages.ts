import Bot from "@lucide/svelte/icons/bot";
import ChartColumn from "@lucide/svelte/icons/chart-column";
import History from "@lucide/svelte/icons/history";
import Inbox from "@lucide/svelte/icons/inbox";
import ScrollText from "@lucide/svelte/icons/scroll-text";
import Settings from "@lucide/svelte/icons/settings";
import Users from "@lucide/svelte/icons/users";

import type { Account } from "../generated";
import { app, may } from "../inbox.svelte";

const readsAnyQueue = () => app.accounts.some((account) => may(account, "approval.view"));

const PAGES = [
  { name: "Inbox", icon: Inbox, isOpen: readsAnyQueue },
  { name: "History", icon: History, isOpen: readsAnyQueue },
  { name: "Insights", icon: ChartColumn, isOpen: (account: Account) => may(account, "approval.view") },
  { name: "Agents", icon: Bot, isOpen: (account: Account) => may(account, "agents.create") },
  { name: "People", icon: Users, isOpen: (account: Account) => may(account, "members.manage") },
  { name: "Audit", icon: ScrollText, isOpen: (account: Account) => may(account, "audit.read") },
  { name: "Settings", icon: Settings, isOpen: () => true },
] as const;

export type PageName = (typeof PAGES)[number]["name"];

/** The pages that a member's permissions allow. */
export const pagesFor = (account: Account) => PAGES.filter((page) => page.isOpen(account));
