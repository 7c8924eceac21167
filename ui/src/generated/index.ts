// Made from the Rust types by `UPDATE_GENERATED=1 cargo test -p sayso-inbox generated`. Do not edit.

export type Account = {
/**
 * As last heard from the server.
 */
me: Me, server: string,
/**
 * Whether its server runs inside this app.
 */
this_computer: boolean, connection: Connection,
/**
 * When the cache was last known to be current.
 */
synced_at: Time | null,
/**
 * History that is still being fetched. The numbers are ledger positions, so show only their ratio.
 */
syncing: Progress | null,
/**
 * How many of its requests are pending.
 */
waiting: number,
/**
 * Add it to this computer's clock, in milliseconds, to get the server's, on which deadlines run.
 */
clock_offset: number, };

export type Action = "approve" | "reject" | "answer";

export type AgentChange = { paused?: boolean,
/**
 * Replaces the whole route.
 */
route?: Route, };

export type AgentDetail = { keys: Array<Credential>, id: AgentId, name: string,
/**
 * The member who created it.
 */
owner: MemberId | null,
/**
 * A paused agent's requests are denied.
 */
paused: boolean,
/**
 * 0 while a builder's new agent has not been approved; its requests are denied until then.
 */
policy_version: number, route: Route, created_at: Time, };

export type AgentId = string;

export type Agents = { agents: Array<AgentDetail>, };

/**
 * Any JSON value. Its text is kept as sent, so no digit is lost.
 */
export type Arguments = unknown;

export type Bar = {
/**
 * Such as "10s to 1m".
 */
label: string, count: number, };

export type Block = { kind: BlockKind,
/**
 * How many lists it is inside.
 */
depth: number,
/**
 * The bullet or number, on an item's first block.
 */
bullet: string | null, quoted: boolean, runs: Array<Run>, };

export type BlockKind = "paragraph" | "heading" | "code";

export type Called = { status: number, etag: string | null, body: string, };

/**
 * Everything about a request but the rows of its [`Sheet`]. It stays small whatever was sent.
 */
export type Card = { id: RequestId, digest: Digest, version: number, status: Status, blocking: boolean, agent: Text, agent_id: AgentId, tool: Text | null,
/**
 * The title, or else the tool.
 */
heading: Text, summary: Text | null, details: Array<Block>, impact: Impact | null, bands: [Impact, Impact], categories: Array<Text>, because: Array<Text>, deadline: Deadline | null, standing: Standing, question: Choices | null, requested_by: Text | null, source: Origin | null, host: Text | null, folder: Text | null, project: Text | null, branch: Text | null,
/**
 * Such as "1 of 2 approvals, from ana@example.com".
 */
quorum: Text | null, approvals_needed: number,
/**
 * The emails of those who have approved so far.
 */
approvers: Array<string>,
/**
 * The email of the member who asked and so may not approve.
 */
barred: string | null, precedent: Text | null, last_rejection: Text | null,
/**
 * The reason for a rejection, or the note on another decision.
 */
reason: Text | null, answer: Text | null, outcome: Text | null, timeline: Array<Step>, withheld: Withheld | null,
/**
 * Whether anything that the agent sent holds a mark that warns.
 */
disguised: boolean,
/**
 * The length of the sheet.
 */
rows: number, created_at: Time, };

/**
 * A kind of risk. Letter case, and spaces or hyphens for underscores, make no difference.
 */
export type Category = string;

export type Cause = "unreachable" | "certificate" | "signed_out" | "cancelled" | "keyring" | "no_tray" | "no_notifications" | "shortcut" | "damaged" | "disk_full" | "system" | Code;

export type Choice = { label: Text,
/**
 * What to send as the answer. It is not safe to show.
 */
answer: string, is_fallback: boolean, };

export type Choices = { options: Array<Choice>, allow_text: boolean, };

export type Code = "malformed" | "unauthorized" | "forbidden" | "not_found" | "method_not_allowed" | "key_reused" | "already_claimed" | "already_resolved" | "digest_mismatch" | "history_changed" | "not_claimed" | "name_taken" | "last_admin" | "would_strand" | "policy_changed" | "too_large" | "invalid" | "too_many_pending" | "unavailable" | "unknown";

