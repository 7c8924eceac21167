// Measures the app from outside: its processes, and the screen itself.

import { execFileSync } from "node:child_process";
import { openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

/** The wall clock, which dbus-monitor also uses, in milliseconds. */
export const now = () => performance.timeOrigin + performance.now();

function tree(pid: number): number[] {
  const rows = String(execFileSync("ps", ["-e", "-o", "pid=,ppid="]))
    .trim()
    .split("\n");
  const pairs = rows.map((row) => row.trim().split(/ +/).map(Number) as [number, number]);
  const below = (parent: number): number[] => [
    parent,
    ...pairs.filter(([, own]) => own === parent).flatMap(([child]) => below(child)),
  ];
  return below(pid);
}

/** The proportional memory of a process and all below it, in MiB. */
export function memory(pid: number) {
  const pss = (each: number) =>
    Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${each}/smaps_rollup`, "utf8"))?.[1] ?? 0);
  return tree(pid).reduce((sum, each) => sum + pss(each) / 1024, 0);
}

/** The share of one core that they use over some seconds, in percent. */
export async function cpu(pid: number, seconds: number) {
  const used = () => {
    const threads = tree(pid).flatMap((each) =>
      readdirSync(`/proc/${each}/task`).map((id) => `/proc/${each}/task/${id}/schedstat`),
    );
    return new Map(threads.map((file) => [file, parseInt(readFileSync(file, "utf8"))]));
  };
  const before = used();
  await sleep(seconds * 1000);
  return (
    [...used()].reduce((sum, [thread, nanoseconds]) => sum + nanoseconds - (before.get(thread) ?? 0), 0) / seconds / 1e7
  );
}

const screen = openSync(`${homedir()}/Xvfb_screen0`, "r");

function bytes(at: number, count: number) {
  const buffer = Buffer.alloc(count);
  readSync(screen, buffer, 0, count, at);
  return buffer;
}

// The screen is an XWD file: a header, a table of colours, and rows of blue, green, red and a spare byte.
const header = bytes(0, 100);
const [FIRST_ROW, ROW] = [header.readUInt32BE(0) + 12 * header.readUInt32BE(76), header.readUInt32BE(48)];

/** When the pixel first has a colour that `wanted` accepts. */
export async function pixel(x: number, y: number, wanted: (red: number, blue: number) => boolean) {
  for (const end = now() + 30_000; now() < end; await sleep(1)) {
    const colour = bytes(FIRST_ROW + y * ROW + x * 4, 3);
    if (wanted(colour.readUInt8(2), colour.readUInt8(0))) return now();
  }
  throw new Error(`the pixel at ${x}, ${y} never changed`);
}
