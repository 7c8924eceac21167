//! The stated limits. Input past one is refused by name.

/// Bytes in the body of a call.
pub const BODY_BYTES: usize = 8 << 20;
/// Levels of nesting in a JSON body.
pub const JSON_DEPTH: usize = 100;
/// Characters in a title, an option, a key, a claimant or `requested_by`.
pub const TITLE_CHARS: usize = 1_000;
/// Characters in a reason, a note, an answer or an outcome's text.
pub const NOTE_CHARS: usize = 10_000;
/// Characters in the name of a tool, agent, group, category, device or organization.
pub const NAME_CHARS: usize = 200;
/// Options of a question, and categories of a request.
pub const CHOICES: usize = 100;
/// Requests that one agent may have pending.
pub const PENDING_PER_AGENT: usize = 10_000;
/// Actions of one agent that may be waiting to proceed by timeout.
pub const PROCEEDING_PER_AGENT: usize = 20;
/// Rows in a page.
pub const PAGE_ROWS: usize = 500;
/// A page ends with the row that takes it past this many bytes.
pub const PAGE_BYTES: usize = 4 << 20;
/// Seconds in a long poll.
pub const WAIT_SECONDS: u64 = 60;
/// Rules in a policy.
pub const RULES: usize = 2_000;
/// Characters in a rule's command, path or condition.
pub const PATTERN_CHARS: usize = 1_000;
/// Members that one request can need.
pub const APPROVALS: u8 = 10;
/// Paths of a call that rules can check.
pub const PATHS: usize = 10_000;
/// Commands in a line of shell that rules can check.
pub const SHELL_COMMANDS: usize = 1_000;
/// Bytes in a line of shell that rules can read.
pub const SHELL_BYTES: usize = 128 << 10;
