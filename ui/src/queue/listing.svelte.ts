// A list of requests of any length, fetched around what is in sight, and the one that is selected.

import { untrack } from "svelte";

import type { Listed, Page, Place, Target } from "../generated";
import { app, keyOf } from "../inbox.svelte";
import { attempt, Query } from "../work.svelte";

const STEP = 40;

type Fetch = (offset: number, limit: number, locate?: Target) => Promise<Page>;

export class Listing {
  /** It changes only when the user moves, or when there was none. */
  selected = $state.raw<Target>();
  /** The key of the request whose reason field is open. */
  rejecting = $state("");
  readonly page: Query<Page & { offset: number; located: string }>;
  #fetch: Fetch;
  #step = $state(0);
  /** Where the selected request last stood. Once it has left the list, the one after it stands there. */
  #lastPosition = 0;

  constructor(fetch: Fetch) {
    this.#fetch = fetch;
    this.page = new Query(async () => {
      void app.revision;
      const [offset, selected] = [Math.max(0, this.#step - 1) * STEP, this.selected];
      return { ...(await fetch(offset, 3 * STEP, selected)), offset, located: keyOf(selected) };
    });
    $effect(() => {
      const first = this.page.value?.located === "" ? this.page.value.rows[0] : undefined;
      untrack(() => (this.selected ??= first?.target));
    });
    $effect(() => {
      this.#lastPosition = this.position ?? this.#lastPosition;
    });
  }

  get total() {
    return this.page.value?.total ?? 0;
  }

  get position(): number | undefined {
    const [page, key] = [this.page.value, keyOf(this.selected)];
    const index = page?.rows.findIndex((row) => keyOf(row.target) === key) ?? -1;
    if (page && index >= 0) return page.offset + index;
    return (page?.located === key ? page.position : null) ?? undefined;
  }

  /** The row to keep in sight. */
  get anchor() {
    return this.position ?? this.#lastPosition;
  }

  /** Whether the list holds any request but the selected one. */
  get hasOthers() {
    return this.total > (this.position === undefined ? 0 : 1);
  }

  row(index: number): Listed | undefined {
    return this.page.value?.rows[index - this.page.value.offset];
  }

  scrolledTo(index: number) {
    this.#step = Math.floor(index / STEP);
  }

  /** Starts again from the top, as when a filter changes. */
  reset() {
    [this.selected, this.#step, this.#lastPosition] = [undefined, 0, 0];
    this.page.reload();
  }

  visit(place: Place) {
    if (place.page === "request")
      [this.selected, this.rejecting] = [place.target, place.reject ? keyOf(place.target) : ""];
    else if (this.position === undefined) this.reset();
  }

  readonly move = (by: 1 | -1) => {
    // The history cannot say where a request stands that has been scrolled far away.
    const hasLeft = this.position === undefined && (this.row(this.#lastPosition) || this.#lastPosition >= this.total);
    const wanted = (this.position ?? this.#lastPosition) + (hasLeft ? Math.min(by, 0) : by);
    return this.#select(Math.max(0, Math.min(wanted, this.total - 1)));
  };

  /** The next request, going round to the first after the last. */
  readonly next = () => (this.position === this.total - 1 ? this.#select(0) : this.move(1));

  async #select(index: number) {
    const row = this.row(index) ?? (await attempt(this.#fetch(index, 1)))?.rows[0];
    if (row) [this.selected, this.#lastPosition] = [row.target, index];
  }
}
