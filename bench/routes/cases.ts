// One case for each route. A case prepares what it needs, untimed, and returns the call to time.

import { randomUUID } from "node:crypto";
import { call, POLICY, type History } from "./history.ts";

type Timed = () => Promise<unknown>;
export type Case = (history: History) => Timed | Promise<Timed>;

const email = (): string => `${randomUUID()}@example.com`;
let saves = 0;
const otherPolicy = (): object => ({ ...POLICY, ask_at: 60 + (saves++ % 7) });

function get(path: string | ((history: History) => string)): Case {
  return (h) => () => h.admin("GET", typeof path === "string" ? path : path(h));
}

function send(method: string, path: string, body: () => unknown): Case {
  return (h) => () => h.admin(method, path, body());
}

/** A case about something new: `make` creates it, and `use` is given what that answered. */
function on<T>(make: (h: History) => Promise<T>, use: (h: History, made: T) => Promise<unknown>): Case {
  return async (h) => {
    const made = await make(h);
    return () => use(h, made);
  };
}

const member = (h: History): Promise<{ id: string; invite: string }> =>
  h.admin("POST", "/v1/members", { email: email(), role: "end_user" });
const device = async (h: History): Promise<{ token: string }> =>
  h.admin("POST", "/v1/sign-in", { invite: (await member(h)).invite });
const agent = (h: History): Promise<{ id: string }> => h.admin("POST", "/v1/agents", { name: randomUUID() });
const key = (h: History): Promise<{ id: string }> => h.admin("POST", "/v1/agents/agent/keys", {});
const pending = (h: History): ReturnType<History["pending"]> => h.pending();
const approved = (h: History): Promise<string> => h.decided("approve");
const allowed = (h: History): Promise<{ id: string }> => h.agent("POST", "/v1/requests", call("read_0"));

const webhook = (h: History): Promise<{ id: string }> =>
  h.admin("POST", "/v1/webhooks", { url: `${h.cluster.urls[0]}/nowhere`, events: ["sso.*"] });
const lastWebhook = async (h: History): Promise<string> => (await h.admin("GET", "/v1/webhooks")).webhooks[0].id;

async function listedInvite(h: History): Promise<string> {
  const { id } = await member(h);
  const { members } = await h.admin("GET", "/v1/members");
  return `${id}/devices/${members.find((each: { id: string }) => each.id === id).invites[0].id}`;
}

