// The state of something that takes time: a value that is loading, or an action that is under way.

import type { Failure } from "./generated";

export function failureOf(error: unknown): Failure {
  if (error instanceof Error) return { code: "system", message: error.message };
  return typeof error === "string" ? { code: "system", message: error } : (error as Failure);
}

/** Loads again whenever what `load` reads changes, and keeps the last value on screen meanwhile. */
export class Query<T> {
  value = $state.raw<T>();
  failure = $state.raw<Failure>();
  #reloads = $state(0);
  #started = 0;
  #shown = 0;

  constructor(load: () => Promise<T>) {
    $effect(() => {
      void this.#reloads;
      const turn = ++this.#started;
      const show = (value: T | undefined, failure?: Failure) => {
        if (turn > this.#shown) [this.#shown, this.value, this.failure] = [turn, value, failure];
      };
      load().then(show, (error) => show(undefined, failureOf(error)));
    });
  }

  readonly reload = () => void this.#reloads++;
}

/** Runs one action at a time, and keeps its failure for the form that started it. */
export class Task {
  busy = $state(false);
  failure = $state.raw<Failure>();

  async run(action: () => Promise<unknown>): Promise<boolean> {
    if (this.busy) return false;
    [this.busy, this.failure] = [true, undefined];
    try {
      await action();
      return true;
    } catch (error) {
      this.failure = failureOf(error);
      return false;
    } finally {
      this.busy = false;
    }
  }
}

type Mood = "done" | "doubtful" | "failed";

export const toasts = $state<{ id: number; text: string; mood: Mood }[]>([]);
let lastToast = 0;

export function toast(text: string, mood: Mood = "done") {
  const id = ++lastToast;
  toasts.splice(0, toasts.length - 2);
  toasts.push({ id, text, mood });
  if (mood !== "failed") setTimeout(() => dismissToast(id), 5000);
}

export function dismissToast(id: number) {
  const index = toasts.findIndex((shown) => shown.id === id);
  if (index >= 0) toasts.splice(index, 1);
}

/** For an action with no form of its own: a failure becomes a toast. */
export async function attempt<T>(action: Promise<T>, done?: string): Promise<T | undefined> {
  try {
    const value = await action;
    if (done) toast(done);
    return value;
  } catch (error) {
    toast(failureOf(error).message, "failed");
  }
}
