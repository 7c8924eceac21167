//! A request as callers read it: what was sent, and where it stands.

mod calls;
mod claiming;
mod deciding;
mod life;
mod submission;

use std::{collections::BTreeMap, sync::Arc};

pub use calls::*;
pub use life::*;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{Error, value::MapDeserializer},
};
use serde_json::value::RawValue;
pub use submission::*;
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{
    digest::Digest,
    ids::{AgentId, MemberId, RequestId},
    permissions::Role,
    time::Time,
};

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema, TS)]
pub struct Request {
    #[serde(flatten)]
    pub sent: Arc<Submission>,
    #[serde(flatten)]
    pub state: State,
}

/// Everything that the server adds to what was sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct State {
    pub id: RequestId,
    /// The agent's name.
    pub agent: String,
    pub agent_id: AgentId,
    pub status: Status,
    /// The verdict's reasons, the deciding one first. They never quote arguments.
    pub because: Vec<String>,
    pub blocking: bool,
    /// The policy's `ask_at` and `block_at` when the request was made.
    #[schema(value_type = Vec<Impact>)]
    pub bands: [Impact; 2],
    pub policy_version: u64,
    pub digest: Digest,
    pub created_at: Time,
    pub deadline: Option<Time>,
    pub on_timeout: Option<OnTimeout>,
    /// How many different members must approve.
    pub approvals_needed: u8,
    /// The approvals of a request that needs more than one.
    pub approvals: Vec<Decision>,
    /// The member who asked, when the policy bars them from approving.
    pub barred: Option<String>,
    /// The members to notify, by email. Null means everyone who may decide.
    pub notify: Option<Vec<String>>,
    pub precedent: Option<Precedent>,
    /// What ended the request.
    pub decision: Option<Decision>,
    pub permission: Option<RunPermission>,
    pub outcome: Option<Outcome>,
    pub timeline: Vec<Event>,
    /// Why the arguments, paths, details, source excerpt and outcome text are missing, when they are.
    pub withheld: Option<Withheld>,
    /// The request's last ledger position. Of two copies, the higher version is the truth.
    pub version: u64,
}

// `flatten` would pass the arguments through floating point on the way in.
impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = BTreeMap::<String, Box<RawValue>>::deserialize(deserializer)?;
        let part = |sent: bool| {
            let wanted = fields.iter().filter(move |(name, _)| Submission::FIELDS.contains(&name.as_str()) == sent);
            MapDeserializer::<_, serde_json::Error>::new(wanted.map(|(name, value)| (name.as_str(), &**value)))
        };
        let sent = Arc::new(Submission::deserialize(part(true)).map_err(D::Error::custom)?);
        Ok(Self { sent, state: State::deserialize(part(false)).map_err(D::Error::custom)? })
    }
}

impl Request {
    /// The copy for someone without `approval.inspect`.
    pub fn concealed(mut self) -> Self {
        self.sent = Arc::new(self.sent.concealed());
        if let Some(outcome) = &mut self.state.outcome {
            outcome.text = None;
        }
        self.state.withheld.get_or_insert(Withheld::NotPermitted);
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Approved,
    Rejected,
    Answered,
    Proceeded,
    Expired,
    Withdrawn,
    Denied,
    Allowed,
}

impl Status {
    pub const ALL: [Status; 9] = {
        use Status::*;
        [Pending, Approved, Rejected, Answered, Proceeded, Expired, Withdrawn, Denied, Allowed]
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum OnTimeout {
    Proceed,
    Expire,
}

/// The permission to run that an approval or a timeout gives. It is handed out once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunPermission {
    Unclaimed,
    Claimed,
    Void,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    /// The reader lacks `approval.inspect`.
    NotPermitted,
    /// The organization's retention setting erased them.
    Erased,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Decision {
    /// A member's email, or `timeout`.
    pub by: String,
    pub member_id: Option<MemberId>,
    /// The member's role at the time.
    pub role: Option<Role>,
    /// Null for a timeout.
    pub action: Option<Action>,
    pub at: Time,
    pub reason: Option<String>,
    pub answer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Outcome {
    pub result: RunResult,
    pub text: Option<String>,
    pub at: Time,
}

/// How this agent's like calls had been decided when the request was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Precedent {
    pub approved: u64,
    pub rejected: u64,
    pub last_rejection: Option<Rejection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Rejection {
    pub request: RequestId,
    pub by: String,
    pub at: Time,
    pub reason: String,
    /// Whether it was this very call, and not just a like one.
    pub same_call: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Event {
    pub at: Time,
    pub event: EventKind,
    /// A member's email, the agent's name, `timeout` or `server`.
    pub by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub note: Option<String>,
}

/// What can happen to a request. The ledger's entry for it has the type `request.` and this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Submitted,
    /// An approval that is not yet the last one needed.
    Endorsed,
    Approved,
    Rejected,
    Answered,
    Proceeded,
    Expired,
    Withdrawn,
    /// The deadline moved, because nobody could have answered for a while.
    Extended,
    /// It will no longer go ahead by itself.
    Held,
    /// More members are now notified.
    Escalated,
    /// The deadline is near: notify again.
    Reminded,
    Claimed,
    Voided,
    Succeeded,
    Failed,
    Erased,
}

crate::display_as_wire_name!(Status, EventKind, RunPermission);