export type Command = { "command": "snapshot", } | { "command": "use_this_computer", } | { "command": "read_invite", invite: string, } | { "command": "join", invite: string, } | { "command": "cancel_join", } | { "command": "sign_out", organization: OrganizationId, } | { "command": "retry", } | { "command": "dismiss", notice: string, } | { "command": "set_away", organization: OrganizationId, until: Time | null, } | { "command": "save_settings", settings: Settings, } | { "command": "start_sample", } | { "command": "stop_sample", } | { "command": "queue", filter: QueueFilter, offset: number, limit: number, } | { "command": "history", filter: HistoryFilter, offset: number, limit: number, } | { "command": "facets", organization: OrganizationId | null, } | { "command": "card", target: Target, } | { "command": "undecided", targets: Array<Target>, } | { "command": "rows", target: Target, raw: boolean, offset: number, limit: number, } | { "command": "save_draft", target: Target, draft: Draft, } | { "command": "decide", decisions: Array<Decided>, } | { "command": "take_back", target: Target, } | { "command": "confirm", target: Target, } | { "command": "call", organization: OrganizationId, method: string, path: string, body: string | null, if_match: string | null, } | { "command": "mark", text: string, } | { "command": "differences", before: Policy, after: Policy, } | { "command": "verify", organization: OrganizationId, } | { "command": "export", what: Exportable, } | { "command": "show", window: Window, place: Place, } | { "command": "hide", window: Window, } | { "command": "open_link", url: string, } | { "command": "quit", };

export type Connection = { "state": "connecting" } | { "state": "online" } | { "state": "offline", why: Failure, } | { "state": "signed_out", why: Failure, };

/**
 * Where the call would run, as the gate found it.
 */
export type Context = { host?: string, cwd?: string, project?: string, branch?: string,
/**
 * The user's home folder, for path rules that start with `~/`.
 */
home?: string,
/**
 * The absolute paths that the call touches, with symbolic links resolved.
 */
paths?: Array<string>, };

/**
 * Requests by their present status.
 */
export type Counts = { allowed: number, denied: number, pending: number, approved: number, rejected: number, answered: number, proceeded: number, expired: number, withdrawn: number,
/**
 * All but the allowed and the denied.
 */
interruptions: number, };

export type CreatedAgent = {
/**
 * The agent's key. It is shown once.
 */
token: string,
/**
 * The request that must be approved before a builder's agent can work.
 */
held: RequestId | null, id: AgentId, name: string,
/**
 * The member who created it.
 */
owner: MemberId | null,
/**
 * A paused agent's requests are denied.
 */
paused: boolean,
/**
 * 0 while a builder's new agent has not been approved; its requests are denied until then.
 */
policy_version: number, route: Route, created_at: Time, };

export type CreatedKey = {
/**
 * Shown once.
 */
token: string, id: CredentialId, name: string, created_at: Time, expires_at: Time | null, };

export type CreatedWebhook = {
/**
 * The key of the signatures. It is shown once.
 */
secret: string, id: WebhookId, url: string, format: WebhookFormat,
/**
 * The ledger entry types that are sent, such as `request.approved`, `member.*` or `*`.
 */
events: Array<string>, created_at: Time, state: WebhookState,
/**
 * The ledger position up to which everything has been sent.
 */
position: number,
/**
 * How many ledger entries lie beyond `position`.
 */
behind: number,
/**
 * Failed attempts since the last success.
 */
failures: number, last_error: string | null, last_delivered_at: Time | null,
/**
 * When a failing webhook is tried again.
 */
next_attempt_at: Time | null, };

/**
 * A member's device, or an agent's key. The secret itself is shown once and stored hashed.
 */
export type Credential = { id: CredentialId, name: string, created_at: Time, expires_at: Time | null, };

export type CredentialId = string;

/**
 * What happens if nobody answers.
 */
export type Deadline = {
/**
 * Such as "Goes ahead by itself in". The time left until `at` follows it.
 */
words: Text, at: Time | null,
/**
 * Whether silence means yes.
 */
proceeds: boolean, };

export type Decided = { target: Target, decision: NewDecision, };

export type Delivery = "sending" | "not_sent" | "needs_confirming" | "lost";

