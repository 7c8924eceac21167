//! `sayso policy`: policies as files that can live in git.

mod file;
mod improving;
mod trial;

use std::path::PathBuf;

use anyhow::Context;
pub use file::{PolicyFile, to_toml};
use sayso_client::{Client, Saved, Scope, Versioned};
use sayso_core::{
    policy::{self, Policy},
    problem::Code,
};
use serde_json::json;

use crate::{
    output::{Output, local, print},
    session::as_member,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a policy as TOML
    Get {
        #[command(flatten)]
        whose: Whose,
        /// A past version
        #[arg(long, value_name = "N")]
        version: Option<u64>,
    },
    /// Replace a policy with a file's, and print what changed
    Apply {
        #[arg(value_name = "FILE.toml")]
        file: PathBuf,
        #[command(flatten)]
        whose: Whose,
        /// Only print what would change
        #[arg(long)]
        dry_run: bool,
    },
    /// Check a file, with no server
    Check {
        #[arg(value_name = "FILE.toml")]
        file: PathBuf,
    },
    /// Show the verdict that a call would get, and why. Nothing is stored
    Try(Box<trial::Options>),
    /// Show what a file would have done to past requests
    Replay {
        #[arg(value_name = "FILE.toml")]
        file: PathBuf,
        #[command(flatten)]
        whose: Whose,
    },
    /// Offer rules for the calls that people always approve
    #[command(visible_alias = "suggestions")]
    Suggest(improving::Suggest),
    /// List a policy's versions, and what each changed
    Versions(Whose),
    /// Remove the baseline, leaving each agent to its own policy
    RemoveBaseline,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Whose {
    /// An agent's policy
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The organization's baseline, which applies with every agent's policy
    #[arg(long)]
    baseline: bool,
}

impl Whose {
    fn scope(&self) -> Scope<'_> {
        self.agent.as_deref().map_or(Scope::Baseline, Scope::Agent)
    }
}

impl Command {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        match self {
            Self::Check { file } => {
                let policy = PolicyFile::read(&file)?.policy;
                output.show(&policy, |page| {
                    let differences = policy::differences(&Policy::default(), &policy);
                    let how = if differences.is_empty() {
                        "is the same as the starting one."
                    } else {
                        "differs from the starting one:"
                    };
                    page.line(format!("The policy is valid, and {how}"));
                    page.list(&differences);
                    if let Err(unknown) = policy.check_categories(&policy::Category::suggested()) {
                        page.line(format!("Unless it is one of your own categories, `apply` will say: {unknown}"));
                    }
                })
            }
            Self::Get { whose, version } => as_member(async |client| {
                let policy = match version {
                    None => client.policy(whose.scope()).await?.policy,
                    Some(version) => {
                        let page = client.policy_versions(whose.scope(), version.checked_add(1)).await?;
                        page.versions
                            .into_iter()
                            .find(|it| it.version == version)
                            .context("there is no such version")?
                            .policy
                    }
                };
                if output.json { output.show(&policy, |_| ()) } else { print(&file::to_toml(&policy)?) }
            }),
            Self::Apply { file, whose, dry_run } => {
                let file = PolicyFile::read(&file)?;
                as_member(async |client| apply(client, whose.scope(), &file, dry_run, output).await)
            }
            Self::Try(options) => as_member(async |client| options.run(client, output).await),
            Self::Replay { file, whose } => {
                let file = PolicyFile::read(&file)?;
                as_member(async |client| improving::replay(client, whose.scope(), &file, output).await)
            }
            Self::Suggest(options) => as_member(async |client| options.run(client, output).await),
            Self::Versions(whose) => as_member(async |client| versions(client, whose.scope(), output).await),
            Self::RemoveBaseline => as_member(async |client| {
                client.remove_baseline().await?;
                output.done("Removed the baseline.")
            }),
        }
    }
}

async fn apply(
    client: &Client,
    scope: Scope<'_>,
    file: &PolicyFile,
    dry_run: bool,
    output: Output,
) -> anyhow::Result<()> {
    let saved = match (client.policy(scope).await, scope) {
        (Err(error), Scope::Baseline) if error.code() == Some(Code::NotFound) => None,
        (saved, _) => Some(saved?),
    };
    let version = saved.as_ref().map(|saved| saved.version);
    let mut changes = policy::differences(&saved.map(|saved| saved.policy).unwrap_or_default(), &file.policy);
    if version.is_none() {
        changes.insert(0, "the organization gets a baseline".into());
    }
    // Version 0 is a builder's agent that was never approved, and sending its policy asks again.
    if changes.is_empty() && version != Some(0) {
        let unchanged = json!({ "applied": false, "changes": changes, "version": version });
        return output.show(&unchanged, |page| page.line("Nothing changed: the saved policy is the same."));
    }

    let located = |error| PolicyFile::locate_in(Some(file), error);
    let replay = match client.replay(scope, &file.policy).await {
        // A builder may change a policy, but not read the requests that a replay lists.
        Err(error) if error.code() == Some(Code::Forbidden) => None,
        replay => Some(replay.map_err(located)?),
    };
    let saving =
        if dry_run { None } else { Some(client.save_policy(scope, &file.policy, version).await.map_err(located)?) };
    let (applied, version, held, heading) = match saving {
        None => (false, version, None, "Nothing was saved. This would change:".into()),
        Some(Saved::Applied(Versioned { version, .. })) => {
            (true, Some(version), None, format!("Saved version {version}:"))
        }
        Some(Saved::Held(change)) => {
            let heading =
                format!("Held as {} for an admin or reviewer, since it is not plainly stricter:", change.held);
            (false, version, Some(change.held), heading)
        }
    };
    output.show(
        &json!({ "applied": applied, "changes": changes, "version": version, "held": held, "replay": replay }),
        |page| {
            page.line(heading);
            page.list(&changes);
            if let Some(replay) = replay.as_ref().filter(|replay| replay.requests > 0) {
                page.line(improving::in_a_line(replay));
            }
        },
    )
}

async fn versions(client: &Client, scope: Scope<'_>, output: Output) -> anyhow::Result<()> {
    let mut listed = client.policy_versions(scope, None).await?;
    while let Some(last @ 2..) = listed.versions.last().map(|last| last.version) {
        let earlier = client.policy_versions(scope, Some(last)).await?.versions;
        if earlier.is_empty() {
            break;
        }
        listed.versions.extend(earlier);
    }
    output.show(&listed, |page| {
        if listed.versions.is_empty() {
            page.note("No version has been saved.");
        }
        for (index, version) in listed.versions.iter().enumerate() {
            let before = listed.versions.get(index + 1).map(|before| before.policy.clone()).unwrap_or_default();
            page.heading(format!("Version {}, {}, by {}", version.version, local(version.at), version.by));
            match policy::differences(&before, &version.policy).as_slice() {
                [] if index + 1 == listed.versions.len() => page.note("  The starting policy."),
                [] => page.note("  Nothing changed."),
                differences => page.list(differences),
            }
        }
    })
}
