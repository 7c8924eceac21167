// Keeps a key or a click that was meant for something else from deciding, and times how long a card was read.

import { untrack } from "svelte";
import { on } from "svelte/events";
import { SvelteMap, SvelteSet } from "svelte/reactivity";

import { app } from "../inbox.svelte";
import { looseKey } from "../keys";

const PAUSE_MS = 500;

export class Guard {
  armed = $state(false);

  /** `showing` names what is on screen, and is null while that is not yet all there. */
  constructor(showing: () => string | null) {
    const shown = $derived(showing());
    let doubts = $state(0);
    const doubt = () => ([this.armed, doubts] = [false, doubts + 1]);
    $effect(() => on(window, "focus", doubt));
    // Someone who is typing words, into a field that has gone or another window, will soon type an A.
    $effect(() =>
      on(window, "keydown", (event) => {
        const key = looseKey(event);
        if (key === undefined) return;
        // A press that is ignored starts the pause again, so that drumming on a key never gets through.
        if (!this.armed || !/^[ajknrvxX1-9]$/.test(key)) doubt();
      }),
    );
    $effect(() => {
      void [app.visits, doubts];
      this.armed = false;
      if (shown === null || !app.visible) return;
      const timer = setTimeout(() => (this.armed = true), PAUSE_MS);
      return () => clearTimeout(timer);
    });
  }
}

/** For each card that has been on screen, by its digest, how long it was before it last left. */
const readBefore = new SvelteMap<string, number>();
let reading: { digest: string; since: number } | undefined;

/** Counts the time that a card is on screen, until the returned function is called. */
export function startReading(digest: string) {
  reading = { digest, since: performance.now() };
  const seen = setTimeout(() => readBefore.set(digest, readBefore.get(digest) ?? 0), PAUSE_MS);
  return () =>
    untrack(() => {
      clearTimeout(seen);
      if (readBefore.has(digest)) readBefore.set(digest, readMs(digest));
      if (reading?.digest === digest) reading = undefined;
    });
}

/** The digests of the cards whose last row has been in sight. */
export const readToEnd = new SvelteSet<string>();

export const wasSeen = (digest: string) => readBefore.has(digest) && readToEnd.has(digest);

export function readMs(digest: string): number {
  const current = reading?.digest === digest ? performance.now() - reading.since : 0;
  return Math.min(2 ** 32 - 1, Math.round((readBefore.get(digest) ?? 0) + current));
}
