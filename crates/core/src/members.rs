//! The people of an organization, and their devices.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{
    ids::{CredentialId, MemberId, OrganizationId},
    permissions::{Permission, Role},
    problem::{Problem, tidy_name},
    time::Time,
};

/// How a member's token starts.
pub const MEMBER_TOKEN_PREFIX: &str = "sayso_member_";
/// How an agent's key starts.
pub const AGENT_KEY_PREFIX: &str = "sayso_agent_";
/// How an invite's secret starts. An invite link is the server's address, `/join#`, and the secret.
pub const INVITE_PREFIX: &str = "sayso_invite_";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Member {
    pub id: MemberId,
    pub email: String,
    pub role: Role,
    pub groups: Vec<String>,
    /// Until then the member is notified only when nobody else can be.
    pub away_until: Option<Time>,
    pub created_at: Time,
}

impl Member {
    /// Whether the requests of an agent that is limited to `group` are open to this member.
    pub fn reaches(&self, group: Option<&str>) -> bool {
        group.is_none_or(|group| self.role.may(Permission::AnyGroup) || self.groups.iter().any(|own| own == group))
    }

    pub fn decides_for(&self, group: Option<&str>) -> bool {
        self.role.may(Permission::Resolve) && self.reaches(group)
    }
}

/// A member's device, or an agent's key. The secret itself is shown once and stored hashed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Credential {
    pub id: CredentialId,
    pub name: String,
    pub created_at: Time,
    pub expires_at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct MemberDetail {
    #[serde(flatten)]
    pub member: Member,
    pub devices: Vec<Credential>,
    /// Invites that have not been used.
    pub invites: Vec<Credential>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Members {
    pub members: Vec<MemberDetail>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NewMember {
    #[schema(example = "ana@example.com")]
    pub email: String,
    pub role: Role,
    pub groups: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct MemberChange {
    pub role: Option<Role>,
    pub groups: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Invited {
    #[serde(flatten)]
    pub member: Member,
    /// A link that works once, for seven days.
    pub invite: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// The invite link, or just its secret.
    pub invite: String,
    /// A name for this device.
    pub device: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SignedIn {
    pub token: String,
    pub me: Me,
}

/// The caller, when it is a member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Me {
    #[serde(flatten)]
    pub member: Member,
    pub organization: String,
    pub organization_id: OrganizationId,
    pub permissions: Vec<Permission>,
    /// Changes whenever what the member may read changes. A cache made under another scope must be dropped.
    pub scope: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Away {
    /// Null, or a time in the past, means back.
    pub until: Option<Time>,
}

/// An address as it is stored: trimmed and in lower case.
pub fn tidy_email(email: &str) -> Result<String, Problem> {
    let email = tidy_name("email", email)?.to_lowercase();
    match email.split_once('@') {
        Some((name, host)) if !name.is_empty() && !host.is_empty() && !email.contains(char::is_whitespace) => Ok(email),
        _ => Err(Problem::invalid(format!("{email:?} is not an email address"))),
    }
}

/// A group's name as it is stored: trimmed and in lower case.
pub fn tidy_group(group: &str) -> Result<String, Problem> {
    let group = tidy_name("a group's name", group)?.to_lowercase();
    if group.contains('@') {
        return Err(Problem::invalid("a group's name must not hold @"));
    }
    Ok(group)
}
