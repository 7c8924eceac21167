//! The pages that need the server.

use sayso_core::{
    audit::Verification,
    card::Text,
    ids::OrganizationId,
    policy::{self, Policy},
    problem::Code,
};

use crate::{Inbox, Result, api::Called};

impl Inbox {
    pub async fn call(
        &self,
        organization: OrganizationId,
        method: String,
        path: String,
        body: Option<String>,
        if_match: Option<String>,
    ) -> Result<Called> {
        if !is_administration(&path) {
            return Err(Code::Forbidden.because(format!("a window may not call {path}")).into());
        }
        let reply = self.account(organization)?.client()?.call(&method, &path, body, if_match.as_deref()).await?;
        Ok(Called { status: reply.status, etag: reply.etag, body: reply.body })
    }

    pub async fn mark(&self, text: String) -> Result<Text> {
        Ok(Text::line(&text))
    }

    pub async fn differences(&self, before: Box<Policy>, after: Box<Policy>) -> Result<Vec<String>> {
        Ok(policy::differences(&before, &after))
    }

    pub async fn verify(&self, organization: OrganizationId) -> Result<Verification> {
        let account = self.account(organization)?;
        let (client, seen) = (account.client()?, account.record.lock().cursor.clone());
        let mut verification = client.verify_ledger().await?;
        let lost_what_was_seen = match client.changes(seen.as_deref(), 0).await {
            Err(error) if error.code() == Some(Code::HistoryChanged) => true,
            changes => changes.map(|_| account.divergence().is_some())?,
        };
        if verification.intact && lost_what_was_seen {
            verification.intact = false;
            verification.summary =
                "The chain holds together, but lacks entries that this computer has seen: it has been \
                                    restored from a backup, cut short or rewritten."
                    .into();
        }
        Ok(verification)
    }
}

/// Leaves out signing in, whose reply is a member's token, and deciding, which goes through the outbox.
fn is_administration(path: &str) -> bool {
    let route = path.split(['?', '#']).next().unwrap_or_default();
    let segments: Vec<_> = route.split('/').collect();
    // A URL parser drops tabs and line breaks, reads a backslash as a slash, and resolves dots however they are spelt.
    let climbs = |segment: &&str| matches!(segment.to_lowercase().replace("%2e", ".").as_str(), "." | "..");
    let is_plain = !route.contains(|c: char| c == '\\' || c <= ' ') && !segments.iter().any(climbs);
    is_plain
        && matches!(
            segments[..],
            ["", "v1", "agents" | "members" | "baseline" | "audit" | "webhooks", ..]
                | ["", "v1", "organization" | "insights" | "sso" | "me"]
                | ["", "v1", "requests", _, "suggestion"]
        )
}
