//! Webhooks in the database.

use sayso_core::{
    ids::WebhookId,
    problem::Problem,
    time::Time,
    webhooks::{Webhook, WebhookFormat, WebhookState},
};
use serde::{Deserialize, Serialize};

use crate::{
    node::{Scope, Tx},
    store::{Result, json, params, pos, seq_of},
};

/// What an admin set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub url: String,
    pub format: WebhookFormat,
    pub events: Vec<String>,
    pub secret: String,
    pub created_at: Time,
    /// Counts changes, so that a node that is sending notices one.
    pub revision: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    pub last_error: Option<String>,
    pub last_delivered_at: Option<Time>,
    /// A random number that stands for the node that is sending.
    pub holder: i64,
}

#[derive(Clone)]
pub struct Hook {
    pub id: WebhookId,
    pub target: Target,
    pub position: u64,
    /// Nothing is sent before this. There is none while it is paused.
    pub due: Option<Time>,
    /// No other node sends before this.
    pub leased: Time,
    pub failures: u32,
    pub progress: Progress,
}

impl Hook {
    pub fn new(id: WebhookId, target: Target, now: Time) -> Self {
        Self { id, target, position: 0, due: Some(now), leased: Time(0), failures: 0, progress: Progress::default() }
    }

    pub fn shown(&self, scope: &Scope<'_>) -> Webhook {
        let Target { url, format, events, created_at, .. } = self.target.clone();
        let state = match self.due {
            None => WebhookState::Paused,
            Some(_) if self.failures > 0 => WebhookState::Failing,
            Some(_) => WebhookState::Working,
        };
        Webhook {
            id: self.id,
            url,
            format,
            events,
            created_at,
            state,
            position: self.position,
            behind: scope.head.cursor.seq.saturating_sub(self.position),
            failures: self.failures,
            last_error: self.progress.last_error.clone(),
            last_delivered_at: self.progress.last_delivered_at,
            next_attempt_at: self.due.filter(|_| state == WebhookState::Failing),
        }
    }
}

/// Oldest first.
pub fn all(scope: &mut Scope<'_>) -> Result<Vec<Hook>> {
    let sql = "SELECT id, target, sent, due, leased, failures, progress FROM webhooks WHERE org = $1";
    let mut all = scope.db.all(sql, params![scope.org], |row| {
        Ok(Hook {
            id: WebhookId(row.int(0)?),
            target: row.doc(1)?,
            position: seq_of(row.int(2)?),
            due: row.maybe_int(3)?.map(Time),
            leased: Time(row.int(4)?),
            failures: row.int(5)? as u32,
            progress: row.doc(6)?,
        })
    })?;
    all.sort_by_key(|hook| (hook.target.created_at, hook.id));
    Ok(all)
}

pub fn load(scope: &mut Scope<'_>, id: WebhookId) -> Result<Hook> {
    all(scope)?.into_iter().find(|hook| hook.id == id).ok_or_else(|| Problem::not_found("webhook"))
}

pub fn save(tx: &mut Tx<'_>, hook: &Hook) -> Result<()> {
    let (org, target, progress) = (tx.org, json(&hook.target)?, json(&hook.progress)?);
    tx.db.execute(
        "INSERT INTO webhooks VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (id) DO UPDATE SET target = $3, sent = $4, due = $5, leased = $6, failures = $7, progress = $8",
        params![
            hook.id,
            org,
            &target,
            pos(org, hook.position),
            hook.due,
            hook.leased,
            i64::from(hook.failures),
            &progress
        ],
    )
}
