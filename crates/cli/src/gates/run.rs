//! `sayso run` and `sayso ask`: the gates for scripts. They speak only on standard error, so output can be piped.

use std::{
    io::{IsTerminal, Write},
    process::ExitCode,
    time::{Duration, SystemTime},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sayso_core::{
    card::{safe, safe_line},
    policy::Category,
    request::{Impact, Question, Request, Status, Submission},
    time::{self, Time},
};
use sayso_gate::{Error, Gate, Passage, Place, Signals, shell};

use super::say;
use crate::session::AgentOptions;

// The numbers are EX_NOPERM and EX_UNAVAILABLE of sysexits.h.
const NOT_PERMITTED: u8 = 77;
const NO_ANSWER: u8 = 69;

#[derive(clap::Args)]
pub struct Run {
    /// What the command is for, in a few words
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    about: About,
    /// The program and its arguments. No shell reads them.
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    argv: Vec<String>,
}

#[derive(clap::Args)]
pub struct Ask {
    /// The question
    title: String,
    /// An answer to choose from; repeat it for each
    #[arg(long = "option", value_name = "TEXT")]
    options: Vec<String>,
    /// The option that is picked if nobody answers in time
    #[arg(long, value_name = "OPTION")]
    fallback: Option<String>,
    /// Take free text as well as the options
    #[arg(long)]
    allow_text: bool,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    about: About,
}

#[derive(clap::Args)]
struct About {
    /// What would change
    #[arg(long)]
    summary: Option<String>,
    /// More for the reviewer to read, in Markdown
    #[arg(long)]
    details: Option<String>,
    /// What is at stake, from 0 to 100
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100))]
    impact: Option<u8>,
    /// A kind of risk, such as spending or deletion; repeat it for each
    #[arg(long = "category", value_name = "NAME")]
    categories: Vec<Category>,
    /// The person on whose behalf this is asked
    #[arg(long, value_name = "EMAIL")]
    requested_by: Option<String>,
    /// Give up after this long, such as 10m
    #[arg(long, value_name = "DURATION")]
    timeout: Option<time::Duration>,
    #[command(flatten)]
    agent: AgentOptions,
}

impl About {
    fn into_parts(self, title: Option<String>) -> Result<(Gate, Submission), Error> {
        let submission = Submission {
            title,
            summary: self.summary,
            details: self.details,
            impact: self.impact.map(Impact),
            categories: Some(self.categories).filter(|categories| !categories.is_empty()),
            requested_by: self.requested_by,
            gives_up_at: self.timeout.map(|timeout| Time::from(SystemTime::now()) + timeout),
            ..Submission::default()
        };
        Ok((Gate::find(self.agent.profile.as_deref())?, submission))
    }
}

impl Run {
    pub async fn run(self) -> ExitCode {
        let mut signals = Signals::listen();
        exit_code(self.guard(&mut signals).await, &signals)
    }

    async fn guard(self, signals: &mut Signals) -> Result<u8, Error> {
        let (gate, about) = self.about.into_parts(self.title)?;
        let submission = shell::submission(self.argv, &Place::here()?, about)?;
        let Passage { ticket, ruling } = pass(&gate, submission, signals).await?;
        if ruling.status != Status::Allowed || !ruling.run {
            say(&ruling.message);
        }
        let Some(approved) = ruling.arguments.filter(|_| ruling.run) else { return Ok(NOT_PERMITTED) };
        let ended = shell::run(&approved, signals).await?;
        if !ended.started {
            say(&ended.text);
        }
        if let Err(error) = gate.report(&ticket, ended.result(), &ended.text).await {
            say(&format!("the command has ended, but its outcome is not on the record: {error}"));
        }
        Ok(ended.code)
    }
}

impl Ask {
    pub async fn run(self) -> ExitCode {
        let mut signals = Signals::listen();
        exit_code(self.ask(&mut signals).await, &signals)
    }

    async fn ask(self, signals: &mut Signals) -> Result<u8, Error> {
        let (gate, about) = self.about.into_parts(Some(self.title))?;
        let question = Question {
            options: Some(self.options).filter(|options| !options.is_empty()),
            allow_text: self.allow_text.then_some(true),
            fallback: self.fallback,
        };
        let submission = Place::here()?.locate(Submission { question: Some(question), ..about })?;
        let ruling = pass(&gate, submission, signals).await?.ruling;
        let printed = match &ruling.answer {
            _ if self.json => serde_json::to_string(&ruling).ok(),
            Some(answer) if std::io::stdout().is_terminal() => Some(safe(answer)),
            answer => answer.clone(),
        };
        if !self.json && (ruling.status != Status::Answered || ruling.reason.is_some()) {
            say(&ruling.message);
        }
        if let Some(printed) = printed {
            writeln!(std::io::stdout(), "{printed}").map_err(|error| Error::Unusable(error.to_string()))?;
        }
        Ok(if ruling.answer.is_some() { 0 } else { NOT_PERMITTED })
    }
}

async fn pass(gate: &Gate, submission: Submission, signals: &mut Signals) -> Result<Passage, Error> {
    let mut spinner = None;
    gate.pass(submission, |request| spinner = Some(show_waiting(request)), signals.wait()).await
}

fn show_waiting(request: &Request) -> ProgressBar {
    let what = if request.sent.question.is_some() { "an answer" } else { "approval" };
    let because = request.state.because.first().map_or("", String::as_str);
    let line = safe_line(&format!("waiting for {what} ({}): {because}", request.state.id));
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    if spinner.is_hidden() {
        say(&line);
    } else if let Ok(style) = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}") {
        spinner.set_style(style);
        spinner.set_message(line);
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}

fn exit_code(result: Result<u8, Error>, signals: &Signals) -> ExitCode {
    ExitCode::from(result.unwrap_or_else(|error| {
        say(&format!("{error}. Nothing ran."));
        signals.last.map_or(NO_ANSWER, |signal| signal.exit_code())
    }))
}
