// The real `sayso-desktop`, driven through WebKitWebDriver by what a person sees: labels, text, clicks and keys.
// It must run inside tests/desktop/headless.

import assert from "node:assert/strict";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import axe from "axe-core";
import { Builder, error, type WebDriver, type WebElement } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

import type { Command, Replies } from "../../../ui/src/generated/index.ts";
import { run, until } from "../../support/server.ts";

export { Key } from "selenium-webdriver";

const PATIENCE_SECONDS = Number(process.env.PATIENCE ?? 60);

/** Runs in the window: the usable control that has this name, within the dialog when one is open. */
function findControl(selector: string, name: string) {
  const scope = [...document.querySelectorAll("[role=dialog]")].at(-1) ?? document;
  const isNamed = (control: HTMLInputElement) => {
    const copy = (control.labels?.[0]?.firstElementChild ?? control).cloneNode(true) as Element;
    copy.querySelectorAll("[aria-hidden=true]").forEach((hidden) => hidden.remove());
    const names = [control.getAttribute("aria-label"), control.title, copy.textContent?.trim()];
    return names.includes(name) || (name.endsWith("*") && copy.textContent?.trim().startsWith(name.slice(0, -1)));
  };
  const controls = [...scope.querySelectorAll<HTMLInputElement>(selector)];
  return controls.find((control) => isNamed(control) && !control.matches(":disabled, [aria-disabled=true]"));
}

/** WebDriver can wait for ever on a window that has been hidden. */
function answered<T>(call: Promise<T>) {
  const silence = sleep(PATIENCE_SECONDS * 1000, undefined, { ref: false });
  return Promise.race([call, silence.then(() => Promise.reject(new Error("WebDriver does not answer")))]);
}

export class App {
  /** The user's data and settings, which a restart keeps. */
  readonly environment: NodeJS.ProcessEnv;
  driver!: WebDriver;
  #service?: ChildProcess;
  #label = "main";
  #main?: string;

  constructor(environment: NodeJS.ProcessEnv = {}) {
    assert.match(homedir(), /sayso-desktop\./, "run this inside tests/desktop/headless");
    const own = mkdtempSync(join(homedir(), "user-"));
    this.environment = {
      ...process.env,
      XDG_DATA_HOME: `${own}/data`,
      XDG_CONFIG_HOME: `${own}/config`,
      ...environment,
    };
  }

  /** Starts the program, and turns to its main window. Once it is set up, only a link makes it open one. */
  async start(...args: string[]) {
    const [port, binary] = [await findFreePort(), (await run("which", ["sayso-desktop"])).stdout.trim()];
    const env = { ...this.environment, TAURI_WEBVIEW_AUTOMATION: "true" };
    this.#service = spawn("WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore", detached: true });
    // The desktop ends these when it ends.
    appendFileSync(join(homedir(), "leaders"), `${this.#service.pid}\n`);
    const address = `http://127.0.0.1:${port}`;
    await until("WebKitWebDriver", () => fetch(`${address}/status`).catch(() => undefined));
    const capabilities = { browserName: "wry", "webkitgtk:browserOptions": { binary, args } };
    this.driver = await new Builder().usingServer(address).withCapabilities(capabilities).build();
    await this.driver.manage().setTimeouts({ script: PATIENCE_SECONDS * 1000 });
    this.#main = undefined;
    await this.turnTo("main");
    return this;
  }

  /** Ends the program as a power cut would. */
  async stop() {
    const service = this.#service;
    this.#service = undefined;
    if (!service?.pid) return;
    process.kill(-service.pid, "SIGKILL");
    await once(service, "exit");
    // Until the bus has noticed, the next start would hand itself over to this one.
    const bus = [
      "call",
      "--session",
      "--dest",
      "org.freedesktop.DBus",
      "--object-path",
      "/",
      "--method",
      "org.freedesktop.DBus.ListNames",
    ];
    await until("the program to end", async () => !(await run("gdbus", bus)).stdout.includes("app.sayso.desktop"));
  }

  /** Starts the program a second time, which hands its arguments to the one that is running. */
  launchAgain(...args: string[]) {
    return run("sayso-desktop", args, { env: this.environment });
  }

  /** Gives the inbox a command, as the page would. */
  ask<C extends Command>(command: C): Promise<Replies[C["command"]]> {
    return this.driver.executeScript("return __TAURI_INTERNALS__.invoke('inbox', { command: arguments[0] })", command);
  }

