//! The bodies and replies of the calls on a request.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::{IntoParams, ToSchema};

use super::{Request, Status};
use crate::{arguments::Arguments, digest::Digest, members::Me};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Approve,
    Reject,
    Answer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct NewDecision {
    /// The digest of the request as it was shown.
    pub digest: Digest,
    pub action: Action,
    /// Why it is rejected, or a note for the agent.
    pub reason: Option<String>,
    pub answer: Option<String>,
    /// How long the card had been on screen, in milliseconds.
    #[schema(maximum = 4294967295u32, format = Int64)]
    pub read_ms: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// A random string. Send the same one again when a reply is lost.
    #[schema(min_length = 1, max_length = 1000)]
    pub claimant: String,
}

/// The result of a claim. While the request is pending, `status` says so and `run` is false.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Claimed {
    pub run: bool,
    pub status: Status,
    /// The very bytes that were approved. Present only when `run` is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Arguments>,
    pub reason: Option<String>,
    pub answer: Option<String>,
    /// The sentence that every gate gives the model.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunResult {
    Succeeded,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOutcome {
    /// An allowed call needs none.
    pub claimant: Option<String>,
    pub result: RunResult,
    #[schema(max_length = 10000)]
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RequestFilter {
    /// Allowed calls are listed only when asked for here.
    pub status: Option<Status>,
    /// An agent's name or id.
    pub agent: Option<String>,
    /// Words that must all appear, or a request's id.
    pub q: Option<String>,
    /// 100 unless given.
    #[param(minimum = 1, maximum = 500)]
    pub limit: Option<usize>,
    /// The `next_page` of the page before.
    pub page: Option<String>,
}

/// Newest first. A page may be short, or even empty, and still have a next one.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestPage {
    pub requests: Vec<Request>,
    pub next_page: Option<String>,
    /// Following the feed from here misses nothing that this page lacks.
    pub cursor: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    pub requests: Vec<Request>,
    pub cursor: String,
    pub me: Me,
}

crate::display_as_wire_name!(Action, RunResult);
