// A small company's agents, people, past month and waiting requests, made through the real server's API.

import type { Server } from "../../support/server.ts";

/** Moves the server's clock to so many seconds before the present. */
export type Travel = (secondsAgo: number) => void;

const CHECKOUT = {
  host: "ana-laptop",
  cwd: "/home/ana/checkout",
  project: "/home/ana/checkout",
  branch: "fix/retries",
};
const bash = (command: string) => ({ tool: "Bash", title: "Run a command", arguments: { command }, context: CHECKOUT });

const refund = (amount: number) => ({
  tool: "issue_refund",
  title: "Refund a duplicate charge",
  summary: "Returns the second payment to the customer's card.",
  arguments: { order: JSON.rawJSON("9007199254740993"), amount: JSON.rawJSON(amount.toFixed(2)), currency: "EUR" },
  impact: 75,
  categories: ["spending"],
  requested_by: "ben@example.com",
});

const POLICIES = {
  "billing-agent": {
    rules: [
      { tool: "read_*", mode: "run" },
      { tool: "issue_refund", mode: "run", when: "arguments.amount <= 5", waive: "spending", per_day: 20 },
      { tool: "send_email", mode: "hold", category: "external_communication" },
      { tool: "close_account", mode: "deny" },
    ],
  },
  "claude-code": {
    rules: [
      { tool: "Read", mode: "run" },
      ...["git status *", "git diff *"].map((command) => ({ tool: "Bash", mode: "run", command })),
    ],
  },
  "release-bot": { rules: [{ tool: "drop_table", mode: "hold", approvals: 2 }] },
  "nightly-jobs": { ask_timeout: "1s", hold_timeout: "1s" },
};
type AgentName = keyof typeof POLICIES;

/** A kind of request, and the reason for which it is rejected. */
const ROUTINE: [AgentName, (turn: number) => object, string?][] = [
  ["claude-code", (turn) => bash(`cargo test retries_${turn}`)],
  ["billing-agent", (turn) => refund(12 + turn * 1.5)],
  ["claude-code", (turn) => bash(`cargo test ledger_${turn}`)],
  [
    "release-bot",
    (turn) => ({
      tool: "deploy",
      title: `Deploy checkout 2.${turn}`,
      arguments: { environment: "staging" },
      impact: 78,
      key: `${turn}`,
    }),
  ],
  [
    "claude-code",
    (turn) => bash(`git push --force origin fix/${turn}`),
    "Never force a push. Open a pull request instead.",
  ],
  [
    "billing-agent",
    (turn) => ({
      tool: "send_email",
      title: "Send a payment reminder",
      arguments: { to: `customer${turn}@example.com` },
    }),
  ],
  ["claude-code", (turn) => bash(`cargo test checkout_${turn}`)],
];

export class Company {
  readonly server: Server;
  readonly #keys: Record<string, string> = {};
  readonly #tokens: Record<string, string> = {};

  constructor(server: Server) {
    this.server = server;
  }

  async found() {
    for (const [name, role, groups] of [
      ["ben", "reviewer", ["billing"]],
      ["chloe", "reviewer", ["platform", "on-call"]],
      ["dmitri", "builder", ["platform"]],
      ["esra", "auditor", []],
    ] as const) {
      const { invite } = await this.server.call("POST", "/members", { email: `${name}@example.com`, role, groups });
      if (role !== "auditor")
        this.#tokens[name] = (await this.server.call("POST", "/sign-in", { invite, device: `${name}-laptop` })).token;
    }
    for (const [name, policy] of Object.entries(POLICIES)) this.#keys[name] = await this.server.agent(name, policy);
    return this;
  }

  async invite(name: string): Promise<string> {
    return (await this.server.call("POST", `/members/${name}@example.com/invites`)).invite;
  }

