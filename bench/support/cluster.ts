// Release servers on a scratch database, a quick client for them, and the arithmetic of timings.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { Pool } from "undici";

export type Engine = "sqlite" | "postgres";
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each route answers with its own shape
export type Call = (method: string, path: string, body?: unknown) => Promise<any>;

export const engines = (process.env.ENGINES ?? "sqlite postgres").split(" ") as Engine[];

const pools = new Map<string, Pool>();

function poolOf(url: string): Pool {
  const pool = pools.get(url) ?? new Pool(url, { keepAliveMaxTimeout: 60_000, keepAliveTimeout: 60_000 });
  pools.set(url, pool);
  return pool;
}

export function caller(url: string, token: string): Call {
  const pool = poolOf(url);
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return async (method, path, body) => {
    const reply = await pool.request({ method, path, headers, body: JSON.stringify(body) });
    const text = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${text}`);
    return text.startsWith("{") && String(reply.headers["content-type"]) === "application/json"
      ? JSON.parse(text)
      : text;
  };
}

export class Cluster {
  readonly urls: string[] = [];
  readonly #nodes: ChildProcess[] = [];
  readonly #folder = mkdtempSync(join(tmpdir(), "sayso-bench-"));
  #database = `sqlite://${this.#folder}/sayso.db`;
  #cleanUp = (): void => rmSync(this.#folder, { recursive: true, force: true });

  static async start(engine: Engine, nodes = 1): Promise<Cluster> {
    const cluster = new Cluster();
    process.on("exit", () => cluster.stop());
    if (engine === "postgres") cluster.#usePostgres();
    for (let n = 0; n < nodes; n++) {
      const options = ["--listen", "127.0.0.1:0", "--log", "error", "--json", "--allow-private-targets"];
      const node = spawn("sayso", ["serve", "--database", cluster.#database, ...options], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      cluster.#nodes.push(node);
      cluster.urls.push(JSON.parse(String(await once(node.stdout, "data"))).url);
    }
    return cluster;
  }

  #usePostgres(): void {
    const name = `bench_${randomUUID().slice(0, 8)}`;
    const removeFolder = this.#cleanUp;
    psql(process.env.SAYSO_TEST_POSTGRES ?? "", `CREATE DATABASE ${name}`);
    this.#database = (process.env.SAYSO_TEST_POSTGRES ?? "").replace(/\/postgres$/, `/${name}`);
    this.#cleanUp = () => {
      psql(process.env.SAYSO_TEST_POSTGRES ?? "", `DROP DATABASE IF EXISTS ${name} (FORCE)`);
      removeFolder();
    };
  }

  /** Does now what PostgreSQL's autovacuum would do in the middle of a measurement. */
  settle(): void {
    if (this.#database.startsWith("postgres")) psql(this.#database, "VACUUM ANALYZE");
  }

  /** Founds an organization, and returns its admin's token. */
  found(): string {
    const create = ["org", "create", randomUUID(), "--admin", "admin@example.com", "--json"];
    return JSON.parse(String(execFileSync("sayso", [...create, "--database", this.#database]))).token;
  }

  as(token: string, node = 0): Call {
    return caller(this.urls[node % this.urls.length] ?? "", token);
  }

  /** Posts a body that is ready, and reads the answer without parsing it. */
  async send(token: string, path: string, body: Buffer): Promise<void> {
    const headers = { authorization: `Bearer ${token}` };
    const reply = await poolOf(this.urls[0] ?? "").request({ method: "POST", path, headers, body });
    if (reply.statusCode >= 300) throw new Error(`POST ${path}: ${await reply.body.text()}`);
    await finished(reply.body.resume());
  }

  /** The most that the first node has had resident since this was last asked, in MiB. */
  peakMemory(): number {
    const folder = `/proc/${this.#nodes[0]?.pid}`;
    const peak = /^VmHWM:\s+(\d+)/m.exec(readFileSync(`${folder}/status`, "utf8"))?.[1];
    writeFileSync(`${folder}/clear_refs`, "5");
    return Number(peak) / 1024;
  }

  /** The proportional memory of each node, in MiB. */
  memory(): number[] {
    const pss = (pid?: number): string =>
      /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? "";
    return this.#nodes.map(({ pid }) => Number(pss(pid)) / 1024);
  }

  /** The processor time that the nodes have used, in milliseconds, to the nearest ten. */
  cpu(): number {
    const ticks = this.#nodes.flatMap(({ pid }) => readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15));
    return ticks.reduce((sum, count) => sum + Number(count) * 10, 0);
  }

  stop(): void {
    for (const node of this.#nodes) node.kill("SIGKILL");
    this.#cleanUp();
  }
}

function psql(url: string, sql: string): void {
  execFileSync("psql", [url, "--quiet", "--command", sql], { stdio: "ignore" });
}

/** How long `work` takes, in milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Runs `work` for each number below `count`, so many at a time. */
export async function inParallel(count: number, atOnce: number, work: (n: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
}

export function quantile(values: number[], q: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * q)] ?? NaN;
}

export function figure(value: number): number {
  return Number(value.toPrecision(3));
}
