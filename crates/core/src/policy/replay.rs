//! What a draft policy would have done to past requests.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use super::{Policy, Rule};
use crate::{ids::RequestId, request::Status, time::Time};

/// A draft beside the saved policy, over the most recent requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Replay {
    /// Such as "212 fewer interruptions; 3 calls that were rejected would have run".
    pub summary: String,
    /// How many requests were replayed.
    pub requests: u64,
    /// How many more were left out because their arguments are erased.
    pub erased: u64,
    /// When the oldest of them was made.
    pub since: Option<Time>,
    /// How many wait for a person under the saved policy.
    pub interruptions_before: u64,
    /// How many would under the draft.
    pub interruptions_after: u64,
    /// Rejected calls that the draft, unlike the saved policy, lets run without a person.
    pub rejected_would_run: u64,
    /// Calls that only the draft denies.
    pub newly_denied: u64,
    /// How many are handled differently.
    pub changed: u64,
    /// Up to 200 of those: rejected calls that would run, then new denials, then the rest, each newest first.
    pub changes: Vec<Replayed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Replayed {
    pub id: RequestId,
    pub agent: String,
    /// The title, or else the tool.
    pub heading: String,
    pub created_at: Time,
    /// What really became of it.
    pub status: Status,
    pub before: Handling,
    pub after: Handling,
    /// The draft's deciding reason.
    pub because: String,
}

/// What a verdict does with a call, from loosest to strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Allowed,
    /// It waits in the middle band.
    Asked,
    Held,
    Denied,
}

crate::display_as_wire_name!(Handling);

/// The narrowest rules that would let a kind of call run. Adopting them is an ordinary change of policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Suggestion {
    /// Such as "Let Bash run `cargo test *`".
    pub title: String,
    pub rules: Vec<Rule>,
    /// How many calls of this kind people approved.
    pub approved: u64,
    /// The agent's policy with the rules added.
    pub policy: Policy,
    /// The version that `policy` builds on. Send it as `If-Match`.
    pub policy_version: u64,
    pub replay: Replay,
}

/// The most interruptions saved first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Suggestions {
    pub suggestions: Vec<Suggestion>,
}

/// The suggestion for one request, or why there is none.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Offer {
    pub suggestion: Option<Suggestion>,
    pub why_not: Option<String>,
}
