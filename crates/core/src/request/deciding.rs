//! A member's decision on a request.

use super::{Action, Decision, EventKind, Life, NewDecision, Status};
use crate::{
    ids::MemberId,
    limits::NOTE_CHARS,
    members::Member,
    problem::{Code, Problem, at_most},
    time::Time,
};

impl Life {
    /// Applies a decision, or refuses it and changes nothing. A repeat changes nothing either.
    /// `still_counts` says whether the member behind an earlier approval may still decide.
    pub fn decide(
        &mut self,
        member: &Member,
        new: &NewDecision,
        still_counts: impl Fn(MemberId) -> bool,
        now: Time,
    ) -> Result<(), Problem> {
        if new.digest != self.state().digest {
            return Err(Code::DigestMismatch.because("the digest is not this request's: fetch it and read it again"));
        }
        let decision = self.read_decision(member, new, now)?;
        let state = self.state();
        let repeats = |earlier: &Decision| {
            (earlier.member_id, earlier.action, &earlier.answer)
                == (decision.member_id, decision.action, &decision.answer)
        };
        let approval_stands = matches!(state.status, Status::Pending | Status::Approved);
        if state.decision.as_ref().is_some_and(repeats) || approval_stands && state.approvals.iter().any(repeats) {
            return Ok(());
        }
        if !self.is_pending() {
            return Err(Code::AlreadyResolved.because(self.how_it_ended()));
        }
        match new.action {
            Action::Reject => self.end(Status::Rejected, EventKind::Rejected, decision),
            Action::Answer => self.end(Status::Answered, EventKind::Answered, decision),
            Action::Approve if state.barred.as_ref() == Some(&member.email) => {
                return Err(Code::Forbidden
                    .because("you asked for this, and the policy says that someone else must approve it"));
            }
            Action::Approve => self.approve(decision, still_counts),
        }
        Ok(())
    }

    fn approve(&mut self, decision: Decision, still_counts: impl Fn(MemberId) -> bool) {
        let state = &mut self.request.state;
        if state.approvals_needed > 1 {
            state.approvals.retain(|earlier| earlier.member_id.is_some_and(&still_counts));
            state.approvals.push(decision.clone());
            if state.approvals.len() < state.approvals_needed.into() {
                return self.record(decision.at, EventKind::Endorsed, &decision.by, decision.reason);
            }
        }
        self.end(Status::Approved, EventKind::Approved, decision);
    }

    fn read_decision(&self, member: &Member, new: &NewDecision, at: Time) -> Result<Decision, Problem> {
        let text = |field, text: &Option<String>| {
            let text = text.as_deref().map(str::trim).filter(|text| !text.is_empty());
            at_most(field, text.unwrap_or_default(), NOTE_CHARS).map(|()| text.map(String::from))
        };
        let (reason, mut answer) = (text("reason", &new.reason)?, text("answer", &new.answer)?);
        let refusal = match (new.action, &self.request.sent.question, &answer) {
            (Action::Reject, ..) if reason.is_none() => Some("a rejection needs a reason, which the agent will get"),
            (Action::Approve, Some(_), _) => Some("this is a question: answer it or reject it"),
            (Action::Answer, None, _) => Some("this is an action: approve it or reject it"),
            (Action::Answer, _, None) => Some("the answer is empty"),
            (Action::Approve | Action::Reject, _, Some(_)) => Some("an answer goes with the action \"answer\""),
            (Action::Answer, Some(question), Some(typed)) => {
                let options = || question.options().iter();
                let option = options()
                    .find(|option| Some(*option) == new.answer.as_ref())
                    .or_else(|| options().find(|option| option.trim().to_lowercase() == typed.to_lowercase()));
                answer = option.cloned().or(answer.filter(|_| question.allows_text()));
                answer.is_none().then_some("this question takes only one of its options as an answer")
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Problem::invalid(refusal));
        }
        let (by, role, action) = (member.email.clone(), Some(member.role), Some(new.action));
        Ok(Decision { by, member_id: Some(member.id), role, action, at, reason, answer })
    }

    fn how_it_ended(&self) -> String {
        let state = self.state();
        match (&state.decision, state.status) {
            (Some(Decision { at, .. }), Status::Proceeded) => format!("it went ahead by itself at its deadline, {at}"),
            (Some(Decision { at, .. }), Status::Expired) => format!("it expired at its deadline, {at}"),
            (Some(Decision { by, at, .. }), status) => format!("it was already {status} by {by} at {at}"),
            (None, status) => format!("it never waited: the policy {status} it"),
        }
    }
}
