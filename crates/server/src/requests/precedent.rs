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
    store::{Result, json, params, unavailable},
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

/// What the agent has asked before.
pub struct History {
    pub same_call_pending: bool,
    pub same_call_rejected: Option<Time>,
    /// Its actions that are waiting to go ahead by themselves.
    pub proceeding: usize,
    /// How like calls were decided, unless this is the first of its kind.
    like_calls: Option<Precedent>,
}

/// One query, since on PostgreSQL each is a round trip made under the organization's lock.
pub fn history(tx: &mut Tx<'_>, agent: AgentId, same_call: i64, shape: i64) -> Result<History> {
    let sql = "SELECT (SELECT refused FROM requests WHERE call = $2 AND refused >= $4 ORDER BY refused LIMIT 1),
                      (SELECT refused FROM requests WHERE call = $2 AND refused < $4 ORDER BY refused DESC LIMIT 1),
                      (SELECT COUNT(*) FROM requests WHERE proceeding = $1),
                      approved, rejected, last_rejection
               FROM (SELECT 1) AS always LEFT JOIN shapes ON id = $3";
    let history = tx.db.one(sql, params![agent, same_call, shape, i64::MAX], |row| {
        let last_rejection = row.maybe_text(5)?.map(|_| row.doc(5)).transpose()?;
        let counts = row.maybe_int(3)?.zip(row.maybe_int(4)?);
        Ok(History {
            same_call_pending: row.maybe_int(0)?.is_some(),
            same_call_rejected: row.maybe_int(1)?.map(Time),
            proceeding: row.int(2)? as usize,
            like_calls: counts.map(|(yes, no)| Precedent { approved: yes as u64, rejected: no as u64, last_rejection }),
        })
    })?;
    history.ok_or_else(|| unavailable("a count is missing"))
}

/// The precedent for a card. The first call of a kind puts that kind on the list.
pub fn of(tx: &mut Tx<'_>, agent: AgentId, body: &Body, history: History) -> Result<Option<Precedent>> {
    if history.like_calls.is_none() {
        let tool = body.call.sent().tool.as_deref().unwrap_or_default();
        tx.db.execute("INSERT INTO shapes VALUES ($1, $2, $3, 0, 0, NULL)", params![body.shape, agent, tool])?;
    }
    let mut precedent = history.like_calls.unwrap_or_default();
    if let Some(at) = history.same_call_rejected {
        let sql = "SELECT state FROM requests WHERE call = $1 AND refused = $2 LIMIT 1";
        let state = tx.db.one(sql, params![body.same_call, at], |row| row.doc::<State>(0))?;
        precedent.last_rejection = state.filter(|it| it.agent_id == agent).and_then(|state| rejection(&state, true));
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