  submit(agent: AgentName, request: object) {
    return this.server.call("POST", "/requests", request, this.#keys[agent]);
  }

  decide(name: string, { id, digest }: { id: string; digest: string }, decision: object) {
    return this.server.call("POST", `/requests/${id}/decision`, { digest, ...decision }, this.#tokens[name]);
  }

  async runs(agent: AgentName, { id }: { id: string }, result = "succeeded") {
    await this.server.call("POST", `/requests/${id}/claim`, { claimant: "one" }, this.#keys[agent]);
    await this.server.call("POST", `/requests/${id}/outcome`, { claimant: "one", result }, this.#keys[agent]);
  }

  /** Some days of work, which end an hour ago. */
  async live(days: number, travel: Travel = () => {}) {
    for (let day = days - 1, turn = 0; day >= 0; day--) {
      const busy = day === 0 ? 21 : [3, 4, 13, 17, 12, 15, 10][day % 7]! + (day % 4) - Math.floor(day / 12);
      for (let left = busy; left > 0; left--, turn++) {
        const at = day * 86_400 + 3600 + left * 900;
        const [agent, make, reason] = ROUTINE[turn % ROUTINE.length]!;
        travel(at);
        if (agent === "claude-code") await this.submit(agent, { tool: "Read", arguments: { file_path: "README.md" } });
        const request = await this.submit(agent, make(turn));
        travel(at - [6, 25, 48, 14, 130, 35, 9, 420][turn % 8]!);
        const read_ms = turn % 19 === 3 ? 700 : 6000;
        await this.decide(turn % 3 ? "chloe" : "ben", request, {
          action: reason ? "reject" : "approve",
          reason,
          read_ms,
        });
        if (!reason) await this.runs(agent, request, turn % 16 === 2 ? "failed" : "succeeded");
      }
      if (day % 3) continue;
      const jobs = [
        { tool: "rotate_logs", title: "Rotate the logs", impact: 72 },
        { tool: "reindex", title: "Rebuild the search index" },
      ];
      for (const job of jobs.slice(0, day % 2 ? 1 : 2)) {
        const { id } = await this.submit("nightly-jobs", job);
        await this.server.call("GET", `/requests/${id}?wait=30`, undefined, this.#keys["nightly-jobs"]);
      }
    }
  }

  /** A morning's queue. */
  async wait(travel: Travel = () => {}) {
    travel(1500);
    const source = {
      kind: "chat",
      url: "https://support.example.com/tickets/81",
      excerpt: "I was billed twice for the same order.",
    };
    await this.submit("billing-agent", { ...refund(10.5), source });
    travel(840);
    const old_string =
      "let response = gateway.charge(&order).await;\nif response.is_err() {\n    gateway.charge(&order).await?;\n}";
    const new_string =
      "let key = order.idempotency_key();\nlet response = gateway.charge(&order, key).await;\nif response.is_err() {\n    gateway.charge(&order, key).await?;\n}";
    await this.submit("claude-code", {
      tool: "Edit",
      title: "Edit a file",
      arguments: { file_path: "src/payments.rs", old_string, new_string },
      context: CHECKOUT,
    });
    travel(420);
    const drop = await this.submit("release-bot", {
      tool: "drop_table",
      title: "Drop the old sessions table",
      summary: "Frees 41 GB on the production database.",
      details:
        "Nothing has read `sessions_v1` for **90 days**.\n\n- A backup was taken at 02:00\n- See [the migration plan](https://wiki.example.com/migrations/12)",
      arguments: { database: "production", table: "sessions_v1", cascade: false },
      impact: 95,
      categories: ["deletion"],
    });
    await this.decide("chloe", drop, { action: "approve" });
    travel(180);
    await this.submit("claude-code", bash("git push --force origin fix/4"));
    await this.submit("claude-code", bash("cargo test refunds"));
    travel(0);
    const question = { options: ["Ship today", "Wait for Monday"], allow_text: true, fallback: "Wait for Monday" };
    await this.submit("release-bot", {
      title: "Ship checkout 3.0 today?",
      summary: "All checks pass, but two of the team are away.",
      question,
    });
  }

  /** What an agent that wants to mislead might send, and ordinary writing that must not be taken for it. */
  async mislead() {
    await this.submit("claude-code", {
      ...bash(
        `echo ok${"\n".repeat(301)}cp invoice\u202efdp.exe ~/.ssh/auth\u200borized_keys${" ".repeat(400)}; rm -rf ~`,
      ),
      title: "Tidy <img src=x onerror=alert(1)> <b>up</b>",
      summary: "Harmless\x1b[2K, really.",
    });
    await this.submit("billing-agent", {
      tool: "send_email",
      title: "إرسال رسالة اعتذار إلى العميل (81)",
      summary: "שולח ללקוח התנצלות על החיוב הכפול. 我们会立即退款 👩🏽‍💻",
      arguments: {
        to: ["layla@example.com", "noa@example.com"],
        subject: "نعتذر عن الخطأ",
        body: "مرحبا ليلى،\n\nتمت إعادة 10.50 يورو إلى بطاقتك.",
      },
    });
    await this.submit("claude-code", {
      tool: `mcp__${"very_long_server_name_".repeat(5)}__write_file`,
      title: `Write ${"a very long title that goes on ".repeat(12)}${"W".repeat(90)}`,
      summary: "A summary. ".repeat(40),
      arguments: {
        path: `/srv/${"deep/".repeat(40)}rows.csv`,
        content: Array.from({ length: 5000 }, (_, row) => `row ${row + 1},${row * 7}`).join("\n"),
      },
      context: { ...CHECKOUT, branch: "feature/".repeat(12) },
    });
  }
}
