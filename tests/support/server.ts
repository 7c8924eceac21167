// A real `sayso serve` on a scratch database, and its admin. The program is the first `sayso` on the PATH.

import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const run = promisify(execFile);

/** The first truthy value of `probe`. */
export async function until<T>(what: string, probe: () => T | Promise<T>, seconds = 90): Promise<NonNullable<T>> {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`timed out waiting for ${what}`);
}

export class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "sayso-"));
  readonly database = `sqlite://${this.folder}/server.db`;
  url = "";
  admin = "";
  /** All that it has logged, if it was started to keep that. */
  log = "";
  #keepsLog = false;
  #process?: ChildProcess;

  static async start({ keepsLog = false } = {}) {
    const server = new Server();
    server.#keepsLog = keepsLog;
    const create = ["org", "create", "Example", "--admin", "ana@example.com", "--json"];
    server.admin = JSON.parse((await run("sayso", [...create, "--database", server.database])).stdout).token;
    await server.serve();
    return server;
  }

  async serve(address = "127.0.0.1:0") {
    const options = [
      "--database",
      this.database,
      "--listen",
      address,
      "--log",
      this.#keepsLog ? "trace" : "error",
      "--json",
    ];
    const child = spawn("sayso", ["serve", ...options], { stdio: ["ignore", "pipe", "pipe"] });
    child.stderr.on("data", (text) => (this.#keepsLog ? (this.log += text) : process.stderr.write(text)));
    this.#process = child;
    let greeting = "";
    child.stdout.on("data", (text) => (greeting += text));
    this.url = await until("the server to listen", () => /"(http:[^"]+)"/.exec(greeting)?.[1]);
  }

  async kill() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
    this.#process = undefined;
  }

  async stop() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  async text(method: string, path: string, body?: unknown, token = this.admin) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text;
  }

  async call(method: string, path: string, body?: unknown, token = this.admin) {
    return JSON.parse(await this.text(method, path, body, token));
  }

  /** Makes an agent, and returns its key. */
  async agent(name: string, policy: object): Promise<string> {
    return (await this.call("POST", "/agents", { name, policy })).token;
  }

  /** The newest pending request that `wanted` accepts, once there is one. */
  pending(wanted: (json: string) => boolean = () => true) {
    return until("a pending request", async () => {
      const { requests } = await this.call("GET", "/requests?status=pending");
      return requests.find((request: unknown) => wanted(JSON.stringify(request)));
    });
  }

  decide({ id, digest }: { id: string; digest: string }, action: string, more: object = {}) {
    return this.call("POST", `/requests/${id}/decision`, { digest, action, ...more });
  }
}
