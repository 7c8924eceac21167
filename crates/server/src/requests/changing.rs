//! Changing a stored request: every new event on its timeline becomes a ledger entry.

use std::sync::Arc;

use sayso_core::{
    arguments::Arguments,
    digest::Digest,
    ids::RequestId,
    limits::PAGE_BYTES,
    permissions::Role,
    request::{Event, EventKind, Life, Status},
    time::Time,
};
use serde::Serialize;

use super::{Stored, claim, load_some, rows};
use crate::{
    ledger::Step,
    node::Tx,
    store::{Result, pos},
    timers,
};

/// The `data` of a request's ledger entry.
#[derive(Default, Serialize)]
struct Particulars<'a> {
    #[serde(flatten)]
    submitted: Option<Submitted<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deadline: Option<Time>,
}

#[derive(Serialize)]
struct Submitted<'a> {
    agent: &'a str,
    tool: Option<&'a str>,
    requested_by: Option<&'a str>,
    status: Status,
    because: &'a [String],
    policy_version: u64,
}

fn particulars<'a>(life: &'a Life, event: &'a Event) -> Particulars<'a> {
    use EventKind::*;
    let (sent, state) = (&life.request.sent, life.state());
    let plain = Particulars { reason: event.note.as_deref(), ..Particulars::default() };
    match event.event {
        Submitted => {
            let submitted = Some(self::Submitted {
                agent: &state.agent,
                tool: sent.tool.as_deref(),
                requested_by: sent.requested_by.as_deref(),
                status: state.status,
                because: &state.because,
                policy_version: state.policy_version,
            });
            Particulars { submitted, digest: Some(state.digest), deadline: state.deadline, ..plain }
        }
        Endorsed | Approved | Rejected | Answered | Proceeded => {
            let decision = if event.event == Endorsed { state.approvals.last() } else { state.decision.as_ref() };
            let (role, answer) = decision.map_or((None, None), |it| (it.role, it.answer.as_deref()));
            Particulars { digest: Some(state.digest), role, answer, ..plain }
        }
        Extended => Particulars { deadline: state.deadline, ..plain },
        _ => plain,
    }
}

impl Tx<'_> {
    /// Applies `change` to a request that the caller can see, after all that time has done to it. What time did is
    /// saved even when `change` refuses.
    pub fn change<T>(
        &mut self,
        id: RequestId,
        change: impl FnOnce(&mut Self, &mut Life) -> Result<T>,
    ) -> Result<(Arc<Stored>, T)> {
        let saved = self.saved.iter().rfind(|stored| stored.state().id.seq == id.seq).cloned();
        // A lease is renewed outside the ledger, so a remembered copy of one may be out of date.
        let known =
            saved.or_else(|| self.view.recent(id.seq, self.began_at()).filter(|it| it.request.sent.lease.is_none()));
        let before = self.request_or(id, known)?;
        let mut life = before.life.clone();
        life.advance(self.now);
        let result = change(self, &mut life);
        let after = self.save(&before, life)?.unwrap_or(before);
        Ok((after, result?))
    }

    /// Applies `change` to each of these requests as it is stored, a few at a time.
    pub fn change_each(
        &mut self,
        positions: &[i64],
        mut change: impl FnMut(&mut Self, &mut Life) -> Result<()>,
    ) -> Result<()> {
        let mut rest = positions;
        while !rest.is_empty() {
            let some = load_some(self.db, &rest[..rest.len().min(500)], PAGE_BYTES)?;
            rest = &rest[some.len().max(1)..];
            for before in some {
                let mut life = before.life.clone();
                change(self, &mut life)?;
                self.save(&before, life)?;
            }
        }
        Ok(())
    }

    /// Stores what is new in `life`, if anything is.
    fn save(&mut self, before: &Stored, mut life: Life) -> Result<Option<Arc<Stored>>> {
        if before.is_pending() && life.is_claimable() {
            claim::hand_to_waiting_claimant(self, &mut life)?;
        }
        let known = before.state().timeline.len();
        if life.state().timeline.len() == known && life.private == before.private {
            return Ok(None);
        }
        let notes = life.state().timeline[known..].iter().filter_map(|event| event.note.as_ref());
        let outcome = life.state().outcome.iter().filter_map(|outcome| outcome.text.as_ref());
        let size = before.size + notes.chain(outcome).map(|text| text.len() * 2).sum::<usize>();
        let stored = self.enter(Stored { life, size }, known)?;
        let org = self.org;
        rows::update(self.db, org, &stored)?;
        Ok(Some(stored))
    }

    /// Appends the events from `known` on to the ledger.
    pub(super) fn enter(&mut self, mut stored: Stored, known: usize) -> Result<Arc<Stored>> {
        let (id, listed) = (stored.state().id, stored.state().status != Status::Allowed);
        for event in &stored.state().timeline[known..] {
            let by_agent = event.by == stored.state().agent;
            let actor = if by_agent { format!("agent:{}", event.by) } else { event.by.clone() };
            let step = Step { head: self.head, request: listed.then_some(id.seq), subject: None };
            let data = Arguments::of(&particulars(&stored, event))?;
            self.append(format!("request.{}", event.event), actor, id.to_string(), data, step)?;
        }
        if stored.state().timeline.len() > known {
            stored.life.request.state.version = self.head.cursor.seq;
        }
        if stored.needs_heartbeat() && self.heartbeat.is_none() {
            timers::beat(self, true)?;
        }
        let stored = Arc::new(stored);
        self.saved.push(stored.clone());
        Ok(stored)
    }

    pub fn position_of(&self, id: RequestId) -> i64 {
        pos(self.org, id.seq)
    }
}