/**
 * A SHA-256, written as 64 hexadecimal digits.
 */
export type Digest = string;

/**
 * What has been typed on a card and not sent.
 */
export type Draft = { note: string, reason: string, answer: string, };

/**
 * A length of time such as `90s`, `10m`, `24h` or `30d`, from one second to a hundred years.
 */
export type Duration = string;

export type Entries = { entries: Array<Entry>, };

export type Entry = {
/**
 * Counts from 1 without gaps.
 */
seq: number, at: Time,
/**
 * Such as `request.approved` or `member.removed`.
 */
type: string,
/**
 * A member's email, `agent:NAME`, `timeout`, `server` or `operator`.
 */
actor: string,
/**
 * The id of the request, agent, member, webhook or organization concerned.
 */
subject: string,
/**
 * The particulars, as a JSON object on one line. It never holds a request's arguments.
 */
data: Arguments,
/**
 * The hash of the entry before; all zeros for the first.
 */
prev: Digest, hash: Digest, };

/**
 * What can happen to a request. The ledger's entry for it has the type `request.` and this name.
 */
export type EventKind = "submitted" | "endorsed" | "approved" | "rejected" | "answered" | "proceeded" | "expired" | "withdrawn" | "extended" | "held" | "escalated" | "reminded" | "claimed" | "voided" | "succeeded" | "failed" | "erased";

export type ExportFilter = {
/**
 * JSON Lines for an export and CSV for a report, unless given.
 */
format?: ExportFormat,
/**
 * The first instant that is included.
 */
from?: Time,
/**
 * The first instant that is left out.
 */
to?: Time, };

export type ExportFormat = "jsonl" | "csv";

export type Exportable = { "kind": "history", filter: HistoryFilter, } | { "kind": "ledger", organization: OrganizationId, filter: ExportFilter, } | { "kind": "report", organization: OrganizationId, filter: ExportFilter, };

export type Exported = { path: string, rows: number, };

export type Facets = { agents: Array<string>, deciders: Array<string>, };

export type Failure = { code: Cause, message: string, };

/**
 * A row in a list or a menu. Nothing may be approved from it.
 */
export type Glance = { id: RequestId, agent: Text, heading: Text,
/**
 * The last part of the project's path.
 */
project: Text | null, preview: Preview | null, is_question: boolean, status: Status, blocking: boolean, deadline: Deadline | null, standing: Standing, created_at: Time, version: number, };

/**
 * What a verdict does with a call, from loosest to strictest.
 */
export type Handling = "allowed" | "asked" | "held" | "denied";

/**
 * Approvals made too fast to have been read.
 */
export type Haste = {
/**
 * An approval is hasty when its card had been on screen for less than this.
 */
under_ms: number,
/**
 * Approvals that came with a reading time.
 */
timed: number, hasty: number,
/**
 * The most hasty approvals first.
 */
members: Array<MemberHaste>, };

/**
 * A builder's change that waits for an admin or reviewer.
 */
export type HeldChange = { held: RequestId,
/**
 * Why the change is not plainly stricter.
 */
because: Array<string>, };

export type HistoryFilter = { organization?: OrganizationId | null,
/**
 * Words, or their beginnings, that must all appear, or a request's id.
 */
text?: string | null, status?: Status | null,
/**
 * An agent's name.
 */
agent?: string | null,
/**
 * A member's email, or `timeout`.
 */
decider?: string | null,
/**
 * The first instant of submission that is included.
 */
from?: Time | null,
/**
 * The first that is left out.
 */
to?: Time | null, };

/**
 * An agent's own estimate of what is at stake, from 0 to 100.
 */
export type Impact = number;

export type Insights = { from: Time, to: Time,
/**
 * The length of each period: an hour for up to two days, and else a day.
 */
period: Duration, totals: Counts,
/**
 * Oldest first, empty ones included.
 */
periods: Array<Period>, time_to_decide: TimeToDecide,
/**
 * The ten tools that interrupted people most.
 */
noisiest: Array<ToolCounts>,
/**
 * The ten tools with the most requests that proceeded or expired with nobody's answer.
 */
unanswered: Array<ToolCounts>, haste: Haste, };

export type Invitation = { server: string, single_sign_on: boolean, };

