//! The hooks of coding agents. The agent runs the tool itself, so all that a hook can do is always to answer, and to
//! say no unless the server said yes.

mod agent;
pub mod doctor;
mod event;
mod questions;
mod receipts;
mod secrets;
mod settings;
mod starter;

use std::{panic::AssertUnwindSafe, time::Duration};

pub use agent::CodingAgent;
use event::{Answer, Event, Moment};
use futures_util::FutureExt;
use receipts::Receipt;
use sayso_core::{
    request::{Status, Submission},
    time,
};
pub use secrets::name_secrets;
pub use settings::{Installation, Settings};
pub use starter::{enroll, enroll_installed, starter_policy};
use tokio::io::AsyncReadExt;

use crate::{Error, Gate, Passage, Result, Signals, gate::now, json::MESSAGE_BYTES, pipes, process::abandoned};

/// An agent writes the whole event at once, so this passes only when something is wrong.
const INPUT_WITHIN: Duration = Duration::from_secs(10);

/// One run of `sayso hook`.
#[derive(Clone, Debug)]
pub struct Hook {
    pub agent: CodingAgent,
    pub profile: Option<String>,
    /// Whether what the policy allows also skips the agent's own prompt.
    pub only_prompt: bool,
    /// How long to wait for a person. The agent must be set to wait longer.
    pub timeout: Option<time::Duration>,
}

impl Hook {
    /// Reads an event from standard input, and gives what to print. Every failure is a refusal.
    pub async fn run(mut self) -> String {
        let answer = match AssertUnwindSafe(self.answer()).catch_unwind().await {
            Ok(answer) => answer,
            Err(_) => Err(Error::Unusable("the hook crashed".into())),
        };
        answer.unwrap_or_else(|error| Answer::Deny(error.refusal())).text(self.agent)
    }

    async fn answer(&mut self) -> Result<Answer> {
        let event = Event::parse(&read_input().await?)?;
        if self.agent == CodingAgent::Claude && event.is_from_cursor() {
            // Cursor runs Claude Code's hooks as well as its own, and one call must make one request.
            self.agent = CodingAgent::Cursor;
            if Settings::of(CodingAgent::Cursor)?.installed().is_some() {
                return Ok(if event.moment == Moment::Before { Answer::Pass } else { Answer::Silence });
            }
            self.timeout = None;
        }
        if event.moment != Moment::Before {
            // The tool has run, so nothing that goes wrong here is a reason to hide its result.
            return Ok(self.report(&event).await.unwrap_or(Answer::Silence));
        }
        let gate = Gate::find(self.profile.as_deref())?;
        let gives_up_at = Some(now() + self.timeout.unwrap_or(self.agent.shortest_wait()));
        let about = Submission { gives_up_at, source: Some(event.source()), ..Submission::default() };
        let place = event.place(self.agent)?;
        if self.agent.asks_with(&event.tool) {
            return questions::ask(&gate, self.agent, &event, place.locate(about)?).await;
        }

        let arguments = event.arguments();
        let submission = place.locate(Submission {
            tool: Some(event.tool.clone()),
            title: agent::title(&event.tool).map(String::from),
            arguments: Some(arguments.clone()),
            ..about
        })?;
        let Passage { ticket, ruling } = gate.pass(name_secrets(submission), |_| {}, cancelled()).await?;
        if !ruling.run {
            return Ok(Answer::Deny(ruling.message));
        }
        // The agent runs what it sent, whatever comes back.
        if ruling.arguments != Some(arguments) {
            gate.abandon(&ticket).await;
            return Err(Error::Contradiction);
        }
        if ruling.status != Status::Allowed {
            Receipt { ticket, note: ruling.reason.map(|_| ruling.message.clone()) }.keep(&event);
        }
        let skips_prompt = ruling.status == Status::Approved || self.only_prompt;
        Ok(if skips_prompt { Answer::Allow(ruling.message) } else { Answer::Pass })
    }

    /// Puts the outcome of a call that had to wait on the record, and hands the reviewer's note to the model.
    async fn report(&self, event: &Event) -> Option<Answer> {
        let Receipt { ticket, note } = Receipt::take(event)?;
        if let (Ok(gate), Some((result, text))) = (Gate::find(self.profile.as_deref()), event.outcome(self.agent)) {
            let _ = gate.report(&ticket, result, &text).await;
        }
        Some(Answer::Note { event: event.name.clone(), note: note? })
    }
}

async fn read_input() -> Result<String> {
    let mut input = String::new();
    let mut stdin = pipes::stdin().take(MESSAGE_BYTES as u64 + 1);
    let read = tokio::time::timeout(INPUT_WITHIN, stdin.read_to_string(&mut input)).await;
    match read.map_err(|_| Error::Unusable("the hook's input did not end".into()))? {
        Ok(..=MESSAGE_BYTES) => Ok(input),
        Ok(_) => Err(Error::Unusable(format!("the hook's input is past the limit of {} MiB", MESSAGE_BYTES >> 20))),
        Err(error) => Err(Error::cannot("read the hook's input")(error)),
    }
}

/// Ends when the agent interrupts the hook, or is no longer there to hear its answer.
async fn cancelled() {
    let mut signals = Signals::listen();
    tokio::select! {
        () = signals.wait() => {}
        () = abandoned() => {}
    }
}
