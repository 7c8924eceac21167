//! The bodies and replies of the calls on a policy.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use super::Policy;
use crate::{ids::RequestId, request::Submission, time::Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct PolicyVersion {
    pub version: u64,
    pub at: Time,
    pub by: String,
    pub policy: Policy,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct PolicyVersions {
    pub versions: Vec<PolicyVersion>,
}

/// A builder's change that waits for an admin or reviewer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct HeldChange {
    pub held: RequestId,
    /// Why the change is not plainly stricter.
    pub because: Vec<String>,
}

/// Asks for a verdict without making a request.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Trial {
    pub request: Submission,
    /// A draft to try in place of the saved policy.
    pub policy: Option<Policy>,
    /// A draft to try in place of the saved baseline. It needs `organization.manage`.
    pub baseline: Option<Policy>,
}