export type Invited = {
/**
 * A link that works once, for seven days.
 */
invite: string, id: MemberId, email: string, role: Role, groups: Array<string>,
/**
 * Until then the member is notified only when nobody else can be.
 */
away_until: Time | null, created_at: Time, };

export type Link = { url: string,
/**
 * In ASCII, so that a look-alike name shows as one.
 */
host: string, };

export type Listed = { target: Target, glance: Glance, outgoing: Outgoing | null, };

/**
 * The caller, when it is a member.
 */
export type Me = { organization: string, organization_id: OrganizationId, permissions: Array<Permission>,
/**
 * Changes whenever what the member may read changes. A cache made under another scope must be dropped.
 */
scope: string, id: MemberId, email: string, role: Role, groups: Array<string>,
/**
 * Until then the member is notified only when nobody else can be.
 */
away_until: Time | null, created_at: Time, };

export type MemberChange = { role?: Role, groups?: Array<string>, };

export type MemberDetail = { devices: Array<Credential>,
/**
 * Invites that have not been used.
 */
invites: Array<Credential>, id: MemberId, email: string, role: Role, groups: Array<string>,
/**
 * Until then the member is notified only when nobody else can be.
 */
away_until: Time | null, created_at: Time, };

export type MemberHaste = { email: string, timed: number, hasty: number, };

export type MemberId = string;

export type Members = { members: Array<MemberDetail>, };

export type Mode = "run" | "hold" | "deny";

export type Mood = "waiting" | "good" | "bad" | "unsure" | "neutral";

export type NewAgent = { name: string, policy?: Policy, route?: Route, };

export type NewDecision = {
/**
 * The digest of the request as it was shown.
 */
digest: Digest, action: Action,
/**
 * Why it is rejected, or a note for the agent.
 */
reason: string | null, answer: string | null,
/**
 * How long the card had been on screen, in milliseconds.
 */
read_ms: number | null, };

export type NewKey = { name?: string,
/**
 * Rotates: the agent's other keys stop working at once.
 */
revoke_others?: boolean, };

export type NewMember = { email: string, role: Role, groups?: Array<string>, };

export type NewProvider = { issuer: string, client_id: string,
/**
 * Never shown again. Left out, the saved one stays as long as the issuer and client do; empty, there is none.
 */
client_secret?: string,
/**
 * `openid`, `email`, and whichever of `offline_access` and `groups` the provider offers, unless given.
 */
scopes?: Array<string>,
/**
 * `groups` unless given.
 */
groups_claim?: string, roles?: { [key in string]: Role }, default_role?: Role,
/**
 * 5m unless given.
 */
check_every?: Duration, };

export type NewWebhook = { url: string, format?: WebhookFormat,
/**
 * `request.*` unless given, or `request.submitted` for Slack. Allowed calls are sent only as `request.allowed`,
 * and only when that is named in full.
 */
events?: Array<string>, };

export type Notice = {
/**
 * For `dismiss`.
 */
id: string,
/**
 * Whether to offer "Try again", which is `retry`.
 */
retry: boolean, code: Cause, message: string, };

/**
 * The suggestion for one request, or why there is none.
 */
export type Offer = { suggestion: Suggestion | null, why_not: string | null, };

export type OnTimeout = "proceed" | "expire";

export type Opened = { target: Target, card: Card,
/**
 * Whether this member may reject it now.
 */
may_reject: boolean,
/**
 * Whether this member may approve or answer it now.
 */
may_approve: boolean,
/**
 * Why a member who may reject it may not approve it: they asked for it, or have approved it already.
 */
why_not: string | null, draft: Draft, outgoing: Outgoing | null, };

export type Organization = { id: OrganizationId, name: string,
/**
 * The six suggested categories and the organization's own.
 */
categories: Array<Category>,
/**
 * How long an ended request keeps its arguments, counted from its submission. Null keeps them for ever.
 */
retention: Duration | null, };

export type OrganizationChange = { name?: string,
/**
 * The organization's own categories. The six suggested ones always exist.
 */
categories?: Array<Category>,
/**
 * Null keeps arguments for ever; left out, the setting stays.
 */
retention?: Duration | null, };

export type OrganizationId = string;

