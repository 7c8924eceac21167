//! The calls of administrators. An `agent` is a name or an id, and a `member` an email or an id.

use reqwest::Method;
use sayso_core::{
    agents::{Agent, AgentChange, AgentDetail, Agents, CreatedAgent, CreatedKey, NewAgent, NewKey, Tools},
    audit::Verification,
    ids::{CredentialId, RequestId, WebhookId},
    insights::{Insights, InsightsFilter},
    ledger::Entries,
    members::{Invited, Member, MemberChange, Members, NewMember},
    organization::{Organization, OrganizationChange},
    policy::{HeldChange, Offer, Policy, PolicyVersions, Replay, Suggestions, Trial, Verdict},
    sso::{NewProvider, Sso},
    webhooks::{CreatedWebhook, NewWebhook, Webhook, WebhookChange, WebhookTest, Webhooks},
};

use crate::{Client, Result, client::Call};

/// Whose policy a call is about.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    Agent(&'a str),
    /// The organization's, which applies with each agent's.
    Baseline,
}

#[derive(Clone, Debug)]
pub struct Versioned {
    pub policy: Policy,
    pub version: u64,
}

/// What became of a policy that was sent.
#[derive(Clone, Debug)]
pub enum Saved {
    Applied(Versioned),
    Held(HeldChange),
}

/// Agents and their keys.
impl Client {
    pub async fn agents(&self) -> Result<Agents> {
        self.route(Method::GET, &[&"agents"])?.json().await
    }

    pub async fn agent(&self, agent: &str) -> Result<AgentDetail> {
        self.route(Method::GET, &[&"agents", &agent])?.json().await
    }

    pub async fn create_agent(&self, agent: &NewAgent) -> Result<CreatedAgent> {
        self.route(Method::POST, &[&"agents"])?.body(agent)?.json().await
    }

    pub async fn change_agent(&self, agent: &str, change: &AgentChange) -> Result<Agent> {
        self.route(Method::PATCH, &[&"agents", &agent])?.body(change)?.json().await
    }

    pub async fn remove_agent(&self, agent: &str) -> Result<()> {
        self.delete(&[&"agents", &agent]).await
    }

    pub async fn create_key(&self, agent: &str, key: &NewKey) -> Result<CreatedKey> {
        self.route(Method::POST, &[&"agents", &agent, &"keys"])?.body(key)?.json().await
    }

    pub async fn revoke_key(&self, agent: &str, key: CredentialId) -> Result<()> {
        self.delete(&[&"agents", &agent, &"keys", &key]).await
    }

    /// The tools that an agent has used.
    pub async fn tools(&self, agent: &str) -> Result<Tools> {
        self.route(Method::GET, &[&"agents", &agent, &"tools"])?.json().await
    }

    async fn delete(&self, segments: &[&(dyn std::fmt::Display + Sync)]) -> Result<()> {
        self.route(Method::DELETE, segments)?.reply().await.map(drop)
    }
}

/// Policies.
impl Client {
    /// The saved policy. A baseline that has not been set is not found.
    pub async fn policy(&self, scope: Scope<'_>) -> Result<Versioned> {
        self.versioned(&self.policy_route(Method::GET, scope, None)?.reply().await?)
    }

    /// Replaces a policy; with `if_version`, only while that is still the saved one.
    pub async fn save_policy(&self, scope: Scope<'_>, policy: &Policy, if_version: Option<u64>) -> Result<Saved> {
        let etag = if_version.map(|version| format!("\"{version}\""));
        let reply =
            self.policy_route(Method::PUT, scope, None)?.if_match(etag.as_deref()).body(policy)?.reply().await?;
        match reply.status {
            202 => self.parse(&reply).map(Saved::Held),
            _ => self.versioned(&reply).map(Saved::Applied),
        }
    }

    pub async fn remove_baseline(&self) -> Result<()> {
        self.delete(&[&"baseline"]).await
    }

    /// One page of versions, newest first. There are more unless it ends with version 1.
    pub async fn policy_versions(&self, scope: Scope<'_>, before: Option<u64>) -> Result<PolicyVersions> {
        self.policy_route(Method::GET, scope, Some("versions"))?.query(&[("before", before)]).json().await
    }

    /// The verdict that a request would get. Nothing is stored.
    pub async fn try_policy(&self, agent: &str, trial: &Trial) -> Result<Verdict> {
        self.policy_route(Method::POST, Scope::Agent(agent), Some("try"))?.body(trial)?.repeatable(true).json().await
    }

    /// What a draft would have done to past requests.
    pub async fn replay(&self, scope: Scope<'_>, draft: &Policy) -> Result<Replay> {
        self.policy_route(Method::POST, scope, Some("replay"))?.body(draft)?.repeatable(true).json().await
    }

    /// Rules for the kinds of call that people always approve.
    pub async fn suggestions(&self, agent: &str) -> Result<Suggestions> {
        self.route(Method::GET, &[&"agents", &agent, &"suggestions"])?.json().await
    }

