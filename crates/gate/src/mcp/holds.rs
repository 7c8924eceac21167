//! Calls that wait for a person. A hold can outlive the message that made it, since clients give up early and call again.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use sayso_core::{digest::Digest, ids::RequestId, request::Claimed};
use serde_json::Value;
use tokio::{sync::oneshot, time::Instant};
use tokio_util::task::TaskTracker;

use crate::{Error, Gate, Result, Submitted, Ticket};

/// How long a call is kept for a client that has been told to come back.
pub(super) const PARKED_FOR: Duration = Duration::from_secs(30 * 60);

/// A pending request, with a claim waiting on it. Dropping it takes the request back, or gives up its permission.
pub(super) struct Hold {
    pub ticket: Ticket,
    ruling: oneshot::Receiver<Result<Claimed>>,
    used: Option<oneshot::Sender<()>>,
}

impl Hold {
    pub fn new(gate: &Gate, submitted: Submitted, tasks: &TaskTracker) -> Self {
        let ((mut ruled, ruling), (used, is_used)) = (oneshot::channel(), oneshot::channel());
        let (gate, ticket) = (gate.clone(), submitted.ticket.clone());
        tasks.spawn(async move {
            let ruling = gate.ruling(&submitted, ruled.closed()).await;
            let permits = ruling.as_ref().is_ok_and(|ruling| ruling.run);
            let _ = ruled.send(ruling);
            if permits && is_used.await.is_err() {
                gate.abandon(&submitted.ticket).await;
            }
        });
        Self { ticket, ruling, used: Some(used) }
    }

    pub fn is_decided(&self) -> bool {
        !self.ruling.is_empty()
    }

    /// It may be dropped and called again until it has ended. The caller then has the permission, if there is one.
    pub async fn ruling(&mut self) -> Result<Claimed> {
        let ruling = (&mut self.ruling).await.unwrap_or(Err(Error::Cancelled));
        self.used.take().map(|used| used.send(()));
        ruling
    }
}

/// A call that its client is expected to make again.
pub(super) enum Parked {
    Held(Hold),
    /// It was let through, and the server needs input from the client, which must send this state back.
    Unfinished {
        ticket: Ticket,
        state: Option<Value>,
    },
}

impl Parked {
    fn id(&self) -> RequestId {
        match self {
            Self::Held(Hold { ticket, .. }) | Self::Unfinished { ticket, .. } => ticket.id,
        }
    }
}

/// Parked calls by what makes a call the same. Each is handed to one caller, so two alike still run once each.
#[derive(Clone, Default)]
pub(super) struct Parking(Arc<Mutex<HashMap<Digest, Alike>>>);

/// Each with when it was parked.
type Alike = Vec<(Parked, Instant)>;

impl Parking {
    pub fn park(&self, call: Digest, parked: Parked) {
        let (this, id, since) = (self.clone(), parked.id(), Instant::now());
        self.0.lock().entry(call).or_default().push((parked, since));
        tokio::spawn(async move {
            tokio::time::sleep(PARKED_FOR).await;
            this.remove(call, |parked, at| parked.id() == id && at == since);
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn take(&self, call: Digest, wanted: impl Fn(&Parked) -> bool) -> Option<Parked> {
        self.remove(call, |parked, _| wanted(parked))
    }

    fn remove(&self, call: Digest, wanted: impl Fn(&Parked, Instant) -> bool) -> Option<Parked> {
        let mut calls = self.0.lock();
        let alike = calls.get_mut(&call)?;
        let (parked, _) = alike.remove(alike.iter().position(|(parked, since)| wanted(parked, *since))?);
        if alike.is_empty() {
            calls.remove(&call);
        }
        Some(parked)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
