// What the desktop around the app can see and do: its tray icon, its notifications, its windows and its keyring.
// It must run inside tests/desktop/headless.

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { run, until } from "../support/server.ts";

export const POPUP = "Sayso requests";
export const MAIN = "Sayso";

async function bus(name: string, path: string, method: string, ...values: string[]) {
  return (await run("gdbus", ["call", "--session", "-d", name, "-o", path, "-m", method, "--", ...values])).stdout;
}

const property = (name: string, path: string, owner: string, property: string) =>
  bus(name, path, "org.freedesktop.DBus.Properties.Get", owner, property);

export const xdotool = async (...words: (string | number)[]) => (await run("xdotool", words.map(String))).stdout.trim();

export const tray = {
  /** The icon's name on the bus, once the panel has it. */
  name() {
    const watcher = "org.kde.StatusNotifierWatcher";
    return until("a tray icon", async () => {
      const items = await property(watcher, "/StatusNotifierWatcher", watcher, "RegisteredStatusNotifierItems");
      return /'([^'/]+)/.exec(items)?.[1];
    });
  },

  async property(name: string) {
    return property(await this.name(), "/StatusNotifierItem", "org.kde.StatusNotifierItem", name);
  },

  says(words: string) {
    return until(`the tray to say ${words}`, async () =>
      (await this.property("ToolTip").catch(String)).includes(words),
    );
  },

  click: () => xdotool("mousemove", 1426, 14, "click", 1),

  /** Each label, with its item's id. */
  async menu() {
    const layout = await bus(await this.name(), "/MenuBar", "com.canonical.dbusmenu.GetLayout", "0", "-1", "['label']");
    return new Map(
      [...layout.matchAll(/\((\d+), \{'label': <(['"])(.*?)\2>/g)].map(([, id, , label]) => [label ?? "", id ?? ""]),
    );
  },

  async choose(start: string) {
    const [, id] = await until(`the item ${start}`, async () =>
      [...(await this.menu())].find(([label]) => label.startsWith(start)),
    );
    await bus(await this.name(), "/MenuBar", "com.canonical.dbusmenu.Event", id, "clicked", "<0>", "0");
  },
};

export const windows = {
  async isShown(title: string) {
    return Boolean(await xdotool("search", "--onlyvisible", "--name", `^${title}$`).catch(() => ""));
  },

  focus: () => xdotool("getactivewindow", "getwindowname").catch(() => ""),

  focused(title: string) {
    return until(`${title} to have the focus`, async () => (await this.focus()) === title);
  },

  hidden(title: string) {
    return until(`${title} to go`, async () => !(await this.isShown(title)));
  },

  async close(title: string) {
    await xdotool("search", "--onlyvisible", "--name", `^${title}$`, "windowactivate", "--sync");
    await until(`${title} to close`, async () => {
      // A new desktop now and then loses the first key that it is sent.
      if ((await this.focus()) === title) await xdotool("key", "alt+F4");
      return until("it to go", async () => !(await this.isShown(title)), 5).catch(() => false);
    });
  },

  async place(title: string) {
    const text = await xdotool("search", "--onlyvisible", "--name", `^${title}$`, "getwindowgeometry", "--shell");
    const read = (name: string) => Number(new RegExp(`^${name}=(-?\\d+)`, "m").exec(text)?.[1]);
    return { x: read("X"), y: read("Y"), width: read("WIDTH"), height: read("HEIGHT") };
  },
};

/** The calls of one method on the session bus. */
export class Calls {
  /** When each was made, in milliseconds since 1970, and its values as dbus-monitor prints them. */
  readonly all: { at: number; text: string }[] = [];
  #monitor?: ChildProcess;

  static async of(method: string) {
    const calls = new Calls();
    const monitor = spawn("dbus-monitor", [`type=method_call,member=${method}`], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const lines = createInterface(monitor.stdout).on("line", (line) => {
      const [at, last] = [/^method call time=([\d.]+)/.exec(line)?.[1], calls.all.at(-1)];
      if (at) calls.all.push({ at: Number(at) * 1000, text: "" });
      else if (last) last.text += `${line}\n`;
    });
    calls.#monitor = monitor;
    await once(lines, "line");
    return calls;
  }

  with(words: string) {
    return until(`a call with ${words}`, () => this.all.find(({ text }) => text.includes(words)));
  }

  stop() {
    this.#monitor?.kill();
  }
}

export const notifications = {
  showing(count: number) {
    const shown = async () => Number((await run("dunstctl", ["count", "displayed"])).stdout);
    return until(`${count} notifications`, async () => (await shown()) === count);
  },
  press: (label: string) => run("press-notification", [label]),
  dismiss: () => run("dunstctl", ["close-all"]),
};

/** Every token that the app has put in the keyring. */
export async function keptTokens() {
  const { stdout } = await run("secret-tool", ["search", "--all", "service", "Sayso"]);
  return stdout.match(/sayso_member_\S+/g) ?? [];
}

/** The app by itself, with no WebDriver. */
export function start(env: NodeJS.ProcessEnv, ...words: string[]) {
  const child = spawn("sayso-desktop", words, { env, stdio: ["ignore", "inherit", "inherit"] });
  return Object.assign(child, { ended: once(child, "exit") });
}
