//! `sayso agent`: agents, their keys, and who hears of their requests.

use std::path::PathBuf;

use anyhow::ensure;
use sayso_client::{Client, Profile, Profiles};
use sayso_core::{
    agents::{Agent, AgentChange, AgentDetail, NewAgent, NewKey, Route},
    ids::CredentialId,
    time::Duration,
};

use crate::{
    input::{Clearable, replacement},
    output::{Output, Page, joined, local},
    policies::PolicyFile,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the agents
    List,
    /// Show an agent, its route and its keys
    Show { agent: String },
    /// Add an agent and print its key, once
    #[command(visible_alias = "add")]
    Create {
        name: String,
        /// Its policy, in place of the starting one
        #[arg(long, value_name = "FILE.toml")]
        policy: Option<PathBuf>,
        #[command(flatten)]
        route: RouteOptions,
        #[command(flatten)]
        saving: Saving,
    },
    /// Deny all of an agent's requests until it is resumed
    Pause { agent: String },
    /// Let a paused agent work again
    Resume { agent: String },
    /// Change who reads an agent's requests and who is notified; `none` clears a setting
    Route {
        agent: String,
        #[command(flatten)]
        route: RouteOptions,
    },
    /// Make another key for an agent
    Key {
        agent: String,
        /// What to call the key
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        saving: Saving,
    },
    /// Make a new key and revoke all the others at once
    Rotate {
        agent: String,
        #[command(flatten)]
        saving: Saving,
    },
    /// Revoke one key
    Revoke { agent: String, key: CredentialId },
    /// List the tools that an agent has used
    Tools { agent: String },
    /// Remove an agent. Its requests stay on the record
    Remove { agent: String },
}

#[derive(clap::Args)]
pub struct RouteOptions {
    /// Only this group and admins read and decide its requests
    #[arg(long)]
    group: Option<Clearable<String>>,
    /// The emails and groups that are notified first
    #[arg(long, value_delimiter = ',', value_name = "WHO")]
    first: Vec<Clearable<String>>,
    /// When the rest are notified too
    #[arg(long, value_name = "DURATION")]
    escalate_after: Option<Clearable<Duration>>,
    /// Notify again this long before a deadline
    #[arg(long, value_name = "DURATION")]
    remind_before: Option<Clearable<Duration>>,
}

impl RouteOptions {
    fn over(self, route: Route) -> Route {
        Route {
            group: self.group.map_or(route.group, |given| given.0),
            first: replacement(self.first).or(route.first),
            escalate_after: self.escalate_after.map_or(route.escalate_after, |given| given.0),
            remind_before: self.remind_before.map_or(route.remind_before, |given| given.0),
        }
    }
}

#[derive(clap::Args)]
pub struct Saving {
    /// Also save the key as a profile on this computer; gates use `default` when none is named
    #[arg(long, value_name = "PROFILE", num_args = 0..=1, default_missing_value = Profile::DEFAULT)]
    save: Option<String>,
}

impl Saving {
    /// Refuses a bad name before a key is made for it.
    fn check(&self, may_replace: bool) -> anyhow::Result<()> {
        let Some(name) = &self.save else { return Ok(()) };
        let taken = Profiles::of_user()?.path(name)?.exists();
        ensure!(
            may_replace || !taken,
            "the profile {name:?} holds another key: choose another name, or remove it first"
        );
        Ok(())
    }

    fn save(&self, client: &Client, token: &str) -> anyhow::Result<()> {
        let Some(name) = &self.save else { return Ok(()) };
        let path = Profiles::of_user()?.save(name, &Profile { url: client.server().clone(), token: token.into() })?;
        eprintln!("It is saved in {}.", path.display());
        Ok(())
    }
}

