//! Submitting a request.

use std::sync::{Arc, atomic::Ordering};

use axum::{extract::State, http::StatusCode};
use sayso_core::{
    agents::Agent,
    arguments::parse_body,
    digest::Digest,
    ids::RequestId,
    limits::PENDING_PER_AGENT,
    policy::{Call, Facts, Verdict},
    problem::Code,
    request::{self, Beginning, Life, Precedent, Request, Status, Submission},
    time::Duration,
};

use super::{Shown, Stored, precedent, rows};
use crate::{
    access::{Permitted, to},
    directory::AgentEntry,
    http::{Reply, Shared, Text},
    node::{Effort, Tx},
    store::{Result, json, params},
};

/// A submission with all that can be worked out before it queues.
pub struct Body {
    pub call: Call,
    pub text: String,
    pub salt: String,
    pub digest: Digest,
    pub key: Option<Digest>,
    pub same_call: i64,
    pub shape: i64,
}

impl Body {
    pub fn new(sent: Submission, agent: &Agent) -> Result<Self> {
        let (text, salt) = (json(&sent)?, hex::encode(rand::random::<[u8; 16]>()));
        let call = Call::new(Arc::new(sent));
        let sent = call.sent();
        Ok(Self {
            digest: request::digest(&salt, &agent.name, &text),
            key: sent.key.as_deref().map(|key| Digest::of(&[key])),
            same_call: precedent::same_call(agent.id, sent),
            shape: precedent::shape(agent.id, &call),
            call,
            text,
            salt,
        })
    }
}

/// Submit an action or a question.
///
/// The answer is the request, whatever its verdict. A tool may run at once only when its status is `allowed`.
#[utoipa::path(post, path = "/v1/requests", tag = "agents' calls", request_body = Submission, responses(
    (status = 201, body = Request),
    (status = 200, body = Request, description = "The same key and content were submitted before"),
))]
pub async fn submit(State(node): Shared, agent: Permitted<to::ActAsAgent>, text: Text) -> Reply<(StatusCode, Shown)> {
    let entry = agent.caller.agent()?;
    let prepare = move |bytes: &[u8]| {
        let sent: Submission = parse_body(bytes)?;
        sent.check()?;
        Body::new(sent, &entry.agent)
    };
    let body = text.read(prepare).await?;
    let (status, stored) = node.enqueue(&agent, Effort::Step(body.text.len()), move |tx| store(tx, &body)).await?;
    Ok((status, Shown::new(stored, &agent.caller)))
}

fn store(tx: &mut Tx<'_>, body: &Body) -> Result<(StatusCode, Arc<Stored>)> {
    let entry = tx.caller.agent()?;
    let (agent, now) = (entry.agent.id, tx.now);
    if let Some(first) = body.key.map(|key| rows::by_key(tx.db, agent, &key)).transpose()?.flatten() {
        if !first.request.sent.is_repeated_by(body.call.sent()) {
            return Err(
                Code::KeyReused.because(format!("this key was used for {}, with other content", first.state().id))
            );
        }
        return Ok((StatusCode::OK, Arc::new(first)));
    }

    let history = precedent::history(tx, agent, body.same_call, body.shape)?;
    let waived_today = if tx.baseline()?.iter().chain([&entry.policy]).any(|it| it.policy().has_waivers()) {
        let sql = "SELECT category, COUNT(*) FROM waivers WHERE agent = $1 AND at > $2 GROUP BY category";
        tx.db.all(sql, params![agent, now - Duration::hours(24)], |row| {
            Ok((row.text(0)?.parse()?, row.int(1)? as u32))
        })?
    } else {
        Vec::new()
    };
    let facts = Facts {
        same_call_pending: history.same_call_pending,
        same_call_rejected_ago: history.same_call_rejected.map(|at| now - at),
        proceeding: history.proceeding,
        waived_today: &waived_today,
        ..Facts::default()
    };
    let verdict = tx.judge(&entry, &body.call, facts)?;

    let waived = if verdict.held || verdict.status == Status::Denied { Vec::new() } else { verdict.waived.clone() };
    let precedent = precedent::of(tx, agent, body, history)?.filter(|_| verdict.status == Status::Pending);
    let stored = begin(tx, &entry, body, verdict, precedent)?;
    for category in waived {
        tx.db
            .execute("DELETE FROM waivers WHERE agent = $1 AND at <= $2", params![agent, now - Duration::hours(24)])?;
        tx.db.execute("INSERT INTO waivers VALUES ($1, $2, $3)", params![agent, now, category.as_str()])?;
    }
    Ok((StatusCode::CREATED, stored))
}

/// Each request takes a ledger position, so one count is good for as many positions as there was room.
fn check_room(tx: &mut Tx<'_>, entry: &AgentEntry) -> Result<()> {
    let position = tx.head.cursor.seq;
    if position < entry.room_until.load(Ordering::Relaxed) {
        return Ok(());
    }
    let sql = "SELECT COUNT(*) FROM requests WHERE agent = $1 AND status = 'pending'";
    let room = PENDING_PER_AGENT.saturating_sub(tx.db.number(sql, params![entry.agent.id])?.unwrap_or(0) as usize);
    if room == 0 {
        let limit = format!("this agent has reached the limit of {PENDING_PER_AGENT} pending requests");
        return Err(Code::TooManyPending.because(limit));
    }
    entry.room_until.store(position + room as u64, Ordering::Relaxed);
    Ok(())
}

/// Stores a new request under its verdict.
pub fn begin(
    tx: &mut Tx<'_>,
    entry: &AgentEntry,
    body: &Body,
    verdict: Verdict,
    precedent: Option<Precedent>,
) -> Result<Arc<Stored>> {
    if verdict.status == Status::Pending {
        check_room(tx, entry)?;
    }
    let mut life = Life::begin(Beginning {
        id: RequestId { seq: tx.head.cursor.seq + 1, nonce: rand::random::<i64>() & RequestId::NONCE_MASK },
        digest: body.digest,
        sent: body.call.sent().clone(),
        agent: &entry.agent,
        policy: entry.policy.policy(),
        verdict,
        members: &tx.deciders()?,
        now: tx.now,
    });
    life.request.state.precedent = precedent;
    let (org, stored) = (tx.org, tx.enter(Stored { life, size: body.text.len() + Stored::OVERHEAD }, 0)?);
    rows::insert(tx.db, org, &stored, body)?;
    Ok(stored)
}
