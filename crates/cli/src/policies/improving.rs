//! Asking less: what a draft would have done, and rules that the record suggests.

use anyhow::Context;
use sayso_client::{Client, Saved, Scope};
use sayso_core::{
    ids::RequestId,
    policy::{Replay, Replayed, Suggestions},
};

use super::{PolicyFile, file::inline};
use crate::output::Output;

pub async fn replay(client: &Client, scope: Scope<'_>, file: &PolicyFile, output: Output) -> anyhow::Result<()> {
    let replay = client.replay(scope, &file.policy).await.map_err(|error| PolicyFile::locate_in(Some(file), error))?;
    let row = |it: &Replayed| {
        [
            it.id.to_string(),
            it.heading.clone(),
            it.status.to_string(),
            format!("{} → {}", it.before, it.after),
            it.because.clone(),
        ]
    };
    output.show(&replay, |page| {
        page.heading(in_a_line(&replay));
        if replay.requests > 0 {
            page.table(
                ["id", "request", "was", "handling", "because"],
                replay.changes.iter().map(row),
                "None is handled differently.",
            );
        }
        if let unlisted @ 1.. = replay.changed.saturating_sub(replay.changes.len() as u64) {
            page.note(format!("… and {unlisted} more."));
        }
        if replay.erased > 0 {
            page.note(format!("{} more were left out, because their arguments are erased.", replay.erased));
        }
    })
}

pub fn in_a_line(replay: &Replay) -> String {
    match replay.changed {
        0 => replay.summary.clone(),
        _ => format!("Past requests replayed: {}. {}", replay.requests, replay.summary),
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true).args(["agent", "request"]))]
pub struct Suggest {
    /// Look through this agent's requests
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Offer the narrowest rule for calls like this one
    #[arg(long, value_name = "ID")]
    request: Option<RequestId>,
    /// Add the suggestion with this key to the policy
    #[arg(long, value_name = "KEY")]
    adopt: Option<String>,
}

impl Suggest {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let (agent, offered) = match self.request {
            Some(id) => {
                let offer = client.suggestion(id).await?;
                let suggestion = offer.suggestion.with_context(|| offer.why_not.unwrap_or_default())?;
                (client.request(id, 0).await?.state.agent_id.to_string(), Suggestions { suggestions: vec![suggestion] })
            }
            None => {
                let agent = self.agent.unwrap_or_default();
                let offered = client.suggestions(&agent).await?;
                (agent, offered)
            }
        };
        // The key comes from the rules and not from a place in the list, so what is adopted is what was read.
        let mut keyed = Vec::new();
        for suggestion in &offered.suggestions {
            let rules = suggestion.rules.iter().map(inline).collect::<anyhow::Result<Vec<_>>>()?;
            let key: String = sayso_core::digest::Digest::of(&[&rules.concat()]).to_string().chars().take(10).collect();
            keyed.push((key, rules, suggestion));
        }

        let Some(wanted) = self.adopt else {
            let listed: Vec<_> = keyed.iter().map(|(key, _, suggestion)| Keyed { key, suggestion }).collect();
            return output.show(&serde_json::json!({ "suggestions": listed }), |page| {
                if keyed.is_empty() {
                    page.note("Nothing to suggest: no kind of call has been approved often, and never rejected.");
                }
                for (key, rules, suggestion) in &keyed {
                    page.heading(&suggestion.title);
                    rules.iter().for_each(|rule| page.line(format!("  {rule}")));
                    page.line(format!("Approved so far: {}. {}", suggestion.approved, in_a_line(&suggestion.replay)));
                    page.note(format!("To adopt it, run this command again with --adopt {key}"));
                }
            });
        };
        let (.., chosen) =
            keyed.iter().find(|(key, ..)| key == wanted.trim()).context("that suggestion is not on offer")?;
        output.done(&match client.save_policy(Scope::Agent(&agent), &chosen.policy, Some(chosen.policy_version)).await?
        {
            Saved::Applied(saved) => format!("Saved version {}: {}", saved.version, chosen.title),
            Saved::Held(change) => format!("Held as {} for an admin or reviewer: {}", change.held, chosen.title),
        })
    }
}

#[derive(serde::Serialize)]
struct Keyed<'a> {
    key: &'a str,
    #[serde(flatten)]
    suggestion: &'a sayso_core::policy::Suggestion,
}
