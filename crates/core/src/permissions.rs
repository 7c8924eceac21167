//! Who may do what. Code checks permissions, never role names.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Admin,
    Reviewer,
    Auditor,
    Builder,
    EndUser,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
pub enum Permission {
    /// See the queue and its history.
    #[serde(rename = "approval.view")]
    View,
    /// Read arguments, paths, details, source excerpts and outcome text.
    #[serde(rename = "approval.inspect")]
    Inspect,
    /// Decide requests.
    #[serde(rename = "approval.resolve")]
    Resolve,
    /// Reach the requests of agents that are limited to a group, from outside it.
    #[serde(rename = "approval.any_group")]
    AnyGroup,
    /// Create agents and look after one's own.
    #[serde(rename = "agents.create")]
    CreateAgents,
    /// Look after every agent, and loosen a policy without asking.
    #[serde(rename = "agents.manage")]
    ManageAgents,
    #[serde(rename = "members.manage")]
    ManageMembers,
    /// Settings, the baseline, webhooks and single sign-on.
    #[serde(rename = "organization.manage")]
    ManageOrganization,
    #[serde(rename = "audit.read")]
    ReadAudit,
}

impl Role {
    /// From most to least powerful.
    pub const ALL: [Role; 5] = [Self::Admin, Self::Reviewer, Self::Auditor, Self::Builder, Self::EndUser];

    pub fn permissions(self) -> &'static [Permission] {
        use Permission::*;
        match self {
            Self::Admin => &[
                View,
                Inspect,
                Resolve,
                AnyGroup,
                CreateAgents,
                ManageAgents,
                ManageMembers,
                ManageOrganization,
                ReadAudit,
            ],
            Self::Reviewer => &[View, Inspect, Resolve],
            Self::Auditor => &[View, ReadAudit],
            Self::Builder => &[CreateAgents],
            Self::EndUser => &[],
        }
    }

    pub fn may(self, permission: Permission) -> bool {
        self.permissions().contains(&permission)
    }
}

crate::display_as_wire_name!(Role, Permission);