impl Command {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let change = async |agent: &str, change| {
            let agent = client.change_agent(agent, &change).await?;
            output.show(&agent, |page| describe(page, &agent))
        };
        let new_key = async |agent: &str, key: NewKey, saving: Saving| {
            let rotates = key.revoke_others == Some(true);
            saving.check(rotates)?;
            let created = client.create_key(agent, &key).await?;
            let others = if rotates { " Its other keys no longer work." } else { "" };
            output.show(&created, |page| {
                page.copyable(format!("A new key for {agent}, shown once.{others}"), &created.token)
            })?;
            saving.save(client, &created.token)
        };
        match self {
            Self::List => {
                let agents = client.agents().await?;
                let row = |AgentDetail { agent, keys }: &AgentDetail| {
                    let (version, group) = (agent.policy_version.to_string(), joined(&agent.route.group));
                    [
                        agent.name.clone(),
                        state(agent).into(),
                        version,
                        group,
                        keys.len().to_string(),
                        agent.id.to_string(),
                    ]
                };
                output.show(&agents, |page| {
                    let none = "There are no agents yet: `sayso agent create NAME` adds one.";
                    page.table(["name", "state", "policy", "group", "keys", "id"], agents.agents.iter().map(row), none);
                })
            }
            Self::Show { agent } => {
                let detail = client.agent(&agent).await?;
                output.show(&detail, |page| {
                    describe(page, &detail.agent);
                    page.heading("Keys");
                    let rows =
                        detail.keys.iter().map(|key| [key.id.to_string(), key.name.clone(), local(key.created_at)]);
                    page.table(["id", "name", "created"], rows, "It has no key.");
                })
            }
            Self::Create { name, policy, route, saving } => {
                saving.check(false)?;
                let file = policy.as_deref().map(PolicyFile::read).transpose()?;
                let policy = file.as_ref().map(|file| file.policy.clone());
                let created =
                    client.create_agent(&NewAgent { name, policy, route: Some(route.over(Route::default())) }).await;
                let created = created.map_err(|error| PolicyFile::locate_in(file.as_ref(), error))?;
                output.show(&created, |page| {
                    page.copyable(
                        format!("Created {}. Its key, for SAYSO_TOKEN, is shown once:", created.agent.name),
                        &created.token,
                    );
                    if let Some(request) = created.held {
                        page.line(format!("It can work once an admin or reviewer has approved {request}."));
                    }
                })?;
                saving.save(client, &created.token)
            }
            Self::Pause { agent } => change(&agent, AgentChange { paused: Some(true), route: None }).await,
            Self::Resume { agent } => change(&agent, AgentChange { paused: Some(false), route: None }).await,
            Self::Route { agent, route } => {
                let route = route.over(client.agent(&agent).await?.agent.route);
                change(&agent, AgentChange { paused: None, route: Some(route) }).await
            }
            Self::Key { agent, name, saving } => new_key(&agent, NewKey { name, revoke_others: None }, saving).await,
            Self::Rotate { agent, saving } => {
                new_key(&agent, NewKey { name: None, revoke_others: Some(true) }, saving).await
            }
            Self::Revoke { agent, key } => {
                client.revoke_key(&agent, key).await?;
                output.done(&format!("Revoked {key}."))
            }
            Self::Tools { agent } => {
                let tools = client.tools(&agent).await?;
                let rows =
                    tools.tools.iter().map(|it| [it.tool.clone(), it.approved.to_string(), it.rejected.to_string()]);
                output
                    .show(&tools, |page| page.table(["tool", "approved", "rejected"], rows, "It has used no tool yet."))
            }
            Self::Remove { agent } => {
                client.remove_agent(&agent).await?;
                output.done(&format!("Removed {agent}."))
            }
        }
    }
}

fn state(agent: &Agent) -> &'static str {
    match agent {
        Agent { paused: true, .. } => "paused",
        Agent { policy_version: 0, .. } => "not approved",
        _ => "active",
    }
}

fn describe(page: &mut Page, agent: &Agent) {
    let Route { group, first, escalate_after, remind_before } = &agent.route;
    page.fields([
        ("Agent", format!("{} ({})", agent.name, agent.id)),
        ("State", state(agent).into()),
        ("Policy", format!("version {}", agent.policy_version)),
        (
            "Decided by",
            group.as_ref().map_or("admins and reviewers".into(), |group| format!("admins and the group {group}")),
        ),
        ("Notified first", joined(first.iter().flatten())),
        ("The rest after", joined(first.as_ref().map(|_| escalate_after.unwrap_or(Route::ESCALATE_AFTER)))),
        ("Reminder", joined(remind_before.map(|length| format!("{length} before a deadline")))),
    ]);
}
