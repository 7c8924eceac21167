//! A request's life: its beginning, and what time and circumstance do to it.
//!
//! Every change adds an event to the timeline, and the server turns each new event into a ledger entry.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Decision, Event, EventKind, OnTimeout, Request, RunPermission, State, Status, Submission, Withheld};
use crate::{
    agents::{Agent, Route},
    digest::Digest,
    ids::RequestId,
    members::Member,
    policy::{Policy, Verdict},
    routing::Quorum,
    time::{Duration, Time},
};

/// Who did it, when no person or agent did.
pub const TIMEOUT: &str = "timeout";
pub const SERVER: &str = "server";

/// A permission that nobody claims for this long lapses.
pub const CLAIM_WITHIN: Duration = Duration::hours(24);
/// A longer silence from the service means that nobody could have answered.
pub const OUTAGE: Duration = Duration::seconds(5);

/// A request, with what only the server knows of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Life {
    pub request: Request,
    pub private: Private,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Private {
    /// The hash of the claimant that holds the permission.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimant: Option<Digest>,
    /// How long it waits, while it is in the middle band.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask_timeout: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lease_ends: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escalates_at: Option<Time>,
    /// Who is notified after escalation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rest: Option<Vec<String>>,
    /// How long before the deadline to remind, until that has been done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remind_before: Option<Duration>,
}

/// What is known when a request is stored.
pub struct Beginning<'a> {
    pub id: RequestId,
    pub digest: Digest,
    pub sent: Arc<Submission>,
    pub agent: &'a Agent,
    pub policy: &'a Policy,
    pub verdict: Verdict,
    pub members: &'a [Member],
    pub now: Time,
}

/// The digest of a request: everything that the reviewer is shown of it, under a salt.
pub fn digest(salt: &str, agent: &str, body: &str) -> Digest {
    Digest::of(&[salt, agent, body])
}

impl Life {
    pub fn begin(Beginning { id, digest, sent, agent, policy, verdict, members, now }: Beginning<'_>) -> Self {
        let asker = sent.requested_by.as_ref().filter(|_| verdict.bar_requester);
        let state = State {
            id,
            agent: agent.name.clone(),
            agent_id: agent.id,
            status: verdict.status,
            because: verdict.because,
            blocking: verdict.blocking,
            bands: [policy.ask_at, policy.block_at],
            policy_version: agent.policy_version,
            digest,
            created_at: now,
            deadline: verdict.timeout.map(|timeout| now + timeout),
            on_timeout: verdict.on_timeout,
            approvals_needed: verdict.approvals_needed.max(1),
            approvals: Vec::new(),
            barred: asker.map(|asker| address_in(asker)),
            notify: None,
            precedent: None,
            decision: None,
            permission: None,
            outcome: None,
            timeline: Vec::new(),
            withheld: None,
            version: id.seq,
        };
        let mut life = Self { request: Request { sent, state }, private: Private::default() };
        life.record(now, EventKind::Submitted, &agent.name, None);
        if life.is_pending() {
            life.private.ask_timeout = verdict.timeout.filter(|_| !verdict.held);
            life.renew_lease(now);
            life.plan_notices(&agent.route, members, verdict.timeout);
        }
        life
    }

    fn plan_notices(&mut self, route: &Route, members: &[Member], timeout: Option<Duration>) {
        let now = self.state().created_at;
        let audience = route.audience(members, self.quorum(), now);
        if audience.first != audience.rest {
            let after = route.escalate_after.unwrap_or(Route::ESCALATE_AFTER);
            let half_way = timeout.map_or(after, |timeout| Duration(timeout.0 / 2));
            self.private.escalates_at = Some(now + after.min(half_way));
            self.private.rest = audience.rest;
        }
        self.request.state.notify = audience.first;
        self.private.remind_before =
            route.remind_before.filter(|before| timeout.is_some_and(|timeout| *before < timeout));
    }

