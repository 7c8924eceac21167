//! `sayso policy try`: the verdict on a call that is never made.

use std::path::PathBuf;

use sayso_client::Client;
use sayso_core::{
    arguments::Arguments,
    policy::{Category, Trial, Verdict},
    request::{Context, Impact, OnTimeout, Status, Submission},
};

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
    /// A path that the call touches; this folder stands for the project
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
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
}

impl Options {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let file = self.file.as_deref().map(PolicyFile::read).transpose()?;
        let line = self.command.map(|line| Arguments::of(&serde_json::json!({ "command": line }))).transpose()?;
        let text = |path: PathBuf| path.to_string_lossy().into_owned();
        let here = Some(text(std::env::current_dir()?));
        let paths = self.paths.iter().map(|path| path.canonicalize().or_else(|_| std::path::absolute(path)).map(text));
        let context = Context {
            cwd: here.clone(),
            project: here,
            home: dirs::home_dir().map(text),
            paths: Some(paths.collect::<Result<_, _>>()?),
            ..Context::default()
        };
        let request = Submission {
            tool: self.tool,
            title: self.title,
            arguments: self.arguments.or(line),
            impact: self.impact.map(Impact),
            categories: self.categories,
            context: Some(context),
            ..Submission::default()
        };
        let trial = Trial { request, policy: file.as_ref().map(|file| file.policy.clone()), baseline: None };
        let verdict = client
            .try_policy(&self.agent, &trial)
            .await
            .map_err(|error| PolicyFile::locate_in(file.as_ref(), error))?;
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
