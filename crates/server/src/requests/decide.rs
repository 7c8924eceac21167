//! Deciding a request.

use axum::extract::State;
use sayso_core::{
    ids::RequestId,
    request::{Life, NewDecision, Request, Status},
};

use super::{Shown, precedent};
use crate::{
    access::{Permitted, to},
    directory::policies,
    http::{Json, Path, Reply, Shared},
    node::{Effort, Tx},
    store::{Result, params, pos},
};

/// Approve, reject or answer a request.
///
/// The first valid decision wins. The same member may repeat the same decision.
#[utoipa::path(post, path = "/v1/requests/{id}/decision", tag = "reviewing", params(("id" = String, Path)),
    request_body = NewDecision, responses((status = 200, body = Request)))]
pub async fn decide(
    State(node): Shared,
    reviewer: Permitted<to::Resolve>,
    Path(id): Path<RequestId>,
    Json(decision): Json<NewDecision>,
) -> Reply<Shown> {
    let shown = node.enqueue(&reviewer, Effort::Step(0), move |tx| {
        let (stored, ()) = tx.change(id, |tx, life| apply(tx, life, &decision))?;
        Ok(Shown::new(stored, &tx.caller))
    });
    Ok(shown.await?)
}

fn apply(tx: &mut Tx<'_>, life: &mut Life, decision: &NewDecision) -> Result<()> {
    let (member, deciders, limits) = (tx.member()?, tx.deciders()?, tx.limits()?);
    let group = limits.get(&life.state().agent_id).map(String::as_str);
    let still_counts = |id| deciders.iter().any(|member| member.id == id && member.decides_for(group));
    let known = life.state().timeline.len();
    life.decide(&member, decision, still_counts, tx.now)?;
    if life.state().timeline.len() == known {
        return Ok(());
    }
    if life.state().status == Status::Approved && policies::is_held_change(life) {
        policies::apply_held_change(tx, life)?;
    }
    // The request's own entries come next, so this position is among them.
    let (position, request, now) = (pos(tx.org, tx.head.cursor.seq + 1), tx.position_of(life.state().id), tx.now);
    tx.db.execute(
        "INSERT INTO decisions VALUES ($1, $2, $3, $4, $5, $6)",
        params![position, request, member.id, &decision.action.to_string(), now, decision.read_ms.map(i64::from)],
    )?;
    precedent::count(tx, life)
}
