//! What happens as time passes: deadlines, leases, the heartbeat, and noticing an outage.
//!
//! Every node runs these. Each step is taken under the organization's lock, so it happens once.

use std::{collections::BTreeSet, sync::Arc};

use futures_util::future::join_all;
use sayso_core::{
    ids::OrganizationId,
    request::OUTAGE,
    time::{Duration, Time},
};

use crate::{
    access::Pass,
    node::{Node, Tx},
    store::{Db, Result, params},
};

const BEAT: Duration = Duration::seconds(1);
/// How many requests one organization's tick takes on, so that others get their turn.
const TICK_REQUESTS: usize = 1000;

pub async fn keep_time(node: Arc<Node>) {
    loop {
        let pause = run_due(&node).await.unwrap_or_else(|problem| {
            tracing::warn!(cause = %problem, "deadlines are waiting for the database");
            BEAT
        });
        if pause == BEAT {
            // If this fails, so does the next `run_due`, which says so.
            let _ = node.query(|db| db.checkpoint()).await;
        }
        tokio::time::sleep(pause.to_std()).await;
    }
}

/// Does what is due, and says how long it is until something more may be.
pub async fn run_due(node: &Arc<Node>) -> Result<Duration> {
    let clock = node.clone();
    let (organizations, pause) = node.query(move |db| db.now().and_then(|now| due(db, clock.skewed(now)))).await?;
    let ticks = join_all(organizations.iter().map(|org| node.write(&Pass::server(*org), tick))).await;
    ticks.into_iter().collect::<Result<()>>()?;
    Ok(if organizations.is_empty() { pause } else { Duration(0) })
}

fn due(db: &mut dyn Db, now: Time) -> Result<(BTreeSet<OrganizationId>, Duration)> {
    let org = |row: &dyn crate::store::Row| row.int(0).map(OrganizationId);
    let mut due = db.all("SELECT org FROM requests WHERE due <= $1 ORDER BY due LIMIT 10000", params![now], org)?;
    due.extend(db.all("SELECT id FROM organizations WHERE heartbeat <= $1", params![now - BEAT], org)?);
    let next = db.number("SELECT due FROM requests WHERE due > $1 ORDER BY due LIMIT 1", params![now])?;
    Ok((due.into_iter().collect(), next.map_or(BEAT, |next| BEAT.min(Time(next) - now))))
}

fn tick(tx: &mut Tx<'_>) -> Result<()> {
    let (org, now) = (tx.org, tx.now);
    // The sum keeps the planner on the index of what is due.
    let sql = "SELECT pos FROM requests WHERE due <= $2 AND org + 0 = $1 ORDER BY due LIMIT $3";
    let due = tx.db.all(sql, params![org, now, TICK_REQUESTS], |row| row.int(0))?;
    tx.change_each(&due, |tx, life| {
        life.advance(tx.now);
        Ok(())
    })?;
    if tx.heartbeat.is_some_and(|last| last <= now - BEAT) {
        let needed =
            tx.db.number("SELECT pos FROM requests WHERE watched = $1 ORDER BY watched LIMIT 1", params![org])?;
        beat(tx, needed.is_some())?;
    }
    Ok(())
}

/// Notes that the service is up, or that nothing depends on that any more.
pub fn beat(tx: &mut Tx<'_>, needed: bool) -> Result<()> {
    let (org, heartbeat) = (tx.org, needed.then_some(tx.now));
    tx.heartbeat = heartbeat;
    tx.db.execute("UPDATE organizations SET heartbeat = $2 WHERE id = $1", params![org, heartbeat])
}

/// Runs first in every transaction, so that no deadline is acted on before an outage has been made up for.
pub fn resume_after_outage(tx: &mut Tx<'_>) -> Result<()> {
    let (org, now) = (tx.org, tx.now);
    tx.heartbeat = tx.db.number("SELECT heartbeat FROM organizations WHERE id = $1", params![org])?.map(Time);
    let Some(outage) = tx.heartbeat.map(|last| now - last).filter(|silence| *silence > OUTAGE) else { return Ok(()) };
    let watched = tx.db.all("SELECT pos FROM requests WHERE watched = $1", params![org], |row| row.int(0))?;
    tx.change_each(&watched, |_, life| {
        life.resume(outage, now);
        Ok(())
    })?;
    beat(tx, !watched.is_empty())
}
