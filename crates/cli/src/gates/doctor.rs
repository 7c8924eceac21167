//! `sayso doctor`: checks each link between a coding agent and a reviewer, and prints each finding as it comes.

use std::process::ExitCode;

use console::Style;
use sayso_core::time::Duration;
use sayso_gate::{
    Error,
    hooks::{CodingAgent, Settings, doctor},
};
use serde_json::{Value, json};

use crate::{
    output::{Output, Page},
    session::AgentOptions,
};

#[derive(clap::Args)]
pub struct Doctor {
    /// Check only this one: claude, codex, gemini or cursor
    agent: Option<CodingAgent>,
    /// Make no test request
    #[arg(long)]
    no_request: bool,
    /// How long a test request waits for a decision
    #[arg(long, default_value = "2m", value_name = "DURATION")]
    timeout: Duration,
    #[command(flatten)]
    key: AgentOptions,
    #[command(flatten)]
    output: Output,
}

impl Doctor {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let mut report = Report { output: self.output, subject: String::new(), checks: Vec::new() };
        for agent in CodingAgent::ALL.into_iter().filter(|agent| self.agent.is_none_or(|only| only == *agent)) {
            self.examine(agent, &mut report).await?;
        }
        if report.checks.is_empty() {
            report.start("Commands and MCP servers")?;
            let profile = self.key.profile.as_deref();
            if report.add(doctor::key(profile).await)? && self.announce_request(&report)? {
                report.add(doctor::direct_request(profile, self.timeout).await)?;
            }
        }
        let well = report.checks.iter().all(|check| check["ok"] == true);
        self.output.show(&json!({"ok": well, "checks": report.checks}), |_| {})?;
        Ok(if well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn examine(&self, agent: CodingAgent, report: &mut Report) -> anyhow::Result<()> {
        if self.agent.is_none() && !agent.is_installed() {
            return Ok(());
        }
        report.start(agent)?;
        let settings = match Settings::of(agent) {
            Ok(settings) => settings,
            Err(error) => return report.add(Err(error)).map(drop),
        };
        let Some(installation) = settings.installed() else {
            let advice = format!("not connected: run `sayso connect {}`", agent.name());
            return match self.agent {
                Some(_) => report.add(Err(Error::Unusable(advice))).map(drop),
                None => report.say(|page| page.note(format!("  {advice}"))),
            };
        };
        report.add(doctor::settings(agent, &settings, &installation))?;
        if agent == CodingAgent::Codex {
            report.add(doctor::codex_trust(&std::env::current_dir()?).await)?;
        }
        if report.add(doctor::key(Some(&installation.profile)).await)? && self.announce_request(report)? {
            report.add(doctor::test_request(agent, &installation, self.timeout).await)?;
        }
        Ok(())
    }

    fn announce_request(&self, report: &Report) -> anyhow::Result<bool> {
        if !self.no_request {
            report.say(|page| page.note("  … sending a test request: approve or reject it in Sayso"))?;
        }
        Ok(!self.no_request)
    }
}

struct Report {
    output: Output,
    subject: String,
    checks: Vec<Value>,
}

impl Report {
    fn say(&self, describe: impl FnOnce(&mut Page)) -> anyhow::Result<()> {
        if self.output.json { Ok(()) } else { self.output.show(&(), describe) }
    }

    fn start(&mut self, subject: impl ToString) -> anyhow::Result<()> {
        self.subject = subject.to_string();
        self.say(|page| page.heading(&self.subject))
    }

    /// Says whether the check passed.
    fn add(&mut self, check: Result<String, Error>) -> anyhow::Result<bool> {
        let (ok, detail) = check.map_or_else(|error| (false, error.to_string()), |detail| (true, detail));
        self.say(|page| match ok {
            true => page.line(format!("  ✓ {detail}")),
            false => page.styled(&Style::new().red(), format!("  ✗ {detail}")),
        })?;
        self.checks.push(json!({"subject": self.subject, "ok": ok, "detail": detail}));
        Ok(ok)
    }
}
