//! Requests in the database: a body that never changes, and a small row of state.

use std::{ops::Deref, sync::Arc};

use sayso_core::{
    digest::Digest,
    ids::{AgentId, OrganizationId},
    request::{Life, Request, Status},
    time::Time,
};

use super::Body;
use crate::store::{Db, Result, Row, Value, how_many_fit, json, params, pos};

/// A request with the number of bytes that it takes, roughly.
#[derive(Clone)]
pub struct Stored {
    pub life: Life,
    pub size: usize,
}

impl Deref for Stored {
    type Target = Life;

    fn deref(&self) -> &Life {
        &self.life
    }
}

impl Stored {
    /// What the state adds to the body's size.
    pub const OVERHEAD: usize = 1500;
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT b.body, r.state, r.private, r.size FROM requests r JOIN bodies b ON b.pos = r.pos ", $rest)
    };
}

fn read(row: &dyn Row) -> Result<Stored> {
    let request = Request { sent: Arc::new(row.doc(0)?), state: row.doc(1)? };
    Ok(Stored { life: Life { request, private: row.doc(2)? }, size: row.int(3)? as usize })
}

pub fn load(db: &mut dyn Db, org: OrganizationId, seq: u64) -> Result<Option<Stored>> {
    db.one(select!("WHERE r.pos = $1"), params![pos(org, seq)], read)
}

pub fn by_key(db: &mut dyn Db, agent: AgentId, key: &Digest) -> Result<Option<Stored>> {
    db.one(select!("WHERE r.agent = $1 AND r.key = $2"), params![agent, key], read)
}

/// The requests at these positions, oldest first. It takes positions in the order given, and stops with the one that
/// takes it past `bytes`.
pub fn load_some(db: &mut dyn Db, positions: &[i64], bytes: usize) -> Result<Vec<Stored>> {
    match positions {
        [] => return Ok(Vec::new()),
        [only] => return db.all(select!("WHERE r.pos = $1"), params![*only], read),
        _ => {}
    }
    let sql = "SELECT pos, size FROM requests WHERE pos = ANY($1)";
    let sizes = db.all(sql, params![positions], |row| Ok((row.int(0)?, row.int(1)? as usize)))?;
    let mut sizes: std::collections::HashMap<_, _> = sizes.into_iter().collect();
    let fit = how_many_fit(positions.iter().map(|position| sizes.remove(position).unwrap_or(0)), bytes);
    db.all(select!("WHERE r.pos = ANY($1) ORDER BY r.pos"), params![&positions[..fit]], read)
}

/// The positions of an organization's pending requests.
pub fn pending(db: &mut dyn Db, org: OrganizationId) -> Result<Vec<i64>> {
    db.all("SELECT pos FROM requests WHERE org = $1 AND status = 'pending' ORDER BY seq", params![org], |row| {
        row.int(0)
    })
}

/// The columns that follow from the state.
struct Columns {
    status: String,
    ended: Option<Time>,
    due: Option<Time>,
    refused: Option<Time>,
    proceeding: Option<AgentId>,
    watched: Option<OrganizationId>,
    narrowed: Option<OrganizationId>,
    approvals: Option<i64>,
    state: String,
    private: String,
}

impl Columns {
    fn of(org: OrganizationId, life: &Life) -> Result<Self> {
        let state = life.state();
        let ended = state.decision.as_ref().map(|decision| decision.at);
        let refused = match state.status {
            Status::Pending => Some(Time(i64::MAX)),
            Status::Rejected => ended,
            _ => None,
        };
        Ok(Self {
            status: state.status.to_string(),
            ended,
            due: life.due(),
            refused,
            proceeding: life.is_proceeding().then_some(state.agent_id),
            watched: life.needs_heartbeat().then_some(org),
            narrowed: (life.is_pending() && state.notify.is_some()).then_some(org),
            approvals: (life.is_pending() && state.approvals_needed > 1).then_some(state.approvals_needed.into()),
            state: json(state)?,
            private: json(&life.private)?,
        })
    }

    fn before<'a>(&'a self, rest: &[Value<'a>]) -> Vec<Value<'a>> {
        let Self { status, ended, due, refused, proceeding, watched, narrowed, approvals, state, private } = self;
        let own: &[Value<'a>] =
            params![status, *ended, *due, *refused, *proceeding, *watched, *narrowed, *approvals, state, private];
        [own, rest].concat()
    }
}

pub fn insert(db: &mut dyn Db, org: OrganizationId, stored: &Stored, body: &Body) -> Result<()> {
    let state = stored.state();
    let position = pos(org, state.id.seq);
    db.execute("INSERT INTO bodies VALUES ($1, $2, $3)", params![position, &body.salt, &body.text])?;
    let tool = stored.request.sent.tool.as_deref().unwrap_or_default();
    let call = stored.is_pending().then_some(body.same_call);
    db.execute(
        "INSERT INTO requests (status, ended, due, refused, proceeding, watched, narrowed, approvals, state, private,
                               pos, org, agent, tool, shape, size, created, key, call, seq)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)",
        &Columns::of(org, stored)?.before(params![
            position,
            org,
            state.agent_id,
            tool,
            body.shape,
            stored.size,
            state.created_at,
            body.key.as_ref(),
            call,
            state.id.seq
        ]),
    )
}

pub fn update(db: &mut dyn Db, org: OrganizationId, stored: &Stored) -> Result<()> {
    db.execute(
        "UPDATE requests SET status = $1, ended = $2, due = $3, refused = $4, proceeding = $5, watched = $6,
                             narrowed = $7, approvals = $8, state = $9, private = $10, size = $11,
                             call = CASE WHEN $1 IN ('pending', 'rejected') THEN call END
         WHERE pos = $12",
        &Columns::of(org, stored)?.before(params![stored.size, pos(org, stored.state().id.seq)]),
    )
}