export type Origin = { kind: SourceKind, id: Text | null, link: Link | null, excerpt: Text | null, };

/**
 * A decision that the server has not confirmed.
 */
export type Outgoing = { target: Target,
/**
 * The request's agent and title, as one safe line.
 */
about: string, action: Action, reason: string | null, answer: string | null, at: Time, delivery: Delivery,
/**
 * A sentence that says where it stands.
 */
message: string, };

export type Page = {
/**
 * At most 500.
 */
rows: Array<Listed>,
/**
 * How many rows the list has. With `more`, it has at least this many.
 */
total: number, more: boolean,
/**
 * The index of the request that the filter asked to locate, if it is in the list.
 */
position: number | null, };

export type Period = { start: Time, counts: Counts, };

export type Permission = "approval.view" | "approval.inspect" | "approval.resolve" | "approval.any_group" | "agents.create" | "agents.manage" | "members.manage" | "organization.manage" | "audit.read";

export type Place = { "page": "inbox" } | { "page": "request", target: Target, reject: boolean, } | { "page": "settings" } | { "page": "join", invite: string, } | { "page": "quit", agents: Array<string>, unsent: number, };

/**
 * Settings that are left out or null take their starting values.
 */
export type Policy = { ask_at: Impact, block_at: Impact, ask_timeout: Duration, hold_timeout: Duration, always_ask: Array<Category>, disabled: Array<Category>, unlisted: Unlisted,
/**
 * Whether the member named in `requested_by` is barred from approving.
 */
bar_requester: boolean,
/**
 * How many different members must approve a call in a category.
 */
approvals: { [key in Category]: number }, rules: Array<Rule>, };

export type PolicyVersion = { version: number, at: Time, by: string, policy: Policy, };

/**
 * Newest first.
 */
export type PolicyVersions = { versions: Array<PolicyVersion>, };

export type Preview = { text: Text,
/**
 * Whether the arguments hold more than this.
 */
partial: boolean, };

export type Progress = { done: number, total: number, };

/**
 * An organization's identity provider.
 */
export type Provider = { issuer: string, client_id: string, scopes: Array<string>,
/**
 * The claim that lists a person's groups.
 */
groups_claim: string,
/**
 * The role of each of the provider's groups. Someone in several gets the most powerful.
 */
roles: { [key in string]: Role },
/**
 * The role of someone in none of those groups. Null turns them away.
 */
default_role: Role | null,
/**
 * How often the provider is asked whether each sign-in still stands.
 */
check_every: Duration, };

export type Question = { options?: Array<string>,
/**
 * Whether free text is an answer. Left out, it is one only when there are no options.
 */
allow_text?: boolean,
/**
 * The option that is picked if nobody answers.
 */
fallback?: string, };

export type QueueFilter = { organization?: OrganizationId | null,
/**
 * An agent's name.
 */
agent?: string | null,
/**
 * Also find where this request stands, as the page's `position`.
 */
locate?: Target | null, };

/**
 * Local times such as `22:00`, between which nothing is notified. They may span midnight.
 */
export type QuietHours = { from: string, to: string, };

/**
 * A draft beside the saved policy, over the most recent requests.
 */
export type Replay = {
/**
 * Such as "212 fewer interruptions; 3 rejected calls would have run".
 */
summary: string,
/**
 * How many requests were replayed.
 */
requests: number,
/**
 * How many more were left out because their arguments are erased.
 */
erased: number,
/**
 * When the oldest of them was made.
 */
since: Time | null,
/**
 * How many wait for a person under the saved policy.
 */
interruptions_before: number,
/**
 * How many would under the draft.
 */
interruptions_after: number,
/**
 * Rejected calls that the draft, unlike the saved policy, lets run without a person.
 */
rejected_would_run: number,
/**
 * Calls that only the draft denies.
 */
newly_denied: number,
/**
 * How many are handled differently.
 */
changed: number,
/**
 * Up to 200 of those: rejected calls that would run, then new denials, then the rest, each newest first.
 */
changes: Array<Replayed>, };

export type Replayed = { id: RequestId, agent: string,
/**
 * The title, or else the tool.
 */
heading: string,
/**
 * A line of what it would run.
 */
preview: string | null, created_at: Time,
/**
 * What really became of it.
 */
status: Status, before: Handling, after: Handling,
/**
 * The draft's deciding reason.
 */
because: string, };

