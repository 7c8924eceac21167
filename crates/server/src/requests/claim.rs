//! Waiting for a request to end, claiming its result, and what the agent says afterwards.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use sayso_core::{
    digest::Digest,
    ids::RequestId,
    limits::TITLE_CHARS,
    policy::{Call, Facts},
    problem::{Problem, at_most},
    request::{Claim, Claimed, Life, NewOutcome, Request, Status},
    time::{Duration, Time},
};
use tokio::time::{Instant, timeout_at};

use super::{Shown, Stored, precedent};
use crate::{
    access::{Caller, Pass, Permitted, to},
    http::{Json, Path, Query, Reply, Shared, Wait},
    node::{Claimant, Effort, Node, Tx},
    store::Result,
};

/// Read a request, waiting until it is no longer pending if asked to.
#[utoipa::path(get, path = "/v1/requests/{id}", tag = "agents' calls", params(("id" = String, Path), Wait),
    responses((status = 200, body = Request)))]
pub async fn show(
    State(node): Shared,
    reader: Permitted<to::ReadRequest>,
    Path(id): Path<RequestId>,
    Query(wait): Query<Wait>,
) -> Reply<Shown> {
    let (stored, caller) = ended(&node, &reader, id, wait.until()?, None).await?;
    Ok(Shown::new(stored, &caller))
}

/// Claim the result. One claimant gets the permission to run.
#[utoipa::path(post, path = "/v1/requests/{id}/claim", tag = "agents' calls", params(("id" = String, Path), Wait),
    request_body = Claim, responses((status = 200, body = Claimed), (status = 202, body = Claimed, description = "Still pending")))]
pub async fn claim(
    State(node): Shared,
    agent: Permitted<to::ActAsAgent>,
    Path(id): Path<RequestId>,
    Query(wait): Query<Wait>,
    Json(Claim { claimant }): Json<Claim>,
) -> Reply<(StatusCode, Json<Claimed>)> {
    at_most("claimant", &claimant, TITLE_CHARS)?;
    if claimant.is_empty() {
        return Err(Problem::invalid("claimant must be a random string, not an empty one").into());
    }
    let hash = Digest::of(&[&claimant]);
    let (mut stored, _) = ended(&node, &agent, id, wait.until()?, Some(Claimant { pass: *agent, hash })).await?;
    if stored.is_claimable() {
        let take = move |tx: &mut Tx<'_>| tx.change(id, |tx, life| take_permission(tx, life, hash));
        (stored, ()) = node.enqueue(&agent, Effort::Step(stored.size), take).await?;
    }
    let status = if stored.is_pending() { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, Json(stored.result_for(hash)?)))
}

/// The request once it has ended, or as it stands at `until`, with the caller as they then stand.
async fn ended<N>(
    node: &Arc<Node>,
    caller: &Permitted<N>,
    id: RequestId,
    until: Instant,
    claimant: Option<Claimant>,
) -> Result<(Arc<Stored>, Caller)> {
    let (view, mut lease) = (node.hub.view(caller.org), None);
    loop {
        // Subscribe before reading, or a decision made between the two would be missed.
        let mut waiting = view.wait_for(id.seq, caller.caller.id(), claimant);
        let look = node.glance(caller, move |scope| Ok((scope.request(id)?, scope.caller.clone(), scope.head.epoch)));
        let (stored, reader, epoch) = look.await?;
        if stored.is_pending() && claimant.is_some() && stored.request.sent.lease.is_some() && lease.is_none() {
            lease = Some(Lease::extend(node, caller, id, until).await?);
        }
        if !stored.is_pending() || Instant::now() >= until || node.stopping.is_cancelled() {
            lease.iter_mut().for_each(Lease::keep);
            return Ok((stored, reader));
        }
        drop(stored);
        let woken = node.stopping.run_until_cancelled(timeout_at(until, &mut waiting.ended)).await;
        if let Some(Ok(Ok(Some((stored, then))))) = woken
            && then == epoch
        {
            lease.iter_mut().for_each(Lease::keep);
            return Ok((stored, reader));
        }
    }
}