/** By method and path as in the OpenAPI document; words after those tell variants apart. */
export const CASES: Record<string, Case> = {
  "GET /healthz": get("/healthz"),
  "GET /metrics": get("/metrics"),
  "GET /join": get("/join"),
  "GET /v1/sso": get("/v1/sso"),
  "POST /v1/webhooks": async (h) => {
    for (const { id } of (await h.admin("GET", "/v1/webhooks")).webhooks) await h.admin("DELETE", `/v1/webhooks/${id}`);
    return () => webhook(h);
  },
  "GET /v1/webhooks": get("/v1/webhooks"),
  "PATCH /v1/webhooks/{id}": on(lastWebhook, (h, id) => h.admin("PATCH", `/v1/webhooks/${id}`, { paused: true })),
  "POST /v1/webhooks/{id}/test": on(lastWebhook, (h, id) => h.admin("POST", `/v1/webhooks/${id}/test`)),
  "DELETE /v1/webhooks/{id}": on(webhook, (h, { id }) => h.admin("DELETE", `/v1/webhooks/${id}`)),
  "GET /v1/audit/export of an empty range": get("/v1/audit/export?to=2020-01-01T00:00:00Z"),
  "GET /v1/audit/report of an empty range": get("/v1/audit/report?to=2020-01-01T00:00:00Z"),
  "GET /v1/agent": (h) => () => h.agent("GET", "/v1/agent"),
  "GET /v1/requests": get("/v1/requests"),
  "GET /v1/requests by status": get("/v1/requests?status=allowed"),
  "GET /v1/requests by agent": get("/v1/requests?agent=agent"),
  "GET /v1/requests an old page": get((h) => `/v1/requests?page=${h.early.page}`),
  "GET /v1/requests/{id}": get((h) => `/v1/requests/${h.early.id}`),
  "GET /v1/changes": get((h) => `/v1/changes?after=${h.early.cursor}`),
  "GET /v1/audit": get("/v1/audit?after=500"),
  "GET /v1/audit from the end": get("/v1/audit?before=0"),
  "POST /v1/requests allowed": (h) => () => allowed(h),
  "POST /v1/requests held": (h) => () => h.pending(),
  "POST /v1/requests/{id}/decision": on(pending, (h, { id, digest }) =>
    h.admin("POST", `/v1/requests/${id}/decision`, { digest, action: "approve" }),
  ),
  "POST /v1/requests/{id}/claim": on(approved, (h, id) =>
    h.agent("POST", `/v1/requests/${id}/claim`, { claimant: id }),
  ),
  "POST /v1/requests/{id}/outcome": on(allowed, (h, { id }) =>
    h.agent("POST", `/v1/requests/${id}/outcome`, { result: "succeeded" }),
  ),
  "POST /v1/requests/{id}/withdraw": on(pending, (h, { id }) => h.agent("POST", `/v1/requests/${id}/withdraw`)),

  "GET /v1/me": get("/v1/me"),
  "PUT /v1/me/away": send("PUT", "/v1/me/away", () => ({ until: null })),
  "GET /v1/organization": get("/v1/organization"),
  "PATCH /v1/organization": send("PATCH", "/v1/organization", () => ({ name: randomUUID() })),
  "POST /v1/members": (h) => () => member(h),
  "GET /v1/members": get("/v1/members"),
  "PATCH /v1/members/{id}": on(member, (h, { id }) => h.admin("PATCH", `/v1/members/${id}`, { role: "auditor" })),
  "DELETE /v1/members/{id}": on(member, (h, { id }) => h.admin("DELETE", `/v1/members/${id}`)),
  "POST /v1/members/{id}/invites": on(member, (h, { id }) => h.admin("POST", `/v1/members/${id}/invites`)),
  "DELETE /v1/members/{id}/devices/{device}": on(listedInvite, (h, path) => h.admin("DELETE", `/v1/members/${path}`)),
  "POST /v1/sign-in": on(member, (h, { invite }) => h.admin("POST", "/v1/sign-in", { invite })),
  "POST /v1/sign-out": on(device, (h, { token }) => h.cluster.as(token)("POST", "/v1/sign-out")),

  "POST /v1/agents": (h) => () => agent(h),
  "GET /v1/agents": get("/v1/agents"),
  "GET /v1/agents/{id}": get("/v1/agents/agent"),
  "GET /v1/agents/{id}/tools": get("/v1/agents/agent/tools"),
  "PATCH /v1/agents/{id}": on(agent, (h, { id }) => h.admin("PATCH", `/v1/agents/${id}`, { paused: true })),
  "DELETE /v1/agents/{id}": on(agent, (h, { id }) => h.admin("DELETE", `/v1/agents/${id}`)),
  "POST /v1/agents/{id}/keys": (h) => () => key(h),
  "DELETE /v1/agents/{id}/keys/{key}": on(key, (h, { id }) => h.admin("DELETE", `/v1/agents/agent/keys/${id}`)),
  "PUT /v1/agents/{id}/policy": send("PUT", "/v1/agents/agent/policy", otherPolicy),
  "GET /v1/agents/{id}/policy": get("/v1/agents/agent/policy"),
  "GET /v1/agents/{id}/policy/versions": get("/v1/agents/agent/policy/versions"),
  "POST /v1/agents/{id}/policy/try": send("POST", "/v1/agents/agent/policy/try", () => ({
    request: call("send_email"),
  })),
  "PUT /v1/baseline": send("PUT", "/v1/baseline", otherPolicy),
  "GET /v1/baseline": get("/v1/baseline"),
  "GET /v1/baseline/versions": get("/v1/baseline/versions"),
  "DELETE /v1/baseline": on(
    (h) => h.admin("PUT", "/v1/baseline", {}),
    (h) => h.admin("DELETE", "/v1/baseline"),
  ),
};

/** Routes that read history through, and so take longer as it grows. */
export const SCANS: Record<string, Case> = {
  "GET /v1/requests a search that finds nothing": async (h) => async () => {
    for (let page = ""; page !== null;) page = (await h.admin("GET", `/v1/requests?q=absent&page=${page}`)).next_page;
  },
  "POST /v1/agents/{id}/policy/replay": send("POST", "/v1/agents/agent/policy/replay", () => ({})),
  "POST /v1/baseline/replay": send("POST", "/v1/baseline/replay", () => ({ unlisted: "hold" })),
  "GET /v1/agents/{id}/suggestions": get("/v1/agents/agent/suggestions"),
  "GET /v1/requests/{id}/suggestion": get((h) => `/v1/requests/${h.early.id}/suggestion`),
  "GET /v1/audit/verify": get("/v1/audit/verify"),
  "GET /v1/insights": get("/v1/insights"),
};
