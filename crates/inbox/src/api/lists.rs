//! Requests as a window sees them: in lists, and one at a time.

use sayso_core::{
    card::{Card, Glance, Row},
    digest::Digest,
    ids::{OrganizationId, RequestId},
    request::{Action, Status},
    time::Time,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A request, among those of all organizations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct Target {
    pub organization: OrganizationId,
    pub request: RequestId,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct QueueFilter {
    pub organization: Option<OrganizationId>,
    /// An agent's name.
    pub agent: Option<String>,
    /// Also find where this request stands, as the page's `position`.
    pub locate: Option<Target>,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct HistoryFilter {
    pub organization: Option<OrganizationId>,
    /// Words, or their beginnings, that must all appear, or a request's id.
    pub text: Option<String>,
    pub status: Option<Status>,
    /// An agent's name.
    pub agent: Option<String>,
    /// A member's email, or `timeout`.
    pub decider: Option<String>,
    /// The first instant of submission that is included.
    pub from: Option<Time>,
    /// The first that is left out.
    pub to: Option<Time>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Page {
    /// At most 500.
    pub rows: Vec<Listed>,
    /// How many rows the list has. With `more`, it has at least this many.
    pub total: usize,
    pub more: bool,
    /// The index of the request that the filter asked to locate, if it is in the list.
    pub position: Option<usize>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Listed {
    pub target: Target,
    pub glance: Glance,
    pub outgoing: Option<Outgoing>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Facets {
    pub agents: Vec<String>,
    pub deciders: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Opened {
    pub target: Target,
    pub card: Card,
    /// Whether this member may reject it now.
    pub may_reject: bool,
    /// Whether this member may approve or answer it now.
    pub may_approve: bool,
    /// Why a member who may reject it may not approve it: they asked for it, or have approved it already.
    pub why_not: Option<String>,
    pub draft: Draft,
    pub outgoing: Option<Outgoing>,
}

/// A request that this member may still decide, with what deciding it together with others takes.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Undecided {
    pub target: Target,
    pub digest: Digest,
    pub is_question: bool,
    pub may_approve: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Rows {
    /// At most 500.
    pub rows: Vec<Row>,
    pub total: usize,
}

/// What has been typed on a card and not sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Draft {
    pub note: String,
    pub reason: String,
    pub answer: String,
}

/// A decision that the server has not confirmed.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Outgoing {
    pub target: Target,
    /// The request's agent and title, as one safe line.
    pub about: String,
    pub action: Action,
    pub reason: Option<String>,
    pub answer: Option<String>,
    pub at: Time,
    pub delivery: Delivery,
    /// A sentence that says where it stands.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// On its way, which usually takes a moment.
    Sending,
    /// The server cannot be reached. It can be taken back.
    NotSent,
    /// An approval or answer that has waited over five minutes: `confirm` or `take_back`.
    NeedsConfirming,
    /// A colleague or a deadline was first, or the server refused it. `take_back` clears it away.
    Lost,
}