    pub fn state(&self) -> &State {
        &self.request.state
    }

    pub fn is_pending(&self) -> bool {
        self.state().status == Status::Pending
    }

    pub(super) fn is_unclaimed(&self) -> bool {
        self.state().permission == Some(RunPermission::Unclaimed)
    }

    /// Whether it still waits for a reviewer or for its claimant.
    pub fn is_open(&self) -> bool {
        self.is_pending() || self.is_unclaimed()
    }

    /// Whether an outage would matter to it, so that the service must keep proof of having been up.
    pub fn needs_heartbeat(&self) -> bool {
        self.is_open() && self.private.lease_ends.is_some() || self.is_pending() && self.private.ask_timeout.is_some()
    }

    /// Whether it is an action that will go ahead by itself.
    pub fn is_proceeding(&self) -> bool {
        self.is_pending() && self.state().on_timeout == Some(OnTimeout::Proceed) && self.request.sent.question.is_none()
    }

    fn quorum(&self) -> Quorum<'_> {
        Quorum { approvals: self.state().approvals_needed, barred: self.state().barred.as_deref() }
    }

    pub(super) fn record(&mut self, at: Time, event: EventKind, by: &str, note: Option<String>) {
        self.request.state.timeline.push(Event { at, event, by: by.into(), note });
    }

    pub(super) fn end(&mut self, status: Status, event: EventKind, decision: Decision) {
        self.record(decision.at, event, &decision.by, decision.reason.clone());
        let permits = matches!(status, Status::Approved | Status::Proceeded) && self.request.sent.question.is_none();
        let state = &mut self.request.state;
        state.status = status;
        state.permission = permits.then_some(RunPermission::Unclaimed);
        state.decision = Some(decision);
    }

    pub(super) fn void(&mut self, now: Time, by: &str, why: &str) {
        self.request.state.permission = Some(RunPermission::Void);
        self.record(now, EventKind::Voided, by, Some(why.into()));
    }

    /// What the passing of time will do next, and when.
    fn next(&self) -> Option<(Time, Alarm)> {
        let (state, private) = (self.state(), &self.private);
        let alarms: &[_] = if self.is_pending() {
            &[
                (private.lease_ends, Alarm::Lease),
                (state.deadline, Alarm::Deadline),
                (private.escalates_at, Alarm::Escalation),
                (
                    state.deadline.zip(private.remind_before).map(|(deadline, before)| deadline - before),
                    Alarm::Reminder,
                ),
            ]
        } else if self.is_unclaimed() {
            &[
                (private.lease_ends, Alarm::Lease),
                (state.decision.as_ref().map(|it| it.at + CLAIM_WITHIN), Alarm::Lapse),
            ]
        } else {
            &[]
        };
        alarms.iter().filter_map(|(at, alarm)| Some(((*at)?, *alarm))).min()
    }

    pub fn due(&self) -> Option<Time> {
        self.next().map(|(at, _)| at)
    }

    /// Does all that was due by `now`. Call it before anything else, so that deadlines hold without a timer.
    pub fn advance(&mut self, now: Time) {
        while let Some((at, alarm)) = self.next().filter(|(at, _)| *at <= now) {
            match alarm {
                Alarm::Lease => self.withdraw(at, SERVER, "the agent stopped waiting"),
                Alarm::Deadline => self.time_out(at),
                Alarm::Lapse => self.void(at, TIMEOUT, "nobody claimed it within 24 hours"),
                Alarm::Escalation => {
                    let rest = self.private.rest.take();
                    self.escalate(at, rest, "its first reviewers have not answered");
                }
                Alarm::Reminder => {
                    self.private.remind_before = None;
                    self.record(at, EventKind::Reminded, SERVER, None);
                }
            }
        }
    }

    fn time_out(&mut self, at: Time) {
        let decision = Decision::impersonal(TIMEOUT, at, None);
        if self.state().on_timeout == Some(OnTimeout::Proceed) {
            let answer = self.request.sent.question.as_ref().and_then(|question| question.fallback.clone());
            self.end(Status::Proceeded, EventKind::Proceeded, Decision { answer, ..decision });
        } else {
            self.end(Status::Expired, EventKind::Expired, decision);
        }
    }

    fn escalate(&mut self, now: Time, notify: Option<Vec<String>>, why: &str) {
        self.private.escalates_at = None;
        self.request.state.notify = notify;
        self.record(now, EventKind::Escalated, SERVER, Some(why.into()));
    }

    /// Tells everyone when those who were notified can no longer decide it between them.
    pub fn reroute(&mut self, route: &Route, members: &[Member], now: Time) {
        let reached = |notified: &Vec<String>| route.still_reaches(notified, members, self.quorum(), now);
        let (first_reached, rest_reached) =
            (self.state().notify.as_ref().is_none_or(reached), self.private.rest.as_ref().is_none_or(reached));
        if !rest_reached {
            self.private.rest = None;
        }
        if self.is_pending() && !first_reached {
            self.escalate(now, None, "its first reviewers are away or gone");
        }
    }

    /// Ends a pending request, or voids a permission that has not been claimed.
    pub fn withdraw(&mut self, now: Time, by: &str, why: &str) {
        if self.is_pending() {
            self.end(Status::Withdrawn, EventKind::Withdrawn, Decision::impersonal(by, now, Some(why.into())));
        } else if self.is_unclaimed() {
            self.void(now, by, why);
        }
    }

    /// Starts the lease, if there is one, as though a claim had waited until `from`.
    pub fn renew_lease(&mut self, from: Time) {
        self.private.lease_ends = self.request.sent.lease.map(|lease| from + lease);
    }

    /// After an outage of this length: silence counts only if someone could have spoken.
    pub fn resume(&mut self, outage: Duration, now: Time) {
        // A claim that slept through the outage still has the rest of its wait ahead of it.
        let carried_over = self.private.lease_ends.map(|ends| ends + outage);
        self.renew_lease(now);
        self.private.lease_ends = self.private.lease_ends.max(carried_over);
        if let Some(timeout) = self.private.ask_timeout.filter(|_| self.is_pending()) {
            self.request.state.deadline = Some(now + timeout);
            self.record(now, EventKind::Extended, SERVER, Some("the service was down or asleep".into()));
        }
    }

    /// After a restore, which may have forgotten a claim or a rejection.
    pub fn recover(&mut self, now: Time) {
        const WHY: &str = "the server was restored from a backup";
        if self.is_unclaimed() {
            self.void(now, SERVER, WHY);
        } else if self.is_pending() && self.state().on_timeout == Some(OnTimeout::Proceed) {
            self.request.state.on_timeout = Some(OnTimeout::Expire);
            self.record(now, EventKind::Held, SERVER, Some(WHY.into()));
        }
    }

    /// Forgets what retention erases. A claim that never reported is not handed the arguments again.
    pub fn erase(&mut self, now: Time) {
        self.request = self.request.clone().concealed();
        self.request.state.withheld = Some(Withheld::Erased);
        self.record(now, EventKind::Erased, SERVER, None);
    }
}

/// At the same instant the earlier variant wins, so an agent that has gone is never given a permission.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Alarm {
    Lease,
    Deadline,
    Lapse,
    Escalation,
    Reminder,
}

impl Decision {
    fn impersonal(by: &str, at: Time, reason: Option<String>) -> Self {
        Self { by: by.into(), member_id: None, role: None, action: None, at, reason, answer: None }
    }
}

/// The address in `Ana <Ana@Example.com>` or in ` ana@example.com`, as a member's is stored.
fn address_in(asker: &str) -> String {
    let word = asker.split(|c: char| c.is_whitespace() || "<>()\"".contains(c)).rfind(|word| word.contains('@'));
    word.unwrap_or(asker).trim().to_lowercase()
}
