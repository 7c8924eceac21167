//! The agent's side of an ended request: claiming the result, and reporting the outcome.

use super::{
    CLAIM_WITHIN, Claimed, EventKind, Life, NewOutcome, Outcome, Request, RunPermission, RunResult, SERVER, Status,
    TIMEOUT,
};
use crate::{
    digest::Digest,
    limits::NOTE_CHARS,
    policy::Verdict,
    problem::{Code, Problem, at_most},
    time::Time,
};

impl Life {
    /// Whether the next claim would be given the permission, subject to the current policy. An allowed call can be
    /// claimed too, once, by a process that was handed only its id.
    pub fn is_claimable(&self) -> bool {
        let state = self.state();
        let allowed = state.status == Status::Allowed && state.permission.is_none() && state.outcome.is_none();
        (self.is_unclaimed() || allowed) && state.withheld.is_none()
    }

    /// Hands out the permission, unless `current`, the verdict of today's policy, forbids it.
    pub fn claim(&mut self, claimant: Digest, current: &Verdict, now: Time) {
        if !self.is_claimable() {
            return;
        }
        let why = current.because.first().map_or("", String::as_str);
        let needs_a_person = match self.state().status {
            Status::Proceeded => current.held,
            Status::Allowed => current.status == Status::Pending,
            _ => false,
        };
        if current.status == Status::Denied {
            self.void(now, SERVER, &format!("the policy now denies it: {why}"));
        } else if needs_a_person {
            self.void(now, SERVER, &format!("it now needs a person: {why}"));
        } else if self.state().status == Status::Allowed && self.state().created_at + CLAIM_WITHIN <= now {
            self.void(now, TIMEOUT, "nobody claimed it within 24 hours");
        } else {
            self.grant(claimant, now);
        }
    }

    fn grant(&mut self, claimant: Digest, now: Time) {
        self.private.claimant = Some(claimant);
        self.request.state.permission = Some(RunPermission::Claimed);
        self.record(now, EventKind::Claimed, &self.state().agent.clone(), None);
    }

    /// Records that the server itself has done what was approved.
    pub fn carry_out(&mut self, text: String, now: Time) -> Result<(), Problem> {
        self.grant(Digest::of(&[SERVER]), now);
        self.report(&NewOutcome { claimant: Some(SERVER.into()), result: RunResult::Succeeded, text: Some(text) }, now)
    }

    /// What a claimant is told, as things stand.
    pub fn result_for(&self, claimant: Digest) -> Result<Claimed, Problem> {
        let state = self.state();
        let run = state.permission == Some(RunPermission::Claimed);
        if run && self.private.claimant != Some(claimant) {
            return Err(already_claimed());
        }
        if state.outcome.is_some() || run && state.withheld.is_some() {
            return Err(Code::AlreadyClaimed.because("the permission has been used; it is not given twice"));
        }
        Ok(Claimed {
            run,
            status: state.status,
            arguments: self.request.sent.arguments.clone().filter(|_| run),
            reason: self.request.reason().map(String::from),
            answer: state.decision.as_ref().and_then(|decision| decision.answer.clone()),
            message: self.request.message(),
        })
    }

    /// Records how the run went. A repeat changes nothing.
    pub fn report(&mut self, new: &NewOutcome, now: Time) -> Result<(), Problem> {
        at_most("text", new.text.as_deref().unwrap_or_default(), NOTE_CHARS)?;
        let state = self.state();
        let claimant = new.claimant.as_deref().map(|claimant| Digest::of(&[claimant]));
        match state.permission {
            Some(RunPermission::Claimed) if claimant == self.private.claimant => {}
            None | Some(RunPermission::Claimed) if state.status == Status::Allowed => {}
            Some(RunPermission::Claimed) => return Err(already_claimed()),
            _ => return Err(Code::NotClaimed.because("no permission to run was handed out, so there is no outcome")),
        }
        match &state.outcome {
            Some(earlier) if earlier.result == new.result => return Ok(()),
            Some(earlier) => {
                return Err(Code::AlreadyResolved.because(format!("it was reported as {}", earlier.result)));
            }
            None => {}
        }
        let event = if new.result == RunResult::Succeeded { EventKind::Succeeded } else { EventKind::Failed };
        let (agent, text) = (state.agent.clone(), new.text.clone().filter(|_| state.withheld.is_none()));
        self.request.state.outcome = Some(Outcome { result: new.result, text, at: now });
        self.record(now, event, &agent, None);
        Ok(())
    }
}

fn already_claimed() -> Problem {
    Code::AlreadyClaimed.because("another claimant has the permission to run this")
}

impl Request {
    /// Why the permission is void, why the policy denied it, or what the reviewer wrote.
    pub fn reason(&self) -> Option<&str> {
        let state = &self.state;
        match state.timeline.iter().rfind(|event| event.event == EventKind::Voided) {
            Some(voided) => voided.note.as_deref(),
            None if state.status == Status::Denied => state.because.first().map(String::as_str),
            None => state.decision.as_ref()?.reason.as_deref(),
        }
    }

    /// What happened, in words that a model can act on.
    pub fn message(&self) -> String {
        let state = &self.state;
        let by = state.decision.as_ref().map_or("", |decision| &decision.by);
        let answer = state.decision.as_ref().and_then(|decision| decision.answer.as_deref()).unwrap_or_default();
        let reason = self.reason().map_or(String::new(), |reason| {
            format!(" {reason}{}", if reason.ends_with(['.', '!', '?']) { "" } else { "." })
        });
        let note = if reason.is_empty() { String::new() } else { format!(" Their note:{reason}") };
        match (state.status, self.sent.question.is_some()) {
            _ if state.permission == Some(RunPermission::Void) => {
                format!("The permission is void:{reason} Nothing ran. Ask again if it is still needed.")
            }
            (Status::Pending, true) => "Waiting for an answer.".into(),
            (Status::Pending, false) => "Waiting on approval. Nothing has run.".into(),
            (Status::Allowed, _) => "Allowed by the policy.".into(),
            (Status::Approved, _) => format!("Approved by {by}.{note}"),
            (Status::Answered, _) if note.is_empty() => format!("{by} answered: {answer}"),
            (Status::Answered, _) => format!("{by} answered: {answer}\n{}", note.trim_start()),
            (Status::Proceeded, true) => format!("Nobody answered in time, so the fallback applies: {answer}"),
            (Status::Proceeded, false) => "Nobody objected in time, so it goes ahead.".into(),
            (Status::Expired, true) => "Nobody answered in time. Decide with what you know.".into(),
            (Status::Expired, false) => "Nobody approved it in time, so it expired. Nothing ran.".into(),
            (Status::Rejected, true) => format!("{by} declined to answer:{reason} Do not ask it again unchanged."),
            (Status::Rejected, false) => format!("Rejected by {by}:{reason} Nothing ran. Do not retry it unchanged."),
            (Status::Denied, _) => format!("Denied by the policy:{reason} Nothing ran. Do not retry it unchanged."),
            (Status::Withdrawn, _) => format!("Withdrawn:{reason} Nothing ran."),
        }
    }
}