/**
 * The reply to each command.
 */
export type Replies = {
/**
 * The present state. Later ones come as the event `snapshot`.
 */
snapshot: Snapshot,
/**
 * Starts the server inside the app, with the user as its admin, and saves the default agent profile.
 */
use_this_computer: OrganizationId,
/**
 * Reads a pasted link without connecting, so that its server can be shown first.
 */
read_invite: Invitation,
/**
 * Signs in. With single sign-on it opens the browser, and answers once that has come back.
 */
join: OrganizationId,
/**
 * Ends a `join` that is waiting for the browser.
 */
cancel_join: null,
/**
 * Revokes the token, and forgets the account, its cache, its drafts and its unsent decisions.
 */
sign_out: null,
/**
 * Tries the keyring, the servers and the disk again now.
 */
retry: null,
/**
 * Takes down a notice.
 */
dismiss: null,
/**
 * Null means back.
 */
set_away: null,
/**
 * Replaces the settings, or refuses them and changes nothing.
 */
save_settings: null,
/**
 * Starts the sample agent on this computer's server. What it says appears in the snapshot.
 */
start_sample: null, stop_sample: null,
/**
 * What is pending: first what will go ahead by itself soonest, then the oldest.
 */
queue: Page,
/**
 * What has ended, newest first.
 */
history: Page,
/**
 * The values that the filters can take.
 */
facets: Facets,
/**
 * A request's card. Nothing can be approved or answered before its card has been fetched.
 */
card: Opened,
/**
 * Those of some requests that this member may still decide.
 */
undecided: Array<Undecided>,
/**
 * A range of a card's rows, as a tree or as the raw text.
 */
rows: Rows,
/**
 * Keeps what has been typed on a card until the request ends.
 */
save_draft: null,
/**
 * Puts decisions in the outbox, all or none. Their fate shows as `outgoing` on each row and card.
 */
decide: null,
/**
 * Takes an unsent decision back, or clears away one that lost.
 */
take_back: null,
/**
 * Sends an approval or answer that has waited too long to be sent unasked.
 */
confirm: null,
/**
 * A call of the administration pages, such as `GET /v1/agents`. JSON passes as text both ways. A refusal is a
 * failure with the server's code.
 */
call: Called,
/**
 * Any untrusted text, such as a tool's name, as one line with its hidden characters marked.
 */
mark: Text,
/**
 * What changes from one policy to another, a sentence each.
 */
differences: Array<string>,
/**
 * Has the server check its ledger, and checks that the ledger still holds the last hash seen here.
 */
verify: Verification,
/**
 * Asks where to save, and saves. Null if the user cancelled.
 */
export: Exported | null,
/**
 * Shows a window. Opening the main one hides the popup.
 */
show: null,
/**
 * Hides the popup, or closes the main window.
 */
hide: null,
/**
 * Opens an `http` or `https` link in the browser.
 */
open_link: null,
/**
 * Quits without asking again.
 */
quit: null, };

/**
 * The ledger position of a request's submission, and a random part that keeps ids apart across organizations and
 * restores. Ids sort in the order of submission.
 */
export type RequestId = string;

export type Role = "admin" | "reviewer" | "auditor" | "builder" | "end_user";

/**
 * Who reads an agent's requests and who is notified. With nothing set, that is every admin and reviewer.
 */
export type Route = {
/**
 * Only this group and admins read, cache or decide the agent's requests.
 */
group: string | null,
/**
 * The emails and groups that are notified first.
 */
first: Array<string> | null,
/**
 * When the rest are notified too: 5m unless given, and never later than half way to the deadline.
 */
escalate_after: Duration | null,
/**
 * Notify again this long before a deadline.
 */
remind_before: Duration | null, };

export type Row = { depth: number,
/**
 * The name of a value that fits on one row, or an item's number.
 */
key: Text | null, text: Text, tone: Tone,
/**
 * Whether it carries on the line of the row before.
 */
continues: boolean, };

export type Rows = {
/**
 * At most 500.
 */
rows: Array<Row>, total: number, };

