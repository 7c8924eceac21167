// An admin's shell, in a scratch folder, with a server of its own.

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Cluster, timed, type Call } from "../support/cluster.ts";

export interface Cost {
  ms: number;
  mib: number;
}

export class Shell {
  readonly admin: Call;
  readonly #cluster: Cluster;
  readonly #token: string;
  readonly #folder = mkdtempSync(join(tmpdir(), "sayso-cli-"));

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#token = cluster.found();
    this.admin = cluster.as(this.#token);
  }

  /** Makes an agent, and returns its way to the server. */
  async agent(name: string, policy: object = {}): Promise<Call> {
    return this.#cluster.as((await this.admin("POST", "/v1/agents", { name, policy })).token);
  }

  write(name: string, content: string): void {
    writeFileSync(join(this.#folder, name), content);
  }

  /** Runs a line that has `sayso` in it once, for the whole line's time and the peak memory of `sayso`. */
  async cost(line: string): Promise<Cost> {
    const env = { PATH: process.env.PATH, HOME: this.#folder, SAYSO_URL: this.#cluster.urls[0] };
    const watched = `{ ${line.replace("sayso ", "command time -f %M -o peak sayso ")}; } >/dev/null`;
    const options = { cwd: this.#folder, env: { ...env, SAYSO_TOKEN: this.#token } };
    const ms = await timed(() => promisify(execFile)("sh", ["-c", watched], options));
    return { ms, mib: Number(readFileSync(join(this.#folder, "peak"), "utf8")) / 1024 };
  }

  close(): void {
    this.#cluster.stop();
    rmSync(this.#folder, { recursive: true });
  }
}
