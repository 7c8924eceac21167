//! What an agent's earlier calls say about this one: whether it is the same call, and how like calls were decided.

use sayso_core::{
    digest::Digest,
    ids::AgentId,
    policy::Call,
    request::{Life, Precedent, Rejection, State, Status, Submission},
    time::Time,
};

use super::Body;
use crate::{
    node::Tx,
    store::{Result, json, params},
};

/// Sixty-four bits are enough, since a collision could only add scrutiny.
fn short_hash(agent: AgentId, parts: [&str; 2]) -> i64 {
    let hash = Digest::of(&[&agent.to_string(), parts[0], parts[1]]);
    hash.0.first_chunk().copied().map_or(0, i64::from_le_bytes)
}

pub fn same_call(agent: AgentId, sent: &Submission) -> i64 {
    short_hash(agent, [&sent.call_hash().to_string(), ""])
}

pub fn shape(agent: AgentId, call: &Call) -> i64 {
    match &call.sent().tool {
        Some(tool) => short_hash(agent, [tool, &call.shape()]),
        None => short_hash(agent, ["", call.sent().heading()]),
    }
}

/// The same call, made before.
#[derive(Default)]
pub struct Earlier {
    pub pending: bool,
    /// The position and time of its last rejection.
    pub rejected: Option<(i64, Time)>,
}

pub fn earlier(tx: &mut Tx<'_>, agent: AgentId, same_call: i64) -> Result<Earlier> {
    let sql = "SELECT pos, refused, agent FROM requests WHERE call = $1 AND refused <= $2 ORDER BY refused DESC LIMIT 1";
    let mut last = |through: i64| {
        let found = tx.db.one(sql, params![same_call, through], |row| Ok((row.int(0)?, Time(row.int(1)?), row.int(2)?)));
        found.map(|found| found.filter(|found| found.2 == agent.0).map(|(position, at, _)| (position, at)))
    };
    Ok(match last(i64::MAX)? {
        Some((_, Time(i64::MAX))) => Earlier { pending: true, rejected: last(i64::MAX - 1)? },
        rejected => Earlier { pending: false, rejected },
    })
}

/// How like calls were decided. The first call of a kind puts that kind on the list.
pub fn of(tx: &mut Tx<'_>, agent: AgentId, body: &Body, earlier: &Earlier) -> Result<Option<Precedent>> {
    let sql = "SELECT approved, rejected, last_rejection FROM shapes WHERE id = $1";
    let known = tx.db.one(sql, params![body.shape], |row| {
        let last_rejection = row.maybe_text(2)?.map(|_| row.doc(2)).transpose()?;
        Ok(Precedent { approved: row.int(0)? as u64, rejected: row.int(1)? as u64, last_rejection })
    })?;
    if known.is_none() {
        let tool = body.call.sent().tool.as_deref().unwrap_or_default();
        tx.db.execute("INSERT INTO shapes VALUES ($1, $2, $3, 0, 0, NULL)", params![body.shape, agent, tool])?;
    }
    let mut precedent = known.unwrap_or_default();
    if let Some((position, _)) = earlier.rejected {
        let state = tx.db.one("SELECT state FROM requests WHERE pos = $1", params![position], |row| row.doc::<State>(0))?;
        precedent.last_rejection = state.and_then(|state| rejection(&state, true));
    }
    Ok((precedent != Precedent::default()).then_some(precedent))
}

fn rejection(state: &State, same_call: bool) -> Option<Rejection> {
    let decision = state.decision.clone().filter(|_| state.status == Status::Rejected)?;
    Some(Rejection { request: state.id, by: decision.by, at: decision.at, reason: decision.reason?, same_call })
}

/// Counts a request that a member has just ended.
pub fn count(tx: &mut Tx<'_>, life: &Life) -> Result<()> {
    let position = tx.position_of(life.state().id);
    match rejection(life.state(), false) {
        Some(rejection) => tx.db.execute(
            "UPDATE shapes SET rejected = rejected + 1, last_rejection = $2 WHERE id = (SELECT shape FROM requests WHERE pos = $1)",
            params![position, &json(&rejection)?],
        ),
        None if life.state().status == Status::Approved => tx.db.execute(
            "UPDATE shapes SET approved = approved + 1 WHERE id = (SELECT shape FROM requests WHERE pos = $1)",
            params![position],
        ),
        None => Ok(()),
    }
}
