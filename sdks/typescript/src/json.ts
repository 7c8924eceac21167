// JSON in which no digit is lost. Exact numbers pass through the built-in parser as marked strings, since Node 20
// has no JSON.rawJSON.

import { randomUUID } from "node:crypto";
import { Refused } from "./types.ts";

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const ONLY_A_NUMBER = new RegExp(`^${NUMBER}$`);
const TOKEN = new RegExp(String.raw`"[^"\\]*(?:\\.[^"\\]*)*(?:"(\s*:)?|\\?$)|(${NUMBER})(?!\s*:)`, "gs");
// It never leaves this process, so no text from outside can pose as a number.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g");

/** A number whose digits a JavaScript number would change, such as `10.50`. */
export class Decimal {
  readonly text: string;

  constructor(text: string) {
    if (!ONLY_A_NUMBER.test(text)) throw new TypeError(`${text} is not a JSON number`);
    this.text = text;
    Object.freeze(this);
  }

  toString(): string {
    return this.text;
  }

  valueOf(): number {
    return Number(this.text);
  }

  /** For `JSON.stringify`, which can keep the digits only in a string. */
  toJSON(): string {
    return this.text;
  }
}

/** Writes a `bigint` or a `Decimal` as a number, digit for digit. Refuses what JSON would silently drop. */
export function stringify(value: unknown): string {
  function mark(this: Record<string, unknown>, key: string, item: unknown) {
    const given = this[key];
    if (typeof given === "bigint" || given instanceof Decimal) return MARK + given.toString();
    if (isLostInJson(item)) throw new Refused("invalid", `the value of "${key}" cannot be shown to a reviewer as JSON`);
    return item;
  }
  try {
    return JSON.stringify(value ?? null, mark).replace(MARKED, "$1");
  } catch (error) {
    // Such as a value that holds itself.
    throw error instanceof Refused
      ? error
      : new Refused("invalid", `this cannot be shown to a reviewer as JSON: ${error}`);
  }
}

function isLostInJson(item: unknown): boolean {
  if (typeof item === "number") return !Number.isFinite(item);
  return typeof item === "function" || typeof item === "symbol" || item instanceof Map || item instanceof Set;
}

/** Reads a number as a `bigint` or a `Decimal` where a JavaScript number would change it. Refuses duplicate keys. */
export function parse(text: string): unknown {
  let keys = 0;
  const marked = text.replace(TOKEN, (token, colon?: string, number?: string) => {
    if (colon) keys += 1;
    return number && String(Number(number)) !== number ? `"${MARK}${number}"` : token;
  });
  // A reviver would do this walk at several times the cost.
  const unmarked = (item: unknown): unknown => {
    if (Array.isArray(item)) {
      for (let index = 0; index < item.length; index++) item[index] = unmarked(item[index]);
    } else if (isObject(item)) {
      const names = Object.keys(item);
      keys -= names.length;
      for (const name of names) item[name] = unmarked(item[name]);
    } else if (typeof item === "string" && item.startsWith(MARK)) {
      const number = item.slice(MARK.length);
      return /^-?[1-9]\d*$/.test(number) ? BigInt(number) : new Decimal(number);
    }
    return item;
  };
  let value: unknown;
  try {
    value = unmarked(JSON.parse(marked));
  } catch {
    throw new Refused("malformed", "this is not JSON");
  }
  if (keys !== 0) throw new Refused("invalid", "a duplicate key: two parsers could read it differently");
  return value;
}

/** Gives `value`, fresh from `parse`, the types that `model` has in the same places: JSON cannot tell `5n` from `5`. */
export function like<T>(value: unknown, model: T): T {
  if (typeof model === "bigint") return BigInt(String(value)) as T;
  if (model instanceof Decimal) return new Decimal(String(value)) as T;
  if (model instanceof Date) return new Date(String(value)) as T;
  if (Array.isArray(value) && Array.isArray(model)) {
    for (let index = 0; index < value.length; index++) value[index] = like(value[index], model[index]);
  } else if (isObject(value) && isObject(model) && !(value instanceof Decimal)) {
    for (const key of Object.keys(value)) value[key] = like(value[key], model[key]);
  }
  return (value === null && model === undefined ? undefined : value) as T;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