/// A lease that has been stretched over a claim's whole wait. If the claimant hangs up, it starts from then instead.
struct Lease {
    node: Arc<Node>,
    pass: Pass,
    id: RequestId,
    ends: Option<Time>,
}

impl Lease {
    async fn extend(node: &Arc<Node>, pass: &Pass, id: RequestId, until: Instant) -> Result<Self> {
        let wait = Duration(until.saturating_duration_since(Instant::now()).as_millis() as i64);
        let extend = move |tx: &mut Tx<'_>| {
            tx.change(id, |tx, life| {
                let before = life.private.lease_ends;
                life.renew_lease(tx.now + wait);
                life.private.lease_ends = life.private.lease_ends.max(before);
                Ok(life.private.lease_ends)
            })
        };
        let (_, ends) = node.enqueue(pass, Effort::Step(0), extend).await?;
        Ok(Self { node: node.clone(), pass: Pass::server(pass.org), id, ends })
    }

    fn keep(&mut self) {
        self.ends = None;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (id, Some(ends)) = (self.id, self.ends) else { return };
        drop(self.node.enqueue(&self.pass, Effort::Step(0), move |tx| {
            tx.change(id, |tx, life| {
                if life.private.lease_ends == Some(ends) && tx.view.claimants(id.seq).is_empty() {
                    life.renew_lease(tx.now);
                }
                Ok(())
            })
        }));
    }
}

/// Gives a new permission to a claim that is already waiting for it, which saves that claim a flush of its own.
pub(super) fn hand_to_waiting_claimant(tx: &mut Tx<'_>, life: &mut Life) -> Result<()> {
    for Claimant { pass, hash } in tx.view.claimants(life.state().id.seq) {
        if tx.check(&pass).is_ok_and(|caller| caller.id() == life.state().agent_id.0) {
            return take_permission(tx, life, hash);
        }
    }
    Ok(())
}

fn take_permission(tx: &mut Tx<'_>, life: &mut Life, claimant: Digest) -> Result<()> {
    let (agent, now) = (life.state().agent_id, tx.now);
    let entry = tx.agent(agent)?;
    let mut facts = Facts::default();
    if life.state().status != Status::Approved {
        let history = precedent::history(tx, agent, precedent::same_call(agent, &life.request.sent), 0)?;
        facts.same_call_rejected_ago = history.same_call_rejected.map(|at| now - at);
    }
    let current = tx.judge(&entry, &Call::new(life.request.sent.clone()), facts)?;
    life.claim(claimant, &current, now);
    Ok(())
}

/// Report how the run went.
#[utoipa::path(post, path = "/v1/requests/{id}/outcome", tag = "agents' calls", params(("id" = String, Path)),
    request_body = NewOutcome, responses((status = 200, body = Request)))]
pub async fn report(
    State(node): Shared,
    agent: Permitted<to::ActAsAgent>,
    Path(id): Path<RequestId>,
    Json(outcome): Json<NewOutcome>,
) -> Reply<Shown> {
    let report = move |tx: &mut Tx<'_>| tx.change(id, |tx, life| life.report(&outcome, tx.now));
    let (stored, ()) = node.enqueue(&agent, Effort::Step(0), report).await?;
    Ok(Shown::new(stored, &agent.caller))
}

/// Withdraw a request, or void a permission that has not been claimed.
#[utoipa::path(post, path = "/v1/requests/{id}/withdraw", tag = "agents' calls", params(("id" = String, Path)),
    responses((status = 200, body = Request)))]
pub async fn withdraw(
    State(node): Shared,
    agent: Permitted<to::ActAsAgent>,
    Path(id): Path<RequestId>,
) -> Reply<Shown> {
    let withdraw = move |tx: &mut Tx<'_>| {
        tx.change(id, |tx, life| {
            life.withdraw(tx.now, &life.state().agent.clone(), "the agent withdrew it");
            Ok(())
        })
    };
    let (stored, ()) = node.enqueue(&agent, Effort::Step(0), withdraw).await?;
    Ok(Shown::new(stored, &agent.caller))
}
