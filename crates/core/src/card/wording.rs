//! What a request's state means, in the words that every screen uses.

use serde::Serialize;
use ts_rs::TS;

use super::Text;
use crate::{
    policy::Call,
    request::{OnTimeout, Request, RunPermission, RunResult, State, Status},
    time::{Duration, Time},
};

/// What happens if nobody answers.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Deadline {
    /// Such as "Goes ahead by itself in". The time left until `at` follows it.
    pub words: Text,
    pub at: Option<Time>,
    /// Whether silence means yes.
    pub proceeds: bool,
}

impl Deadline {
    /// Only a pending request has one.
    pub fn of(Request { sent, state }: &Request) -> Option<Self> {
        let fallback = sent.question.as_ref().and_then(|question| question.fallback.as_deref());
        let gives_up = sent.gives_up_at.filter(|at| state.deadline.is_none_or(|deadline| *at < deadline));
        let proceeds = gives_up.is_none() && state.deadline.is_some() && state.on_timeout == Some(OnTimeout::Proceed);
        let words = match fallback {
            _ if gives_up.is_some() => "The agent stops waiting in".into(),
            _ if state.deadline.is_none() => "Waits until someone decides".into(),
            Some(option) if proceeds => format!("Picks “{}” in", Text::clipped(option, 40)),
            _ if proceeds => "Goes ahead by itself in".into(),
            _ if sent.question.is_some() => "Expires unanswered in".into(),
            _ => "Expires unrun in".into(),
        };
        (state.status == Status::Pending).then(|| Self {
            words: Text::line(&words),
            at: gives_up.or(state.deadline),
            proceeds,
        })
    }

    /// Such as "Goes ahead by itself in 7:32".
    pub fn sentence(&self, now: Time) -> String {
        self.at.map_or_else(|| self.words.to_string(), |at| format!("{} {}", self.words, countdown(at - now)))
    }
}

/// "7:32" under an hour, and then "23 h" or "5 days", never more than is left.
pub fn countdown(left: Duration) -> String {
    match left.0.max(0) / 1000 {
        seconds @ ..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    Waiting,
    Good,
    Bad,
    /// It may have run with nobody's word, or nobody knows whether it ran.
    Unsure,
    Neutral,
}

/// Where a request stands. Being approved and having run are told apart.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Standing {
    pub mood: Mood,
    /// Such as "Approved".
    pub label: &'static str,
    /// Such as "Approved by ana@example.com".
    pub sentence: Text,
    /// Such as "Ran", "Failed" or "Outcome unknown".
    pub run: Option<&'static str>,
    pub run_mood: Mood,
}

impl Standing {
    pub fn of(Request { sent, state }: &Request) -> Self {
        let (mood, label) = match state.status {
            Status::Pending if state.blocking => (Mood::Waiting, "Blocking"),
            Status::Pending => (Mood::Waiting, "Waiting"),
            Status::Approved => (Mood::Good, "Approved"),
            Status::Answered => (Mood::Good, "Answered"),
            Status::Rejected => (Mood::Bad, "Rejected"),
            Status::Denied => (Mood::Bad, "Denied"),
            Status::Proceeded => (Mood::Unsure, "Proceeded"),
            Status::Expired => (Mood::Neutral, "Expired"),
            Status::Withdrawn => (Mood::Neutral, "Withdrawn"),
            Status::Allowed => (Mood::Neutral, "Allowed"),
        };
        let sentence = match (state.status, &state.decision) {
            (Status::Approved, _) if state.approvals.len() > 1 => format!("Approved by {}", approvers(state)),
            (Status::Approved | Status::Answered | Status::Rejected, Some(decision)) => {
                format!("{label} by {}", decision.by)
            }
            (Status::Proceeded, _) if sent.question.is_some() => "Nobody answered, so it took its fallback".into(),
            (Status::Proceeded, _) => "Nobody answered, so it went ahead".into(),
            (Status::Expired, _) => "Nobody answered, so it expired".into(),
            (Status::Withdrawn, _) => "The agent stopped waiting".into(),
            (Status::Denied | Status::Allowed, _) => format!("{label} by the policy"),
            _ => label.into(),
        };
        let (run_mood, run) = match (state.outcome.as_ref().map(|outcome| outcome.result), state.permission) {
            (Some(RunResult::Succeeded), _) => (Mood::Good, Some("Ran")),
            (Some(RunResult::Failed), _) => (Mood::Bad, Some("Failed")),
            (None, Some(RunPermission::Claimed)) => (Mood::Unsure, Some("Outcome unknown")),
            (None, Some(RunPermission::Unclaimed)) => (Mood::Waiting, Some("Not run yet")),
            (None, Some(RunPermission::Void)) => (Mood::Neutral, Some("Did not run")),
            (None, None) => (Mood::Neutral, None),
        };
        Self { mood, label, sentence: Text::line(&sentence), run, run_mood }
    }
}

fn approvers(state: &State) -> String {
    state.approvals.iter().map(|approval| approval.by.as_str()).collect::<Vec<_>>().join(" and ")
}

/// How far a pending request that needs several people has come.
pub fn quorum(state: &State) -> Option<Text> {
    let needed = usize::from(state.approvals_needed);
    let sentence = match state.approvals.len() {
        0 => format!("Needs {needed} different people to approve"),
        given => format!("{given} of {needed} approvals, from {}", approvers(state)),
    };
    (needed > 1 && state.status == Status::Pending).then(|| Text::line(&sentence))
}

/// How like calls were decided, and the last rejection. It says what they had in common, which is often only the tool.
pub fn precedent(Request { sent, state }: &Request) -> (Option<Text>, Option<Text>) {
    let Some(past) = &state.precedent else { return (None, None) };
    let (all, another) = match &sent.tool {
        None => ("Requests with this title".into(), "another request with this title".into()),
        // The commands that it runs cannot be told without its arguments.
        Some(_) if state.withheld.is_some() => ("Calls of its kind".into(), "another call of its kind".into()),
        Some(tool) => {
            let commands = Call::new(sent.clone()).shape();
            let name = if commands.is_empty() { tool } else { &commands };
            (format!("Calls of {name}, with any arguments"), format!("another call of {name}"))
        }
    };
    let counts = [(past.approved, "approved"), (past.rejected, "rejected")].into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, how)| format!("{count} {how}")).collect();
    let rejection = past.last_rejection.as_ref().map(|last| {
        let what = if last.same_call { "this very call" } else { &another };
        Text::line(&format!("{} rejected {what}: “{}”", last.by, last.reason))
    });
    ((!counts.is_empty()).then(|| Text::line(&format!("{all}: {}", counts.join(", ")))), rejection)
}
