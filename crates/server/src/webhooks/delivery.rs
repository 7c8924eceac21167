//! Sending, in ledger order and at least once. Every node looks for work, and a lease lets one at a time do it.

use std::{collections::HashSet, sync::Arc, time::SystemTime};

use reqwest::{Method, header::HeaderValue};
use sayso_core::{
    ids::{OrganizationId, WebhookId},
    problem::Code,
    time::{Duration, Time},
};
use tokio::{task::JoinSet, time::sleep};

use super::{
    message::{self, Message},
    rows::{self, Hook, Target},
};
use crate::{
    access::Pass,
    directory::new_id,
    ledger,
    node::{Effort, Node, Scope, Tx},
    store::{Db, Result, params},
};

/// Well over the time that one attempt can take.
const LEASE: Duration = Duration::seconds(30);
const LONGEST_PAUSE: Duration = Duration::minutes(15);
const POLL: Duration = Duration::seconds(1);
/// A busy ledger is looked at no more often than this.
const GATHERING: Duration = Duration(25);
const BATCH_ENTRIES: u64 = 1000;
const BATCH_MESSAGES: usize = 50;
const AT_ONCE: usize = 200;

pub async fn keep_delivering(node: Arc<Node>) {
    let (mut news, mut tasks, mut busy) = (node.hub.news.subscribe(), JoinSet::new(), HashSet::new());
    loop {
        news = news.resubscribe();
        let clock = node.clone();
        // The timers log a database that is down.
        let found = node.query(move |db| db.now().and_then(|now| ready(db, clock.skewed(now)))).await;
        let (any, ready) = found.unwrap_or_default();
        for (org, id) in ready {
            if busy.len() < AT_ONCE && busy.insert(id) {
                let node = node.clone();
                tasks.spawn(async move { (id, send_batch(&node, org, id).await) });
            }
        }
        tokio::select! {
            () = sleep(POLL.to_std()) => {}
            // Without webhooks, a busy server pays nothing for them.
            _ = news.recv(), if any => sleep(GATHERING.to_std()).await,
            Some(done) = tasks.join_next() => match done {
                Ok((id, sent)) => {
                    busy.remove(&id);
                    if let Some(problem) = sent.err().filter(|problem| problem.code != Code::NotFound) {
                        tracing::warn!(webhook = %id, cause = %problem, "a webhook is waiting for the database");
                        sleep(POLL.to_std()).await;
                    }
                }
                Err(_) => busy.clear(),
            },
        }
    }
}

/// Whether there is any webhook at all, and those that have entries to look at.
fn ready(db: &mut dyn Db, now: Time) -> Result<(bool, Vec<(OrganizationId, WebhookId)>)> {
    let any = db.number("SELECT MIN(id) FROM webhooks", &[])?.is_some();
    let sql = "SELECT org, id FROM webhooks WHERE due <= $1 AND leased <= $1
               AND (SELECT pos FROM ledger WHERE pos > sent ORDER BY pos LIMIT 1) >> 40 = org ORDER BY due";
    let read = |row: &dyn crate::store::Row| Ok((OrganizationId(row.int(0)?), WebhookId(row.int(1)?)));
    Ok((any, if any { db.all(sql, params![now], read)? } else { Vec::new() }))
}

/// The next messages, each with its entry's position, and how far the ledger was read.
fn next_batch(scope: &mut Scope<'_>, hook: &Hook) -> Result<(Vec<(u64, Message)>, u64)> {
    let (mut messages, mut through) = (Vec::new(), scope.head.cursor.seq.min(hook.position + BATCH_ENTRIES));
    for entry in ledger::entries(scope.db, scope.org, hook.position, through)? {
        messages.extend(message::of(scope, &hook.target, &entry)?.map(|message| (entry.seq, message)));
        if messages.len() == BATCH_MESSAGES {
            through = entry.seq;
            break;
        }
    }
    Ok((messages, through))
}

