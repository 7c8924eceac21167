// The one door to the Rust side: typed commands out, snapshots in.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { getCurrentWebviewWindow } from "@tauri-apps/api/webviewWindow";
import { createSubscriber } from "svelte/reactivity";

import type { Account, Command, Permission, Replies, Snapshot, Target, Window } from "./generated";

export const thisWindow = getCurrentWebviewWindow().label as Window;

/** Rejects with a `Failure`. */
export function ask<C extends Command>(command: C): Promise<Replies[C["command"]]> {
  return invoke("inbox", { command });
}

class App {
  /** Set before anything is drawn. */
  snapshot = $state.raw<Snapshot>(null as never);
  /** Lists and cards load again when it moves, which in a storm of changes is ten times a second at most. */
  revision = $state(0);
  #resting = false;
  readonly accounts = $derived(this.snapshot.accounts);
  readonly waiting = $derived(this.accounts.reduce((sum, account) => sum + account.waiting, 0));
  readonly visible = $derived(this.snapshot[thisWindow].visible);
  /** Grows each time that this window is asked to show itself. */
  readonly visits = $derived(this.snapshot[thisWindow].serial);

  async connect() {
    const take = (next: Snapshot) => {
      if (!this.snapshot || next.serial > this.snapshot.serial) this.snapshot = next;
      this.#catchUp();
    };
    await listen<Snapshot>("snapshot", (event) => take(event.payload));
    take(await ask({ command: "snapshot" }));
  }

  #catchUp() {
    if (this.#resting || this.revision === this.snapshot.revision) return;
    [this.revision, this.#resting] = [this.snapshot.revision, true];
    setTimeout(() => {
      this.#resting = false;
      this.#catchUp();
    }, 100);
  }

  account(organization: string): Account | undefined {
    return this.accounts.find((account) => account.me.organization_id === organization);
  }
}

export const app = new App();

export const may = (account: Account | undefined, permission: Permission) =>
  account?.me.permissions.includes(permission) ?? false;

export const keyOf = (target: Target | undefined) => (target ? `${target.organization}-${target.request}` : "");

const everySecond = createSubscriber((update) => {
  const timer = setInterval(update, 1000);
  return () => clearInterval(timer);
});

/** The time, on an organization's server when one is named. It ticks only while the window is shown. */
export function now(organization = ""): number {
  if (app.visible) everySecond();
  return Date.now() + (app.account(organization)?.clock_offset ?? 0);
}
