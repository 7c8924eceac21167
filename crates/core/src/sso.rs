//! Single sign-on with OpenID Connect.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{ids::OrganizationId, permissions::Role, time::Duration};

/// An organization's identity provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Provider {
    pub issuer: String,
    pub client_id: String,
    pub scopes: Vec<String>,
    /// The claim that lists a person's groups.
    pub groups_claim: String,
    /// The role of each of the provider's groups. Someone in several gets the most powerful.
    pub roles: BTreeMap<String, Role>,
    /// The role of someone in none of those groups. Null turns them away.
    pub default_role: Option<Role>,
    /// How often the provider is asked whether each sign-in still stands.
    pub check_every: Duration,
}

impl Provider {
    /// The role of someone in `groups`, whose letter case makes no difference.
    pub fn role_of(&self, groups: &[String]) -> Option<Role> {
        let belongs = |name: &String| groups.iter().any(|group| group.trim().to_lowercase() == name.to_lowercase());
        let earned = |role: &Role| self.roles.iter().any(|(name, given)| given == role && belongs(name));
        Role::ALL.into_iter().find(earned).or(self.default_role)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Sso {
    /// Null while single sign-on is off.
    pub provider: Option<Provider>,
    /// The redirect URI to register with the provider.
    pub redirect_uri: String,
    /// The link that members use in place of an invite. It is no secret.
    pub link: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NewProvider {
    #[schema(example = "https://login.example.com")]
    pub issuer: String,
    pub client_id: String,
    /// Never shown again. Left out, the saved one stays as long as the issuer and client do; empty, there is none.
    pub client_secret: Option<String>,
    /// `openid`, `email`, and whichever of `offline_access` and `groups` the provider offers, unless given.
    pub scopes: Option<Vec<String>>,
    /// `groups` unless given.
    pub groups_claim: Option<String>,
    pub roles: Option<BTreeMap<String, Role>>,
    pub default_role: Option<Role>,
    /// 5m unless given.
    pub check_every: Option<Duration>,
}

/// Begins a sign-in. The browser ends up at `http://127.0.0.1:{port}/` with `state`, and `code` or `error`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SsoStart {
    pub organization: OrganizationId,
    /// The PKCE challenge, by the method S256.
    pub challenge: String,
    #[schema(minimum = 1, maximum = 65535)]
    pub port: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SsoStarted {
    /// The provider's page, for the system browser.
    pub url: String,
    /// What the browser must bring back.
    pub state: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SsoFinish {
    pub organization: OrganizationId,
    pub code: String,
    /// The PKCE verifier.
    pub verifier: String,
    /// A name for this device.
    pub device: Option<String>,
}
