//! `sayso connect` and `sayso disconnect`.

use std::io::{IsTerminal, stdin};

use anyhow::{Context, bail};
use sayso_client::{Profile, Profiles};
use sayso_core::members::AGENT_KEY_PREFIX;
use sayso_gate::hooks::{CodingAgent, Installation, Settings, doctor, enroll, starter_policy};
use serde_json::json;

use crate::{
    output::{Output, Page, print},
    policies::to_toml,
    session::AgentOptions,
};

#[derive(clap::Args)]
pub struct Connect {
    /// claude, codex, gemini or cursor. With none, it lists those that it finds
    agent: Option<CodingAgent>,
    /// The agent's name on the server, when a member's token is in SAYSO_TOKEN [default: AGENT-HOST]
    #[arg(long, requires = "agent")]
    name: Option<String>,
    /// Create the agent with no rules, so that every call waits
    #[arg(long, requires = "agent")]
    no_starter_policy: bool,
    /// Make Sayso the only prompt of Claude Code: what the policy allows skips Claude Code's own
    #[arg(long, requires = "agent")]
    only_prompt: bool,
    /// Print the starter policy as TOML, and change nothing
    #[arg(long, requires = "agent")]
    print_policy: bool,
    /// Ask nothing, and take the defaults
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    key: AgentOptions,
    #[command(flatten)]
    output: Output,
}

impl Connect {
    pub async fn run(self) -> anyhow::Result<()> {
        let Some(agent) = self.agent else { return list(self.output) };
        if self.print_policy {
            return print(&to_toml(&starter_policy(agent))?);
        }
        if self.only_prompt && agent != CodingAgent::Claude {
            bail!("--only-prompt is for Claude Code: {agent} does not let a hook skip its prompts");
        }
        let settings = Settings::of(agent)?;
        let mut notes = Vec::new();
        let profile = self.profile(agent, &mut notes).await?;
        // A hook whose key does not work would stop every call.
        let key = doctor::key(Some(&profile)).await.context("no hook was installed")?;
        let had_it = settings.installed().is_some_and(|installed| installed.only_prompt);
        let question = "Make Sayso the only prompt? What the policy allows then skips Claude Code's own.";
        let only_prompt = self.only_prompt || agent == CodingAgent::Claude && self.confirm(question, had_it)?;
        let installation = Installation { program: program()?, profile, only_prompt };
        let path = settings.path().to_owned();
        let changed = settings.install(&installation)?;

        let next = match agent {
            CodingAgent::Codex => "Codex skips a hook until you trust it: start `codex`, and do so in /hooks.".into(),
            _ => format!("Restart {agent} if it is running."),
        };
        let done =
            json!({"agent": agent.name(), "settings": path, "profile": installation.profile, "changed": changed});
        self.output.show(&done, |page| {
            page.line(format!("{agent} {} connected.", if changed { "is" } else { "was already" }));
            page.list(&[format!("the hook is in {}", path.display()), key]);
            page.list(&notes);
            page.line(format!("{next} Then `sayso doctor` proves the whole path."));
        })
    }

    /// Finds or makes a key for the agent, and gives the name of the profile that holds it.
    async fn profile(&self, agent: CodingAgent, notes: &mut Vec<String>) -> anyhow::Result<String> {
        if let Some(named) = &self.key.profile {
            return Ok(named.clone());
        }
        let (profiles, own) = (Profiles::of_user()?, agent.name());
        let saved = profiles.load(own)?;
        let by_hand = format!("`sayso connect {own} --print-policy` prints a starter policy for `sayso policy apply`");
        match Profile::from_environment()? {
            Some(given) if given.token.starts_with(AGENT_KEY_PREFIX) => {
                given.client()?.own_agent().await.context("no hook was installed")?;
                profiles.save(own, &given)?;
                notes.push(format!("its policy is unchanged; {by_hand}"));
            }
            Some(member) => {
                let is_here = saved.is_some_and(|saved| saved.url == member.url);
                if !is_here || self.name.is_some() || doctor::key(Some(own)).await.is_err() {
                    notes.push(self.enroll(agent, &member).await?);
                }
            }
            None if saved.is_some() => {}
            None if profiles.load(Profile::DEFAULT)?.is_some() => {
                notes.push(format!(
                    "it shares the default profile and its policy, under which every call may wait. For the starter \
                     policy, restart the Sayso app and run `sayso connect {own}` again"
                ));
                return Ok(Profile::DEFAULT.into());
            }
            None => return Err(sayso_client::Error::Unconfigured.into()),
        }
        Ok(own.into())
    }

