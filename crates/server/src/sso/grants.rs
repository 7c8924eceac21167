//! A grant is the provider's word behind one device. It is asked for again and again, and the device lapses with it.

use std::{collections::BTreeSet, sync::Arc};

use futures_util::future::join_all;
use sayso_core::{
    ids::{CredentialId, MemberId, OrganizationId},
    problem::Code,
    sso::Provider,
    time::{Duration, Time},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::JoinSet;

use super::{
    Connection,
    provider::{Failure, Person, Remote},
    signing_in::follow,
};
use crate::{
    access::Pass,
    directory::{credentials, members},
    node::{Node, Tx},
    store::{Result, json, params},
};

/// How long a provider that cannot be asked is given the benefit of the doubt.
const GRACE: Duration = Duration::hours(1);
/// How long one node has to ask, before another may. A refresh token that is used twice can end the sign-in.
const LEASE: Duration = Duration::minutes(2);
const RETRY: Duration = Duration::minutes(1);
const POLL: Duration = Duration::seconds(1);
const AT_ONCE: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
struct Grant {
    device: CredentialId,
    member: MemberId,
    subject: String,
    /// Without one, the device has an expiry of its own.
    refresh: Option<String>,
    failing_since: Option<Time>,
}

pub fn begin(
    tx: &mut Tx<'_>,
    provider: &Provider,
    member: MemberId,
    device: CredentialId,
    subject: String,
    refresh: Option<String>,
) -> Result<()> {
    let (org, due) = (tx.org, refresh.is_some().then_some(tx.now + provider.check_every));
    let grant = Grant { device, member, subject, refresh, failing_since: None };
    tx.db.execute("INSERT INTO grants VALUES ($1, $2, $3, 0, $4)", params![device, org, due, &json(&grant)?])
}

/// Has every grant asked for again, as after the roles have changed.
pub fn confirm_soon(tx: &mut Tx<'_>) -> Result<()> {
    let (org, now) = (tx.org, tx.now);
    tx.db.execute("UPDATE grants SET due = $2 WHERE org = $1 AND due IS NOT NULL", params![org, now])
}

/// Signs out every device that came in by single sign-on, and forgets who was who at the provider.
pub fn end_all(tx: &mut Tx<'_>) -> Result<()> {
    let org = tx.org;
    for grant in tx.db.all("SELECT doc FROM grants WHERE org = $1 ORDER BY device", params![org], |row| row.doc(0))? {
        end(tx, &grant)?;
    }
    tx.db.execute("DELETE FROM identities WHERE org = $1", params![org])
}

fn end(tx: &mut Tx<'_>, grant: &Grant) -> Result<()> {
    let org = tx.org;
    credentials::revoke_where(tx, grant.member, |device| device.id == grant.device)?;
    tx.db.execute("DELETE FROM grants WHERE org = $1 AND device = $2", params![org, grant.device])
}

pub async fn keep_confirming(node: Arc<Node>) {
    // One organization's slow provider must not hold up another's.
    let (mut tasks, mut busy) = (JoinSet::new(), BTreeSet::new());
    loop {
        tokio::select! {
            () = tokio::time::sleep(POLL.to_std()) => {}
            Some(done) = tasks.join_next() => match done {
                Ok(org) => drop(busy.remove(&org)),
                Err(_) => busy.clear(),
            },
        }
        let clock = node.clone();
        let due = node.query(move |db| {
            let (sql, now) =
                ("SELECT DISTINCT org FROM grants WHERE due <= $1 AND leased <= $1", clock.skewed(db.now()?));
            db.all(sql, params![now], |row| row.int(0).map(OrganizationId))
        });
        for org in due.await.into_iter().flatten().filter(|org| busy.insert(*org)) {
            let node = node.clone();
            tasks.spawn(async move {
                if let Err(problem) = confirm_some(&node, org).await {
                    tracing::warn!(cause = %problem, "sign-ins are waiting for the database");
                    tokio::time::sleep(POLL.to_std()).await;
                }
                org
            });
        }
    }
}

async fn confirm_some(node: &Arc<Node>, org: OrganizationId) -> Result<()> {
    let pass = Pass::server(org);
    let (Some(connection), grants) = node.write(&pass, take_due).await? else { return Ok(()) };
    let remote = Remote::reach(&node.outbound, &connection).await;
    let confirming: Vec<_> = grants.into_iter().map(|grant| confirm(node, &pass, &remote, grant)).collect();
    join_all(confirming).await.into_iter().collect()
}

async fn confirm(node: &Node, pass: &Pass, remote: &Result<Remote<'_>, Failure>, mut grant: Grant) -> Result<()> {
    let said = match remote {
        Ok(remote) => remote.confirm(grant.refresh.get_or_insert_default()).await,
        Err(failure) => Err(failure.clone()),
    };
    let asked = grant.clone();
    match node.write(pass, move |tx| settle(tx, asked, said)).await {
        Err(problem) if problem.code != Code::Unavailable => {
            node.write(pass, move |tx| lapse(tx, &grant, &problem.detail)).await
        }
        settled => settled,
    }
}

fn take_due(tx: &mut Tx<'_>) -> Result<(Option<Connection>, Vec<Grant>)> {
    let (org, now) = (tx.org, tx.now);
    // A device that was signed out leaves its grant behind.
    let sql = "DELETE FROM grants WHERE org = $1 AND NOT EXISTS (SELECT 1 FROM credentials WHERE id = grants.device)";
    tx.db.execute(sql, params![org])?;
    let sql = "SELECT doc FROM grants WHERE org = $1 AND due <= $2 AND leased <= $2 ORDER BY due LIMIT $3";
    let grants: Vec<Grant> = tx.db.all(sql, params![org, now, AT_ONCE], |row| row.doc(0))?;
    for grant in &grants {
        tx.db.execute(
            "UPDATE grants SET leased = $3 WHERE org = $1 AND device = $2",
            params![org, grant.device, now + LEASE],
        )?;
    }
    Ok((Connection::load(tx.db, org)?.filter(|_| !grants.is_empty()), grants))
}

/// Notes what the provider said. A refusal is the reason for the device to lapse.
fn settle(tx: &mut Tx<'_>, mut grant: Grant, said: Result<Person, Failure>) -> Result<()> {
    let (org, now) = (tx.org, tx.now);
    let stands =
        tx.db.number("SELECT device FROM grants WHERE org = $1 AND device = $2", params![org, grant.device])?.is_some();
    let (true, Some(Connection { provider, .. })) = (stands, Connection::load(tx.db, org)?) else { return Ok(()) };
    let Some(member) = members::load(tx.db, org, grant.member)? else { return end(tx, &grant) };
    let lapses = |why: &str| Code::Unauthorized.because(why);
    let pause = match said {
        Ok(person) if person.subject != grant.subject => {
            return Err(lapses("the identity provider named someone else"));
        }
        Ok(person) => {
            follow(tx, &provider, &person, &member)?;
            grant.failing_since = None;
            provider.check_every
        }
        Err(refusal @ Failure::Refused(_)) => return Err(lapses(&refusal.to_string())),
        Err(cause) if now - *grant.failing_since.get_or_insert(now) >= GRACE => {
            return Err(lapses(&format!("the identity provider could not be asked for {GRACE}: {cause}")));
        }
        Err(cause) => {
            tracing::warn!(organization = %org, %cause, "the identity provider could not confirm a sign-in");
            provider.check_every.min(RETRY)
        }
    };
    let sql = "UPDATE grants SET due = $3, leased = 0, doc = $4 WHERE org = $1 AND device = $2";
    tx.db.execute(sql, params![org, grant.device, now + pause, &json(&grant)?])
}

fn lapse(tx: &mut Tx<'_>, grant: &Grant, why: &str) -> Result<()> {
    tx.record("sso.lapsed", grant.member, &json!({ "device": grant.device, "reason": why }))?;
    end(tx, grant)
}
