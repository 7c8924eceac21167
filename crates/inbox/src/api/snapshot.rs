//! The state that every window shares.

use sayso_core::{members::Me, time::Time};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Failure, Outgoing, Settings, Target};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Snapshot {
    /// Of two snapshots, the one with the higher serial is the later.
    pub serial: u64,
    /// Grows whenever a list or a card may have changed.
    pub revision: u64,
    /// None at the first start.
    pub accounts: Vec<Account>,
    pub outbox: Vec<Outgoing>,
    /// What is wrong with the surroundings, each with its way out.
    pub notices: Vec<Notice>,
    pub settings: Settings,
    pub sample: Sample,
    /// An export that is being written.
    pub exporting: Option<Progress>,
    pub popup: Visit,
    pub main: Visit,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Account {
    /// As last heard from the server.
    pub me: Me,
    pub server: String,
    /// Whether its server runs inside this app.
    pub this_computer: bool,
    pub connection: Connection,
    /// When the cache was last known to be current.
    pub synced_at: Option<Time>,
    /// History that is still being fetched. The numbers are ledger positions, so show only their ratio.
    pub syncing: Option<Progress>,
    /// How many of its requests are pending.
    pub waiting: usize,
    /// Add it to this computer's clock, in milliseconds, to get the server's, on which deadlines run.
    pub clock_offset: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Connection {
    Connecting,
    Online,
    /// The cache still reads, and decisions wait in the outbox.
    Offline {
        why: Failure,
    },
    /// The token is gone or no longer works. Joining again mends it.
    SignedOut {
        why: Failure,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Notice {
    /// For `dismiss`.
    pub id: String,
    #[serde(flatten)]
    pub failure: Failure,
    /// Whether to offer "Try again", which is `retry`.
    pub retry: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Sample {
    pub running: bool,
    /// What the sample agent has said in its latest run.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Window {
    Popup,
    Main,
}

/// The last time that a window was asked to show itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Visit {
    /// Grows each time: go to `place`, and ignore deciding keys and clicks for a moment.
    pub serial: u64,
    /// False while the window is hidden, as the popup is when it has only been warmed.
    pub visible: bool,
    pub place: Place,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "page", rename_all = "snake_case")]
pub enum Place {
    /// The queue, or the first start when there is no account.
    #[default]
    Inbox,
    /// A request's card, pending or not; with `reject`, its reason field is open.
    Request {
        target: Target,
        reject: bool,
    },
    Settings,
    /// The offer to join, filled in with a link that was clicked. `read_invite` says what it is.
    Join {
        invite: String,
    },
    /// The question whether to quit, and leave these agents without a server.
    Quit {
        agents: Vec<String>,
        unsent: usize,
    },
}