export type Rule = {
/**
 * A tool's name, or a glob.
 */
tool: string,
/**
 * A pattern for a shell command, such as `git status *`.
 */
command?: string,
/**
 * A glob for the paths that the call touches.
 */
path?: string,
/**
 * A condition in CEL, such as `arguments.amount <= 50`.
 */
when?: string, mode: Mode,
/**
 * Puts matching calls in a category.
 */
category?: Category,
/**
 * How many different members must approve.
 */
approvals?: number,
/**
 * An always-ask category that this conditional `run` rule waives.
 */
waive?: Category,
/**
 * How many calls the waiver covers in any 24 hours.
 */
per_day?: number, };

/**
 * A stretch of text in one style.
 */
export type Run = { text: Text, strong: boolean, emphasis: boolean, code: boolean,
/**
 * On the run that ends a link, which has no text of its own.
 */
link: Link | null, };

export type Sample = { running: boolean,
/**
 * What the sample agent has said in its latest run.
 */
lines: Array<string>, };

export type Settings = {
/**
 * False while notifications are paused.
 */
notify: boolean,
/**
 * Whether notifications show arguments, which a locked screen may then show too. Null until the user has been
 * asked, and they stay out until then.
 */
notify_arguments: boolean | null, quiet_hours: QuietHours | null,
/**
 * Opens the popup from anywhere, such as `CommandOrControl+Alt+A`. Null for none.
 */
shortcut: string | null, start_at_login: boolean,
/**
 * How long ended requests stay in the cache, such as `90d`. Null keeps them all.
 */
keep_history: Duration | null,
/**
 * The one that was last picked in the sidebar.
 */
organization: OrganizationId | null, };

export type Snapshot = {
/**
 * Of two snapshots, the one with the higher serial is the later.
 */
serial: number,
/**
 * Grows whenever a list or a card may have changed.
 */
revision: number,
/**
 * None at the first start.
 */
accounts: Array<Account>, outbox: Array<Outgoing>,
/**
 * What is wrong with the surroundings, each with its way out.
 */
notices: Array<Notice>, settings: Settings, sample: Sample,
/**
 * An export that is being written.
 */
exporting: Progress | null, popup: Visit, main: Visit, version: string, };

export type Source = { kind: SourceKind, id?: string, url?: string, excerpt?: string, };

export type SourceKind = "chat" | "run" | "investigation";

export type Span = string | { mark: string, warns: boolean, };

export type Sso = {
/**
 * Null while single sign-on is off.
 */
provider: Provider | null,
/**
 * The redirect URI to register with the provider.
 */
redirect_uri: string,
/**
 * The link that members use in place of an invite. It is no secret.
 */
link: string, };

/**
 * Where a request stands. Being approved and having run are told apart.
 */
export type Standing = { mood: Mood,
/**
 * Such as "Approved".
 */
label: string,
/**
 * Such as "Approved by ana@example.com".
 */
sentence: Text,
/**
 * Such as "Ran", "Failed" or "Outcome unknown".
 */
run: string | null, run_mood: Mood, };

export type Status = "pending" | "approved" | "rejected" | "answered" | "proceeded" | "expired" | "withdrawn" | "denied" | "allowed";

export type Step = { at: Time, event: EventKind, by: Text, note: Text | null, };

/**
 * An action, which wants permission, or a question, which wants judgement. It needs a `tool` or a `title`.
 */
export type Submission = {
/**
 * Makes the submission idempotent for this agent.
 */
key?: string, tool?: string, arguments?: Arguments, title?: string, summary?: string,
/**
 * Markdown.
 */
details?: string, impact?: Impact, categories?: Array<Category>, requested_by?: string, source?: Source, context?: Context, question?: Question,
/**
 * The request is withdrawn when no claim has been waiting for this long.
 */
lease?: Duration,
/**
 * When the gate will stop waiting.
 */
gives_up_at?: Time, };

/**
 * The narrowest rules that would let a kind of call run. Adopting them is an ordinary change of policy.
 */
export type Suggestion = {
/**
 * Such as "Always run Bash `cargo test *`".
 */
title: string, rules: Array<Rule>,
/**
 * How many calls of this kind people approved.
 */
approved: number,
/**
 * The agent's policy with the rules added.
 */
policy: Policy,
/**
 * The version that `policy` builds on. Send it as `If-Match`.
 */
policy_version: number, replay: Replay, };