  /** Sends what follows to this window, once it is on screen. */
  async turnTo(label: "main" | "popup") {
    this.#label = label;
    const isShown = `return !document.hidden && document.querySelector("main") && __TAURI_INTERNALS__.metadata.currentWindow.label`;
    await this.#until(`the ${label} window`, async () => {
      const known = label === "main" && this.#main;
      for (const handle of known ? [known] : await this.driver.getAllWindowHandles()) {
        await this.driver.switchTo().window(handle);
        if ((await this.driver.executeScript(isShown)) !== label) continue;
        if (label === "main") this.#main = handle;
        return true;
      }
    });
  }

  async openPopup() {
    await this.launchAgain("--popup");
    await this.turnTo("popup");
  }

  async hidePopup() {
    // The click comes after WebDriver has had its answer, so that it never waits on a hidden page.
    await this.offered("Hide");
    const hide = await this.driver.executeScript<WebElement>(findControl, "button", "Hide");
    await this.driver.executeScript((button: HTMLElement) => void setTimeout(() => button.click(), 50), hide);
    await until("the popup to hide", () =>
      this.#windowId().then(
        () => false,
        () => true,
      ),
    );
  }

  /** Clicks the button with this label, or that starts so when the label ends in `*`, once it can be clicked. */
  click(name: string, selector = "button, [role=option], [role=menuitem]") {
    return this.#use(selector, name, async (control) => {
      await this.driver.executeScript((it: Element) => it.scrollIntoView({ block: "nearest" }), control);
      await control.click();
    });
  }

  /** Picks an option of the named group of radio buttons. */
  pick(group: string, option: string) {
    return this.click(option, `[role=radiogroup][aria-label="${group}"] button`);
  }

  choose(list: string, option: string) {
    return this.click(option, `select[aria-label="${list}"] option`);
  }

  fill(name: string, text: string) {
    return this.#use("input, textarea, [role=slider]", name, async (field) => {
      await this.driver.executeScript((it: HTMLInputElement) => (it.focus(), it.select?.()), field);
      await field.sendKeys(text);
    });
  }

  async press(...keys: string[]) {
    await this.driver
      .actions()
      .sendKeys(...keys)
      .perform();
  }

  /** Whether a button with this label can be clicked at this moment. */
  async offers(name: string) {
    return Boolean(await this.driver.executeScript(findControl, "button", name));
  }

  /** Waits until a button with this label can be clicked. */
  offered(name: string) {
    return this.#until(`the button ${name}`, () => this.offers(name));
  }

  /** The text on screen, with each run of white space as one space. */
  async text(selector = "body") {
    const read = (selector: string) =>
      [...document.querySelectorAll<HTMLElement>(selector)].map((it) => it.innerText).join(" ");
    return (await this.driver.executeScript<string>(read, selector)).replace(/\s+/g, " ").trim();
  }

  /** Waits for a text, and returns what matched. */
  sees(wanted: string | RegExp, selector?: string): Promise<string> {
    return this.#until(`the text ${wanted}`, async () => {
      const text = await this.text(selector);
      return typeof wanted === "string" ? text.includes(wanted) && wanted : wanted.exec(text)?.[0];
    }) as Promise<string>;
  }

  async stopsSeeing(unwanted: string, selector?: string) {
    await this.#until(`the text ${unwanted} to go`, async () => !(await this.text(selector)).includes(unwanted));
  }

  async join(invite: string) {
    await this.fill("Invite link", invite);
    await this.click("Join");
    await this.stopsSeeing("Paste the invite");
  }

  /** Answers the system's dialog that asks where to save. */
  async saveAs(path: string) {
    const dialog = ["search", "--sync", "--onlyvisible", "--name", "^(Save|Export)"];
    await run("xdotool", [...dialog, "windowactivate", "--sync"], { timeout: PATIENCE_SECONDS * 1000 });
    await run("xdotool", ["key", "ctrl+a", "type", path]);
    await run("xdotool", ["key", "Return"]);
    await this.sees(`to ${path}`);
  }

  async resize(width: number, height: number) {
    const scale = await this.driver.executeScript<number>("return devicePixelRatio");
    await run("xdotool", ["windowsize", await this.#windowId(), `${width * scale}`, `${height * scale}`]);
    await this.#until("the new size", async () => (await this.driver.executeScript("return innerWidth")) === width);
  }

  /** Waits until nothing is loading or moving. */
  async settle() {
    await this.stopsSeeing("Loading…");
    await this.driver.executeAsyncScript(async (done: () => void) => {
      await new Promise((next) => requestAnimationFrame(() => requestAnimationFrame(next)));
      const ending = document.getAnimations().filter((it) => it.effect?.getTiming().iterations !== Infinity);
      await Promise.allSettled(ending.map((it) => it.finished));
      done();
    });
  }

  /** Saves the present window as the screen shows it. */
  async screenshot(path: string) {
    await run("dunstctl", ["close-all"]);
    const id = await this.#windowId();
    // A click through WebDriver leaves things hovered until the real pointer moves.
    await run("xdotool", ["mousemove", "--window", id, "2", "2", "mousemove", "--window", id, "4", "4"]);
    await this.settle();
    await run("import", ["-window", id, path]);
  }

  async #windowId() {
    const title = this.#label === "main" ? "^Sayso$" : "^Sayso requests$";
    return (await run("xdotool", ["search", "--onlyvisible", "--name", title])).stdout.trim();
  }

  /** What axe-core finds wrong with the window, one line for each element. */
  async violations(): Promise<string[]> {
    await this.settle();
    if (await this.driver.executeScript("return !window.axe")) await this.driver.executeScript(axe.source);
    return this.driver.executeAsyncScript(`
      const line = (rule) => (node) => rule.id + " at " + node.target + ": " + node.failureSummary;
      axe.run({ resultTypes: ["violations"] })
        .then(({ violations }) => violations.flatMap((rule) => rule.nodes.map(line(rule))), (error) => [String(error)])
        .then(arguments[0]);`);
  }

  async #use(selector: string, name: string, act: (control: WebElement) => Promise<void>) {
    await this.#until(`the control ${name}`, async () => {
      const control = await this.driver.executeScript<WebElement | null>(findControl, selector, name);
      if (control) await act(control);
      return Boolean(control);
    });
  }

  async #until<T>(what: string, probe: () => Promise<T>) {
    // The page may be redrawn between finding an element and using it.
    const redrawn = [
      error.StaleElementReferenceError,
      error.NoSuchWindowError,
      error.ElementClickInterceptedError,
      error.ElementNotInteractableError,
    ];
    const patient = () =>
      probe().catch((failure) =>
        redrawn.some((kind) => failure instanceof kind) ? undefined : Promise.reject(failure),
      );
    return until(what, () => answered(patient()), PATIENCE_SECONDS).catch(async (failure) => {
      const text = await answered(this.text()).catch(String);
      throw new Error(`${what}: ${failure.message}. The window says: ${text}`, { cause: failure });
    });
  }
}
