//! `sayso profile`: agents' keys that are saved on this computer.

use anyhow::{Context, ensure};
use sayso_client::{Profile, Profiles};
use serde_json::json;

use crate::{output::Output, session::block_on};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the saved profiles
    List,
    /// Check the agent's key in SAYSO_TOKEN, and save it with SAYSO_URL
    Save {
        #[arg(default_value = Profile::DEFAULT)]
        name: String,
    },
    /// Delete a profile. Its key works until it is revoked
    Remove { name: String },
}

impl Command {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        let profiles = Profiles::of_user()?;
        match self {
            Self::List => {
                let server = |name: &str| match profiles.load(name) {
                    Ok(profile) => crate::output::joined(profile.map(|profile| profile.url)),
                    Err(error) => error.to_string(),
                };
                let rows: Vec<_> = profiles.names()?.into_iter().map(|name| (server(&name), name)).collect();
                let listed: Vec<_> = rows.iter().map(|(url, name)| json!({ "name": name, "url": url })).collect();
                output.show(&json!({ "profiles": listed }), |page| {
                    page.table(
                        ["name", "server"],
                        rows.into_iter().map(|(url, name)| [name, url]),
                        "No profile is saved.",
                    );
                })
            }
            Self::Save { name } => {
                let profile =
                    Profile::from_environment()?.context("set SAYSO_TOKEN to the agent's key, and SAYSO_URL")?;
                let agent = block_on(async { Ok(profile.client()?.own_agent().await?) })?;
                output.done(&format!(
                    "Saved the key of {} in {}.",
                    agent.name,
                    profiles.save(&name, &profile)?.display()
                ))
            }
            Self::Remove { name } => {
                ensure!(profiles.remove(&name)?, "there is no profile {name:?}");
                output.done(&format!("Removed the profile {name}."))
            }
        }
    }
}
