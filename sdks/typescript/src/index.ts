export { Sayso, type GuardOptions, type Options, type Question } from "./client.ts";
export { Decimal, parse, stringify } from "./json.ts";
export * from "./types.ts";
