//! Reads past requests back, a bounded number at a time, to judge them again.

use std::sync::Arc;

use sayso_core::{
    card::Preview,
    ids::{AgentId, RequestId},
    ledger::LAST_SEQ,
    policy::{Call, Past, Replay},
    request::{POLICY_CHANGE_TOOL, State},
    time::Time,
};

use crate::{
    node::Scope,
    store::{Result, Row, how_many_fit, params, pos, seq_of, unavailable},
};

const MOST_REQUESTS: usize = 100_000;
const MOST_BYTES: usize = 1 << 30;
const BATCH_BYTES: usize = 4 << 20;

/// Requests by position and size, newest first.
pub struct History(Vec<(i64, usize)>);

fn position_and_size(row: &dyn Row) -> Result<(i64, usize)> {
    Ok((row.int(0)?, row.int(1)? as usize))
}

impl History {
    pub fn of_organization(scope: &mut Scope<'_>) -> Result<Self> {
        let sql =
            "SELECT pos, size FROM requests WHERE pos BETWEEN $1 AND $2 AND tool <> $3 ORDER BY pos DESC LIMIT $4";
        let given = params![pos(scope.org, 0), pos(scope.org, LAST_SEQ), POLICY_CHANGE_TOOL, MOST_REQUESTS];
        scope.db.all(sql, given, position_and_size).map(|all| Self::within(all, MOST_BYTES))
    }

    /// An agent's requests, or only its calls to one tool.
    pub fn of_agent(scope: &mut Scope<'_>, agent: AgentId, tool: Option<&str>) -> Result<Self> {
        let sql = "SELECT pos, size FROM requests WHERE agent = $1 AND tool <> $2 AND tool = COALESCE($3, tool)
                   ORDER BY pos DESC LIMIT $4";
        let given = params![agent, POLICY_CHANGE_TOOL, tool, MOST_REQUESTS];
        scope.db.all(sql, given, position_and_size).map(|all| Self::within(all, MOST_BYTES))
    }

    /// The latest approved calls of one kind.
    pub fn of_approved(scope: &mut Scope<'_>, agent: AgentId, shape: i64) -> Result<Self> {
        let sql = "SELECT pos, size FROM requests WHERE agent = $1 AND status = 'approved' AND shape = $2
                   ORDER BY seq DESC LIMIT 100";
        scope.db.all(sql, params![agent, shape], position_and_size).map(|all| Self::within(all, BATCH_BYTES))
    }

    fn within(mut requests: Vec<(i64, usize)>, bytes: usize) -> Self {
        requests.truncate(how_many_fit(requests.iter().map(|(_, size)| *size), bytes));
        Self(requests)
    }

    /// Hands over each request, oldest first, or `None` for an erased one. Its id lacks the random part, which costs
    /// more to read than all the rest: `complete` adds that to the few that are shown.
    pub fn each(
        mut self,
        scope: &mut Scope<'_>,
        mut take: impl FnMut(&mut Scope<'_>, Option<Past>) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT r.pos, r.agent, r.created, r.status, b.salt, b.body
                   FROM requests r JOIN bodies b ON b.pos = r.pos WHERE r.pos = ANY($1) ORDER BY r.pos";
        while !self.0.is_empty() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some((position, size)) = self.0.pop_if(|_| bytes < BATCH_BYTES) {
                batch.push(position);
                bytes += size;
            }
            for past in scope.db.all(sql, params![&batch[..]], read)? {
                take(scope, past)?;
            }
        }
        Ok(())
    }
}

fn read(row: &dyn Row) -> Result<Option<Past>> {
    let past = |_salt| {
        Ok(Past {
            id: RequestId { seq: seq_of(row.int(0)?), nonce: 0 },
            agent_id: AgentId(row.int(1)?),
            created_at: Time(row.int(2)?),
            status: row.text(3)?.parse().map_err(unavailable)?,
            call: Call::new(Arc::new(row.doc(5)?)),
        })
    };
    row.maybe_text(4)?.map(past).transpose()
}

/// Fills in the id and the preview of each listed change.
pub fn complete(scope: &mut Scope<'_>, mut replay: Replay) -> Result<Replay> {
    let positions: Vec<_> = replay.changes.iter().map(|change| pos(scope.org, change.id.seq)).collect();
    let sql = "SELECT r.state, b.body FROM requests r JOIN bodies b ON b.pos = r.pos WHERE r.pos = ANY($1)";
    scope.db.each(sql, params![&positions[..]], &mut |row| {
        let id = row.doc::<State>(0)?.id;
        if let Some(change) = replay.changes.iter_mut().find(|change| change.id.seq == id.seq) {
            (change.id, change.preview) = (id, Preview::of(&row.doc(1)?).map(|preview| preview.to_string()));
        }
        Ok(())
    })?;
    Ok(replay)
}