/**
 * The most interruptions saved first.
 */
export type Suggestions = { suggestions: Array<Suggestion>, };

/**
 * A request, among those of all organizations.
 */
export type Target = { organization: OrganizationId, request: RequestId, };

/**
 * `Display` gives the plain form, for terminals, notifications and menus.
 */
export type Text = Array<Span>;

/**
 * An instant, written as RFC 3339 in UTC with three decimals.
 */
export type Time = string;

/**
 * From a request's submission to the person's decision that ended it.
 */
export type TimeToDecide = { decided: number, median_ms: number | null, p90_ms: number | null,
/**
 * Quickest first.
 */
histogram: Array<Bar>, };

export type Tone = "name" | "text" | "literal" | "command" | "added" | "removed" | "unchanged" | "note";

export type ToolCounts = { agent: string,
/**
 * Null for questions and actions with no tool.
 */
tool: string | null, counts: Counts, };

/**
 * The tools that an agent has used.
 */
export type Tools = { tools: Array<UsedTool>, };

/**
 * Asks for a verdict without making a request.
 */
export type Trial = { request: Submission,
/**
 * A draft to try in place of the saved policy.
 */
policy?: Policy,
/**
 * A draft to try in place of the saved baseline. It needs `organization.manage`.
 */
baseline?: Policy, };

/**
 * A request that this member may still decide, with what deciding it together with others takes.
 */
export type Undecided = { target: Target, digest: Digest, is_question: boolean, may_approve: boolean, };

export type Unlisted = "by_impact" | "hold" | "deny";

export type UsedTool = { tool: string, approved: number, rejected: number, };

export type Verdict = {
/**
 * `denied`, `pending` or `allowed`.
 */
status: Status,
/**
 * Every reason that applies, the deciding one first. They never quote arguments or paths.
 */
because: Array<string>, blocking: boolean,
/**
 * Whether only a person can let it through.
 */
held: boolean, timeout: Duration | null, on_timeout: OnTimeout | null, approvals_needed: number, bar_requester: boolean,
/**
 * The always-ask categories whose daily waiver this call uses.
 */
waived: Array<Category>, };

/**
 * What checking a chain of entries found.
 */
export type Verification = { intact: boolean,
/**
 * A sentence that says what was checked, or where the chain breaks and how.
 */
summary: string,
/**
 * How many entries held, up to any break.
 */
entries: number,
/**
 * The positions of the first and last of those.
 */
first: number | null, last: number | null,
/**
 * The hash of the last.
 */
head: Digest | null, };

/**
 * The last time that a window was asked to show itself.
 */
export type Visit = {
/**
 * Grows each time: go to `place`, and ignore deciding keys and clicks for a moment.
 */
serial: number,
/**
 * False while the window is hidden, as the popup is when it has only been warmed.
 */
visible: boolean, place: Place, };

export type Webhook = { id: WebhookId, url: string, format: WebhookFormat,
/**
 * The ledger entry types that are sent, such as `request.approved`, `member.*` or `*`.
 */
events: Array<string>, created_at: Time, state: WebhookState,
/**
 * The ledger position up to which everything has been sent.
 */
position: number,
/**
 * How many ledger entries lie beyond `position`.
 */
behind: number,
/**
 * Failed attempts since the last success.
 */
failures: number, last_error: string | null, last_delivered_at: Time | null,
/**
 * When a failing webhook is tried again.
 */
next_attempt_at: Time | null, };

/**
 * Any change also ends the pause before a failing webhook's next attempt.
 */
export type WebhookChange = { url?: string, events?: Array<string>, paused?: boolean, };

export type WebhookFormat = "standard" | "slack";

export type WebhookId = string;

export type WebhookState = "working" | "failing" | "paused";

/**
 * What became of a test message.
 */
export type WebhookTest = { delivered: boolean,
/**
 * A sentence that says what the target answered, or why it could not be reached.
 */
detail: string, };

export type Webhooks = { webhooks: Array<Webhook>, };

export type Window = "popup" | "main";

export type Withheld = "not_permitted" | "erased";
