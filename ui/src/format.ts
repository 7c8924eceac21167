import type { Text } from "./generated";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const instants = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export const date = (time: string) => dates.format(new Date(time));
export const moment = (time: string) => moments.format(new Date(time));
export const instant = (time: string) => instants.format(new Date(time));
export const number = (value: number) => value.toLocaleString("en");
export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
/** A wire name such as `external_communication`, as a label. */
export const label = (name: string) => capital(name.replaceAll("_", " "));
export const initial = (name: string) => [...name][0] ?? "";

export const plain = (text: Text) => text.map((span) => (typeof span === "string" ? span : `⟨${span.mark}⟩`)).join("");

/** The names in a field that takes several, separated by commas. */
export const names = (typed: string) =>
  typed
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);

export function length(ms: number): string {
  if (ms < MINUTE) return `${ms < 10_000 ? Math.round(ms / 100) / 10 : Math.floor(ms / 1000)} s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.floor(ms / HOUR)} h` : `${Math.floor(ms / DAY)} days`;
}

export function ago(time: string, now: number): string {
  const ms = now - Date.parse(time);
  if (ms < MINUTE) return "just now";
  return ms < 7 * DAY ? `${length(ms)} ago` : date(time);
}

export function countdown(until: string, now: number): string {
  const ms = Math.max(0, Date.parse(until) - now);
  if (ms >= HOUR) return length(ms);
  return `${Math.floor(ms / MINUTE)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;
}

/** The instant at which a local day begins, some days after `day`, which is today or a date such as 2027-01-04. */
export function dayStart(days: number, day?: string): string {
  const start = day ? new Date(`${day}T00:00`) : new Date();
  return new Date(start.getFullYear(), start.getMonth(), start.getDate() + days).toISOString();
}