async fn send_batch(node: &Arc<Node>, org: OrganizationId, id: WebhookId) -> Result<()> {
    let pass = Pass::server(org);
    let read =
        node.read(&pass, move |scope| rows::load(scope, id).and_then(|hook| Ok((next_batch(scope, &hook)?, hook))));
    let ((messages, through), hook) = read.await?;
    let turn = Turn { id, holder: new_id(), revision: hook.target.revision };
    // Each step moves the position to just before the next message, or to the end when there is none.
    let mut steps = messages.iter().map(|(seq, _)| Next::Message(*seq)).chain([Next::End(through)]);

    let (first, read_at) = (steps.next(), hook.position);
    let mut goes_on = node.enqueue(&pass, Effort::Step(0), move |tx| turn.take(tx, read_at, first)).await?;
    for ((_, message), next) in messages.iter().zip(steps) {
        if !goes_on {
            break;
        }
        let sent = post(node, &hook.target, message).await;
        if let Err(cause) = &sent {
            tracing::warn!(webhook = %id, %cause, "a webhook could not be delivered");
        }
        goes_on = node.enqueue(&pass, Effort::Step(0), move |tx| turn.settle(tx, sent, next)).await?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Next {
    Message(u64),
    End(u64),
}

/// One node's turn at a webhook. Each step says whether the turn goes on.
#[derive(Clone, Copy)]
struct Turn {
    id: WebhookId,
    holder: i64,
    revision: u64,
}

impl Turn {
    fn take(self, tx: &mut Tx<'_>, read_at: u64, next: Option<Next>) -> Result<bool> {
        let mut hook = rows::load(tx, self.id)?;
        let is_free = hook.leased <= tx.now && hook.due.is_some_and(|due| due <= tx.now);
        if !is_free || hook.position != read_at || hook.target.revision != self.revision {
            return Ok(false);
        }
        hook.progress.holder = self.holder;
        if let Some(Next::End(_)) = next {
            // What was failing is no longer wanted.
            (hook.failures, hook.progress.last_error) = (0, None);
        }
        Self::advance(tx, hook, next)
    }

    fn settle(self, tx: &mut Tx<'_>, sent: Result<(), String>, next: Next) -> Result<bool> {
        let mut hook = rows::load(tx, self.id)?;
        if hook.progress.holder != self.holder {
            return Ok(false);
        }
        let unchanged = hook.target.revision == self.revision;
        match sent {
            Ok(()) => {
                (hook.failures, hook.progress.last_error, hook.progress.last_delivered_at) = (0, None, Some(tx.now));
                hook.position += 1;
                return Self::advance(tx, hook, Some(next).filter(|_| unchanged));
            }
            Err(cause) if unchanged => {
                hook.due = Some(tx.now + Duration::seconds(1 << hook.failures.min(20)).min(LONGEST_PAUSE));
                (hook.failures, hook.progress.last_error) = (hook.failures.saturating_add(1), Some(cause));
            }
            Err(_) => {}
        }
        Self::advance(tx, hook, None)
    }

    fn advance(tx: &mut Tx<'_>, mut hook: Hook, next: Option<Next>) -> Result<bool> {
        (hook.position, hook.leased) = match next {
            Some(Next::Message(seq)) => (seq - 1, tx.now + LEASE),
            Some(Next::End(through)) => (through, Time(0)),
            None => (hook.position, Time(0)),
        };
        rows::save(tx, &hook)?;
        Ok(matches!(next, Some(Next::Message(_))))
    }
}

/// One attempt. The target's answer is not read, so it cannot be used to look into a network.
pub async fn post(node: &Node, target: &Target, message: &Message) -> Result<(), String> {
    let request = signed(target, message).map_err(|cause| cause.to_string())?;
    match node.outbound.send(request).await?.status() {
        status if status.is_success() => Ok(()),
        status if status.is_redirection() => Err(format!("it answered {status}, and redirects are not followed")),
        status => Err(format!("it answered {status}")),
    }
}

fn signed(target: &Target, message: &Message) -> Result<reqwest::Request, Box<dyn std::error::Error>> {
    let seconds = Time::from(SystemTime::now()).0 / 1000;
    let signature =
        standardwebhooks::Webhook::new(&target.secret)?.sign(&message.id, seconds, message.body.as_bytes())?;
    let mut request = reqwest::Request::new(Method::POST, target.url.parse()?);
    let headers = request.headers_mut();
    headers.insert("content-type", HeaderValue::from_static("application/json"));
    headers.insert("webhook-id", message.id.parse()?);
    headers.insert("webhook-timestamp", seconds.into());
    headers.insert("webhook-signature", signature.parse()?);
    *request.body_mut() = Some(message.body.clone().into());
    Ok(request)
}
