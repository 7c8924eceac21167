// A letter that leads to a decision counts only when it stands alone, since it may be the start of a stray word.

import { onDestroy } from "svelte";
import { on } from "svelte/events";

import { keyOf, looseKey } from "../keys";
import { toast } from "../work.svelte";

/** Longer than the gap between two letters of a word. */
const ALONE_MS = 450;
const TYPED = /^(.|Enter|Tab|Backspace)$/u;

export class LoneKey {
  /** The key that has been pressed, and acts unless another follows. */
  waiting = $state("");
  #acts: (() => unknown)[] = [];
  #next?: () => unknown;
  #timer?: number;
  #typedAt = -Infinity;
  #inWord = false;

  constructor() {
    $effect(() => on(window, "keydown", (event) => this.#hear(event), { capture: true }));
    // Whoever turns to something else has finished typing.
    $effect(() => on(window, "pointerdown", this.#act, { capture: true }));
    $effect(() => on(window, "blur", this.#act));
    onDestroy(() => this.#forget());
  }

  /** Called as `key` goes down. `next` is what a J straight after it does, once it has acted. */
  press(key: string, act: () => unknown, next?: () => unknown) {
    if (this.#inWord) return;
    [this.waiting, this.#acts, this.#next] = [key, [act], next];
    this.#timer = setTimeout(this.#act, ALONE_MS);
  }

  #hear(event: KeyboardEvent) {
    if (event.key === "Escape" && this.waiting) {
      event.preventDefault();
      this.#forget();
      toast("Taken back. Nothing was decided.", "doubtful");
    }
    if (event.repeat || event.ctrlKey || event.altKey || event.metaKey || !TYPED.test(event.key)) return;
    this.#inWord = event.timeStamp - this.#typedAt < ALONE_MS;
    if (looseKey(event) !== undefined) this.#typedAt = event.timeStamp;
    if (!this.waiting) return;
    event.preventDefault();
    const [key, acts, next] = [this.waiting, this.#acts, this.#next];
    this.#forget();
    if (next && keyOf(event) === "j") {
      [this.waiting, this.#acts, this.#next] = [key, [...acts, next], undefined];
      this.#timer = setTimeout(this.#act, ALONE_MS);
    } else {
      toast(`That looked like typing, so nothing was done. Press ${key.toUpperCase()} by itself.`, "doubtful");
    }
  }

  readonly #act = () => {
    const acts = this.#acts;
    this.#forget();
    acts.forEach((act) => act());
  };

  #forget() {
    clearTimeout(this.#timer);
    [this.waiting, this.#acts] = ["", []];
  }
}
