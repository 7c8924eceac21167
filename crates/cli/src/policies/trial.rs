//! `sayso policy try`: the verdict on a call that is never made.

use std::path::PathBuf;

use sayso_client::Client;
use sayso_core::{
    arguments::Arguments,
    policy::{Category, Trial, Verdict},
    request::{Impact, OnTimeout, Status, Submission},
};
use sayso_gate::{Place, hooks::name_secrets};

use super::PolicyFile;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Options {
    /// The agent that would make the call
    #[arg(long, value_name = "NAME")]
    agent: String,
    /// The tool that it would call
    #[arg(long, required_unless_present = "title")]
    tool: Option<String>,
    /// The tool's arguments
    #[arg(long, value_name = "JSON", value_parser = Arguments::parse)]
    arguments: Option<Arguments>,
    /// A line of shell, as short for --arguments '{"command": …}'
    #[arg(long, value_name = "LINE", conflicts_with = "arguments")]
    command: Option<String>,
    /// A path that the call touches, beside those that a gate in this folder would find in its arguments
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
    /// The agent's own estimate, from 0 to 100
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=100))]
    impact: Option<u8>,
    /// A category that the agent would name
    #[arg(long = "category", value_delimiter = ',', value_name = "CATEGORY")]
    categories: Option<Vec<Category>>,
    /// The title of an action that has no tool
    #[arg(long)]
    title: Option<String>,
    /// A draft to try in place of the saved policy
    #[arg(long, value_name = "FILE.toml")]
    file: Option<PathBuf>,
    /// A draft to try in place of the saved baseline
    #[arg(long, value_name = "FILE.toml")]
    baseline_file: Option<PathBuf>,
}

impl Options {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let file = self.file.as_deref().map(PolicyFile::read).transpose()?;
        let baseline = self.baseline_file.as_deref().map(PolicyFile::read).transpose()?.map(|file| file.policy);
        let line = self.command.map(|line| Arguments::of(&serde_json::json!({ "command": line }))).transpose()?;
        let place = Place::here()?;
        let mut request = place.locate(Submission {
            tool: self.tool,
            title: self.title,
            arguments: self.arguments.or(line),
            impact: self.impact.map(Impact),
            categories: self.categories,
            ..Submission::default()
        })?;
        // A hook also names the secrets that a search would print, and `sayso run` does not.
        if request.tool.as_deref() != Some("shell") {
            request = name_secrets(request);
        }
        let named = Some(Arguments::of(&serde_json::json!({ "paths": self.paths }))?);
        let named = place.locate(Submission { tool: Some("any".into()), arguments: named, ..Submission::default() })?;
        if let Some((context, more)) = request.context.as_mut().zip(named.context.and_then(|it| it.paths)) {
            context.paths.get_or_insert_default().extend(more);
        }
        let trial = Trial { request, policy: file.as_ref().map(|file| file.policy.clone()), baseline };
        let verdict = client
            .try_policy(&self.agent, &trial)
            .await
            // With two drafts, a refusal may be about either.
            .map_err(|error| PolicyFile::locate_in(file.as_ref().filter(|_| trial.baseline.is_none()), error))?;
        output.show(&verdict, |page| {
            page.heading(format!("{}: {}", verdict.status, consequence(&verdict)));
            page.list(&verdict.because);
        })
    }
}

fn consequence(verdict: &Verdict) -> String {
    let people =
        if verdict.approvals_needed > 1 { format!("{} people", verdict.approvals_needed) } else { "a person".into() };
    match (verdict.status, verdict.timeout.zip(verdict.on_timeout)) {
        (Status::Allowed, _) => "it runs at once".into(),
        (Status::Denied, _) => "it never runs".into(),
        (_, Some((timeout, OnTimeout::Proceed))) => format!("it waits {timeout} for {people}, and then goes ahead"),
        (_, Some((timeout, OnTimeout::Expire))) => format!("it waits {timeout} for {people}, and then expires unrun"),
        (_, None) => format!("it waits for {people}, however long that takes"),
    }
}
