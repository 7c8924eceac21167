-- Format 1. Written for PostgreSQL; SQLite reads it with two type names swapped (see sqlite.rs).
-- `pos` is an organization's id in the high bits and a ledger position in the low 40, so each organization's rows
-- form one range of the key. `doc` is JSON text. Times are milliseconds since 1970.

CREATE TABLE meta (name TEXT PRIMARY KEY, value BIGINT NOT NULL);

CREATE TABLE organizations (
    id BIGINT PRIMARY KEY,
    doc TEXT NOT NULL,
    retention BIGINT,
    -- Bookkeeping: when the service was last known to be up, while a request depends on that;
    -- and how far retention has got.
    heartbeat BIGINT,
    swept BIGINT NOT NULL
);
CREATE INDEX organizations_beating ON organizations (heartbeat) WHERE heartbeat IS NOT NULL;

CREATE TABLE ledger (
    pos BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    subject TEXT NOT NULL,
    data TEXT NOT NULL,
    hash BYTEA NOT NULL,
    -- Outside the hash: the request that the feed must send, and a random number that changes with the directory.
    request BIGINT,
    epoch BIGINT NOT NULL
);

CREATE TABLE members (id BIGINT PRIMARY KEY, org BIGINT NOT NULL, email TEXT NOT NULL, doc TEXT NOT NULL);
CREATE UNIQUE INDEX members_by_email ON members (org, email);

-- A removed agent keeps its row, with no name, because its group still guards its history.
CREATE TABLE agents (id BIGINT PRIMARY KEY, org BIGINT NOT NULL, name TEXT, limited_to TEXT, doc TEXT NOT NULL);
CREATE UNIQUE INDEX agents_by_name ON agents (org, name);
CREATE INDEX agents_limited ON agents (org) WHERE limited_to IS NOT NULL;

CREATE TABLE credentials (
    id BIGINT PRIMARY KEY,
    org BIGINT NOT NULL,
    kind TEXT NOT NULL,
    owner BIGINT NOT NULL,
    hash BYTEA NOT NULL UNIQUE,
    doc TEXT NOT NULL
);
CREATE INDEX credentials_by_owner ON credentials (org, owner);

-- The baseline is the policy of agent 0.
CREATE TABLE policies (
    org BIGINT NOT NULL,
    agent BIGINT NOT NULL,
    version BIGINT NOT NULL,
    doc TEXT NOT NULL,
    PRIMARY KEY (org, agent, version)
);

CREATE TABLE bodies (pos BIGINT PRIMARY KEY, salt TEXT, body TEXT NOT NULL);

-- `state` and `private` are the truth; the other columns exist to be searched.
CREATE TABLE requests (
    pos BIGINT PRIMARY KEY,
    org BIGINT NOT NULL,
    -- Lists are ordered by this and not by `pos`, or PostgreSQL may walk the whole key to find a rare status.
    seq BIGINT NOT NULL,
    agent BIGINT NOT NULL,
    tool TEXT NOT NULL,
    shape BIGINT NOT NULL,
    size BIGINT NOT NULL,
    created BIGINT NOT NULL,
    key BYTEA,
    status TEXT NOT NULL,
    ended BIGINT,
    due BIGINT,
    -- The same-call hash, and when the call was rejected; the largest time while it is pending; otherwise null.
    call BIGINT,
    refused BIGINT,
    -- Its agent, while it is an action that will go ahead by itself.
    proceeding BIGINT,
    -- Its organization: while an outage would matter to it; while it is pending and only some are notified; and while
    -- retention waits for it.
    watched BIGINT,
    narrowed BIGINT,
    overdue BIGINT,
    -- How many must approve, while it is pending and that is more than one.
    approvals BIGINT,
    state TEXT NOT NULL,
    private TEXT NOT NULL
);
CREATE INDEX requests_by_status ON requests (org, status, seq);
CREATE INDEX requests_by_agent ON requests (agent, status, seq);
CREATE UNIQUE INDEX requests_by_key ON requests (agent, key) WHERE key IS NOT NULL;
CREATE INDEX requests_by_call ON requests (call, refused) WHERE refused IS NOT NULL;
CREATE INDEX requests_due ON requests (due) WHERE due IS NOT NULL;
CREATE INDEX requests_proceeding ON requests (proceeding) WHERE proceeding IS NOT NULL;
CREATE INDEX requests_watched ON requests (watched) WHERE watched IS NOT NULL;
CREATE INDEX requests_narrowed ON requests (narrowed) WHERE narrowed IS NOT NULL;
CREATE INDEX requests_by_approvals ON requests (org, agent, approvals) WHERE approvals IS NOT NULL;
CREATE INDEX requests_overdue ON requests (overdue) WHERE overdue IS NOT NULL;

-- Each decision that a member made, at its ledger position.
CREATE TABLE decisions (
    pos BIGINT PRIMARY KEY,
    request BIGINT NOT NULL,
    member BIGINT NOT NULL,
    action TEXT NOT NULL,
    at BIGINT NOT NULL,
    read_ms BIGINT
);

-- One row for each kind of like calls of an agent, with how they were decided.
CREATE TABLE shapes (
    id BIGINT PRIMARY KEY,
    agent BIGINT NOT NULL,
    tool TEXT NOT NULL,
    approved BIGINT NOT NULL,
    rejected BIGINT NOT NULL,
    last_rejection TEXT
);
CREATE INDEX shapes_by_agent ON shapes (agent);

CREATE TABLE waivers (agent BIGINT NOT NULL, at BIGINT NOT NULL, category TEXT NOT NULL);
CREATE INDEX waivers_by_agent ON waivers (agent, at);

-- All but `target` is bookkeeping: the `pos` sent so far, when to try next (null while paused), and a node's lease.
CREATE TABLE webhooks (
    id BIGINT PRIMARY KEY,
    org BIGINT NOT NULL,
    target TEXT NOT NULL,
    sent BIGINT NOT NULL,
    due BIGINT,
    leased BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    progress TEXT NOT NULL
);
CREATE INDEX webhooks_by_org ON webhooks (org);

-- Single sign-on: an organization's provider, who each member is there, and the provider's word behind each device.
CREATE TABLE providers (org BIGINT PRIMARY KEY, doc TEXT NOT NULL);
CREATE TABLE identities (org BIGINT NOT NULL, subject BYTEA NOT NULL, member BIGINT NOT NULL, PRIMARY KEY (org, subject));
CREATE TABLE grants (device BIGINT PRIMARY KEY, org BIGINT NOT NULL, due BIGINT, leased BIGINT NOT NULL, doc TEXT NOT NULL);
CREATE INDEX grants_due ON grants (due) WHERE due IS NOT NULL;