    /// The narrowest rule that would let calls like this one run.
    pub async fn suggestion(&self, id: RequestId) -> Result<Offer> {
        self.route(Method::GET, &[&"requests", &id, &"suggestion"])?.json().await
    }

    fn policy_route(&self, method: Method, scope: Scope<'_>, below: Option<&str>) -> Result<Call<'_>> {
        match (scope, below) {
            (Scope::Agent(agent), None) => self.route(method, &[&"agents", &agent, &"policy"]),
            (Scope::Agent(agent), Some(below)) => self.route(method, &[&"agents", &agent, &"policy", &below]),
            (Scope::Baseline, None) => self.route(method, &[&"baseline"]),
            (Scope::Baseline, Some(below)) => self.route(method, &[&"baseline", &below]),
        }
    }

    fn versioned(&self, reply: &crate::Reply) -> Result<Versioned> {
        // A proxy that compresses replies makes the ETag a weak one.
        let version =
            reply.etag.as_deref().and_then(|etag| etag.trim_start_matches("W/").trim_matches('"').parse().ok());
        let version = version.ok_or_else(|| self.nonsense(reply.status, "it lacks the policy's ETag"))?;
        Ok(Versioned { policy: self.parse(reply)?, version })
    }
}

/// Members and their devices.
impl Client {
    pub async fn members(&self) -> Result<Members> {
        self.route(Method::GET, &[&"members"])?.json().await
    }

    pub async fn add_member(&self, member: &NewMember) -> Result<Invited> {
        self.route(Method::POST, &[&"members"])?.body(member)?.json().await
    }

    /// An invite for another device.
    pub async fn invite(&self, member: &str) -> Result<Invited> {
        self.route(Method::POST, &[&"members", &member, &"invites"])?.json().await
    }

    pub async fn change_member(&self, member: &str, change: &MemberChange) -> Result<Member> {
        self.route(Method::PATCH, &[&"members", &member])?.body(change)?.json().await
    }

    pub async fn remove_member(&self, member: &str) -> Result<()> {
        self.delete(&[&"members", &member]).await
    }

    /// Revokes a device, or an invite that has not been used.
    pub async fn revoke_device(&self, member: &str, device: CredentialId) -> Result<()> {
        self.delete(&[&"members", &member, &"devices", &device]).await
    }
}

/// The organization, its record and its connections.
impl Client {
    pub async fn organization(&self) -> Result<Organization> {
        self.route(Method::GET, &[&"organization"])?.json().await
    }

    pub async fn change_organization(&self, change: &OrganizationChange) -> Result<Organization> {
        self.route(Method::PATCH, &[&"organization"])?.body(change)?.json().await
    }

    pub async fn insights(&self, filter: &InsightsFilter) -> Result<Insights> {
        self.route(Method::GET, &[&"insights"])?.query(filter).json().await
    }

    /// Ledger entries after a position, oldest first.
    pub async fn audit(&self, after: u64, limit: u64) -> Result<Entries> {
        self.route(Method::GET, &[&"audit"])?.query(&[("after", after), ("limit", limit)]).json().await
    }

    /// Ledger entries before a position, newest first. 0 stands for the end.
    pub async fn audit_before(&self, before: u64, limit: u64) -> Result<Entries> {
        self.route(Method::GET, &[&"audit"])?.query(&[("before", before), ("limit", limit)]).json().await
    }

    /// Has the server check its own ledger. [`sayso_core::audit::verify`] checks an export, and trusts no server.
    pub async fn verify_ledger(&self) -> Result<Verification> {
        self.route(Method::GET, &[&"audit", &"verify"])?.slow(600).json().await
    }

    pub async fn webhooks(&self) -> Result<Webhooks> {
        self.route(Method::GET, &[&"webhooks"])?.json().await
    }

    pub async fn add_webhook(&self, webhook: &NewWebhook) -> Result<CreatedWebhook> {
        self.route(Method::POST, &[&"webhooks"])?.body(webhook)?.json().await
    }

    pub async fn change_webhook(&self, id: WebhookId, change: &WebhookChange) -> Result<Webhook> {
        self.route(Method::PATCH, &[&"webhooks", &id])?.body(change)?.json().await
    }

    /// Sends a test message, outside the order of events.
    pub async fn test_webhook(&self, id: WebhookId) -> Result<WebhookTest> {
        self.route(Method::POST, &[&"webhooks", &id, &"test"])?.slow(15).json().await
    }

    pub async fn remove_webhook(&self, id: WebhookId) -> Result<()> {
        self.delete(&[&"webhooks", &id]).await
    }

    pub async fn sso(&self) -> Result<Sso> {
        self.route(Method::GET, &[&"sso"])?.json().await
    }

    pub async fn set_sso(&self, provider: &NewProvider) -> Result<Sso> {
        self.route(Method::PUT, &[&"sso"])?.body(provider)?.slow(15).json().await
    }

    /// Turns single sign-on off, and signs out every device that came in by it.
    pub async fn remove_sso(&self) -> Result<()> {
        self.delete(&[&"sso"]).await
    }
}
