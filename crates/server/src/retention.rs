//! Erasing the arguments of old requests. The ledger holds only their digests, so it still verifies.

use std::sync::Arc;

use sayso_core::{
    ids::OrganizationId,
    ledger::LAST_SEQ,
    request::{Life, RunPermission},
    time::{Duration, Time},
};

use crate::{
    access::Pass,
    node::{Node, Tx},
    store::{Result, json, params, pos},
};

const CHUNK: usize = 500;
/// A claim with no outcome may still be asked for again, if its reply was lost.
const RETRY_WITHIN: Duration = Duration::hours(1);

pub async fn keep_erasing(node: Arc<Node>) {
    loop {
        if let Err(problem) = erase_due(&node).await {
            tracing::warn!(cause = %problem, "retention is waiting for the database");
        }
        tokio::time::sleep(Duration::seconds(10).to_std()).await;
    }
}

pub async fn erase_due(node: &Arc<Node>) -> Result<()> {
    let clock = node.clone();
    let organizations = node.query(move |db| {
        let sql = "SELECT id FROM organizations o WHERE retention IS NOT NULL AND (
                       EXISTS (SELECT 1 FROM requests WHERE overdue = o.id)
                       OR $1 - retention >= (SELECT created FROM requests WHERE pos > o.id * $2 + swept AND pos < (o.id + 1) * $2
                                             ORDER BY pos LIMIT 1))";
        let now = clock.skewed(db.now()?);
        db.all(sql, params![now, LAST_SEQ + 1], |row| row.int(0).map(OrganizationId))
    });
    let organizations = organizations.await?;
    for org in &organizations {
        while node.write(&Pass::server(*org), sweep).await? {}
    }
    if organizations.is_empty() { Ok(()) } else { node.query(|db| db.scrub()).await }
}

/// Erases one chunk, and says whether there may be more.
fn sweep(tx: &mut Tx<'_>) -> Result<bool> {
    let Some(retention) = tx.settings()?.retention else { return Ok(false) };
    let (org, horizon) = (tx.org, tx.now - retention);
    let swept = tx.db.number("SELECT swept FROM organizations WHERE id = $1", params![org])?.unwrap_or(0) as u64;
    let sql = "SELECT pos, created FROM requests WHERE pos > $1 AND pos <= $2 ORDER BY pos LIMIT $3";
    let next = tx
        .db
        .all(sql, params![pos(org, swept), pos(org, LAST_SEQ), CHUNK], |row| Ok((row.int(0)?, Time(row.int(1)?))))?;
    let mut old: Vec<_> =
        next.into_iter().take_while(|(_, created)| *created <= horizon).map(|(position, _)| position).collect();
    if let Some(last) = old.last() {
        tx.db.execute("UPDATE organizations SET swept = $2 WHERE id = $1", params![org, last - pos(org, 0)])?;
    }
    let more = old.len() == CHUNK;
    if !more {
        let sql = "SELECT pos FROM requests WHERE overdue = $1 AND status <> 'pending' AND created <= $2";
        old.extend(tx.db.all(sql, params![org, horizon], |row| row.int(0))?);
    }
    tx.change_each(&old, erase)?;
    Ok(more)
}

/// A request that is still in use is marked as overdue, and erased by a later sweep.
fn erase(tx: &mut Tx<'_>, life: &mut Life) -> Result<()> {
    let (org, position, state) = (tx.org, tx.position_of(life.state().id), life.state());
    let running = state.permission == Some(RunPermission::Claimed) && state.outcome.is_none();
    let in_use = life.is_open() || running && state.timeline.last().is_some_and(|last| last.at + RETRY_WITHIN > tx.now);
    tx.db.execute("UPDATE requests SET overdue = $2 WHERE pos = $1", params![position, in_use.then_some(org)])?;
    if in_use {
        return Ok(());
    }
    life.erase(tx.now);
    tx.db.execute(
        "UPDATE bodies SET salt = NULL, body = $2 WHERE pos = $1",
        params![position, &json(&life.request.sent)?],
    )
}