    async fn enroll(&self, agent: CodingAgent, member: &Profile) -> anyhow::Result<String> {
        let name = self.name.clone().unwrap_or_else(|| format!("{}-{}", agent.name(), sayso_gate::host()));
        let question = "Use the starter policy? Reading and editing in the project run, and the rest waits.";
        let starts = !self.no_starter_policy && self.confirm(question, true)?;
        let is_new = enroll(&member.client()?, agent, &name, starts.then(|| starter_policy(agent))).await?;
        Ok(String::from(match (is_new, starts) {
            (true, true) => "it has the starter policy: reading and editing in the project run, and the rest waits",
            (true, false) => "it has no rules yet, so every call waits",
            (false, _) => "that agent was already there, and keeps its policy",
        }))
    }

    fn confirm(&self, question: &str, default: bool) -> anyhow::Result<bool> {
        if self.yes || self.output.json || !stdin().is_terminal() {
            return Ok(default);
        }
        print(&format!("{question} [{}] ", if default { "Y/n" } else { "y/N" }))?;
        let answer = stdin().lines().next().transpose()?.unwrap_or_default().trim().to_lowercase();
        Ok(if answer.is_empty() { default } else { answer.starts_with('y') })
    }
}

/// This program, by its name on the `PATH` if it has one: package managers keep that link while the file behind it moves.
fn program() -> anyhow::Result<std::path::PathBuf> {
    let program = std::env::current_exe().context("cannot tell where this program is")?;
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut links =
        std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join("sayso"));
    Ok(links.find(|link| link.canonicalize().ok() == program.canonicalize().ok()).unwrap_or(program))
}

fn list(output: Output) -> anyhow::Result<()> {
    let mut found = Vec::new();
    for agent in CodingAgent::ALL.into_iter().filter(|agent| agent.is_installed()) {
        let settings = Settings::of(agent)?;
        found.push((agent, settings.installed().is_some(), settings.path().display().to_string()));
    }
    let agents = found
        .iter()
        .map(|(agent, connected, path)| json!({"agent": agent.name(), "connected": connected, "settings": path}));
    output.show(&json!({"agents": agents.collect::<Vec<_>>()}), |page: &mut Page| {
        let rows = found.iter().map(|(agent, connected, path)| {
            let state = if *connected { "yes".into() } else { format!("no: run `sayso connect {}`", agent.name()) };
            [agent.to_string(), state, path.clone()]
        });
        page.table(
            ["agent", "connected", "settings"],
            rows,
            "Claude Code, Codex, Gemini CLI and Cursor were not found here.",
        );
    })
}

#[derive(clap::Args)]
pub struct Disconnect {
    /// claude, codex, gemini or cursor
    agent: CodingAgent,
    #[command(flatten)]
    output: Output,
}

impl Disconnect {
    pub fn run(self) -> anyhow::Result<()> {
        let (agent, settings) = (self.agent, Settings::of(self.agent)?);
        self.output.done(&match settings.uninstall()? {
            true => format!("{agent} is disconnected. Its key, policy and history are kept."),
            false => format!("{agent} was not connected: {} has no hook of Sayso's.", settings.path().display()),
        })
    }
}
