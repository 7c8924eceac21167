//! Agents, their keys, and who hears of their requests.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{
    ids::{AgentId, MemberId, RequestId},
    members::Credential,
    policy::Policy,
    time::{Duration, Time},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    /// The member who created it.
    pub owner: Option<MemberId>,
    /// A paused agent's requests are denied.
    pub paused: bool,
    /// 0 while a builder's new agent has not been approved; its requests are denied until then.
    pub policy_version: u64,
    pub route: Route,
    pub created_at: Time,
}

/// Who reads an agent's requests and who is notified. With nothing set, that is every admin and reviewer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Only this group and admins read, cache or decide the agent's requests.
    pub group: Option<String>,
    /// The emails and groups that are notified first.
    pub first: Option<Vec<String>>,
    /// When the rest are notified too: 5m unless given, and never later than half way to the deadline.
    pub escalate_after: Option<Duration>,
    /// Notify again this long before a deadline.
    pub remind_before: Option<Duration>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct AgentDetail {
    #[serde(flatten)]
    pub agent: Agent,
    pub keys: Vec<Credential>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Agents {
    pub agents: Vec<AgentDetail>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NewAgent {
    pub name: String,
    pub policy: Option<Policy>,
    pub route: Option<Route>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct CreatedAgent {
    #[serde(flatten)]
    pub agent: Agent,
    /// The agent's key. It is shown once.
    pub token: String,
    /// The request that must be approved before a builder's agent can work.
    pub held: Option<RequestId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct AgentChange {
    pub paused: Option<bool>,
    /// Replaces the whole route.
    pub route: Option<Route>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NewKey {
    pub name: Option<String>,
    /// Rotates: the agent's other keys stop working at once.
    pub revoke_others: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct CreatedKey {
    #[serde(flatten)]
    pub key: Credential,
    /// Shown once.
    pub token: String,
}

/// The tools that an agent has used.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Tools {
    pub tools: Vec<UsedTool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct UsedTool {
    pub tool: String,
    pub approved: u64,
    pub rejected: u64,
}
