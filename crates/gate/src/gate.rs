//! The one gate loop: submit, wait, claim, report. Every gate is a translation around it.

use std::{
    future::pending,
    pin::pin,
    sync::Arc,
    time::{Duration, SystemTime},
};

use sayso_client::{Backoff, Client, Profile, random_text};
use sayso_core::{
    ids::RequestId,
    limits::{NOTE_CHARS, WAIT_SECONDS},
    members::AGENT_KEY_PREFIX,
    request::{Claimed, NewOutcome, Request, RunPermission, RunResult, Status, Submission},
    time::{self, Time},
};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep, timeout},
};

use crate::{Error, Result};

/// How long the request of a gate that was killed stays in the queue. It outlasts several pauses between retries.
pub const LEASE: time::Duration = time::Duration::seconds(20);
/// How long a gate keeps trying a submission, an outcome or a withdrawal, each of which keeps someone waiting.
const BRIEF_PATIENCE: Duration = Duration::from_secs(2);
/// How long it keeps trying once a request is waiting for a person: enough for a restart or an upgrade.
const WAITING_PATIENCE: Duration = Duration::from_secs(300);
/// Submissions and outcomes on their way at once. Each takes a connection, and more would be no quicker.
const AT_ONCE: usize = 64;

/// An agent's way to its server. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Gate {
    client: Client,
    turns: Arc<Semaphore>,
}

/// What it takes to claim a request and report on it, in this process or another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub id: RequestId,
    claimant: String,
}

/// A request that the server has stored.
#[derive(Debug)]
pub struct Submitted {
    pub ticket: Ticket,
    pub request: Request,
}

/// How a request ended. The call may run only if `ruling.run`, and then only with `ruling.arguments`.
#[derive(Debug)]
pub struct Passage {
    pub ticket: Ticket,
    pub ruling: Claimed,
}

impl Gate {
    pub fn new(profile: &Profile) -> Result<Self> {
        if !profile.token.trim().starts_with(AGENT_KEY_PREFIX) {
            return Err(Error::NotAnAgent);
        }
        Ok(Self { client: profile.client()?.with_retries(0), turns: Semaphore::new(AT_ONCE).into() })
    }

    /// The gate of a saved profile, or else of the environment, or else of the default profile.
    pub fn find(profile: Option<&str>) -> Result<Self> {
        Self::new(&Profile::for_agent(profile)?)
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The whole loop. `waiting` is called if a person is needed, and `cancelled` ends the wait and takes the request back.
    pub async fn pass(
        &self,
        submission: Submission,
        waiting: impl FnOnce(&Request),
        cancelled: impl Future<Output = ()>,
    ) -> Result<Passage> {
        let mut cancelled = pin!(cancelled);
        let submitted = tokio::select! {
            biased;
            () = &mut cancelled => return Err(Error::Cancelled),
            submitted = self.submit(submission) => submitted?,
        };
        if submitted.is_pending() {
            waiting(&submitted.request);
        }
        let ruling = self.ruling(&submitted, cancelled).await?;
        Ok(Passage { ticket: submitted.ticket, ruling })
    }

    /// Stores a request, once however many replies are lost.
    pub async fn submit(&self, mut submission: Submission) -> Result<Submitted> {
        submission.check()?;
        submission.key.get_or_insert_with(random_text);
        submission.lease.get_or_insert(LEASE);
        let mut request = self.in_turn(|| self.client.submit(&submission)).await?;
        // The policy judged what was sent, so that is what an allowed call runs.
        request.sent = submission.into();
        Ok(Submitted { ticket: Ticket { id: request.state.id, claimant: random_text() }, request })
    }

    /// Waits for a request to end. Without a ruling it is withdrawn, so that nobody decides on a call that is gone.
    pub async fn ruling(&self, submitted: &Submitted, cancelled: impl Future<Output = ()>) -> Result<Claimed> {
        let Submitted { ticket, request } = submitted;
        let state = &request.state;
        let fresh = state.permission.is_none() && state.outcome.is_none();
        if state.status == Status::Denied || state.status == Status::Allowed && fresh {
            let run = state.status == Status::Allowed;
            return Ok(Claimed {
                run,
                status: state.status,
                arguments: request.sent.arguments.clone().filter(|_| run),
                reason: request.reason().map(String::from),
                answer: None,
                message: request.message(),
            });
        }
        let ruling = tokio::select! {
            biased;
            () = cancelled => Err(Error::Cancelled),
            () = until(request.sent.gives_up_at) => Err(Error::GaveUp),
            ruling = self.claim(ticket, &request.sent) => ruling,
        };
        if ruling.is_err() {
            self.abandon(ticket).await;
        }
        ruling
    }

    async fn claim(&self, ticket: &Ticket, sent: &Submission) -> Result<Claimed> {
        loop {
            let asked = Instant::now();
            let claim = || self.client.claim(ticket.id, &ticket.claimant, WAIT_SECONDS / 2);
            let claimed = persist(WAITING_PATIENCE, claim).await?;
            let permits = matches!(claimed.status, Status::Approved | Status::Proceeded | Status::Allowed);
            if claimed.run && (!permits || claimed.arguments.is_some() != sent.arguments.is_some()) {
                return Err(Error::Contradiction);
            }
            if claimed.status != Status::Pending {
                return Ok(claimed);
            }
            // A server that is shutting down ends every wait at once.
            sleep(Duration::from_millis(200).saturating_sub(asked.elapsed())).await;
        }
    }

    /// Takes a request back as well as it can. If the server is not there to hear it, the lease does the same later.
    pub async fn abandon(&self, ticket: &Ticket) {
        let abandon = async {
            let request = match self.client.withdraw(ticket.id).await {
                Ok(request) => request,
                Err(_) => self.client.request(ticket.id, 0).await?,
            };
            // The claim got there first, and its reply will never be read.
            if request.state.permission == Some(RunPermission::Claimed) {
                self.report(ticket, RunResult::Failed, "It never ran: the gate had stopped waiting.").await?;
            }
            Ok::<_, Error>(())
        };
        let _ = timeout(BRIEF_PATIENCE, abandon).await;
    }

    /// Says how the call went. Long text is cut to the server's limit.
    pub async fn report(&self, ticket: &Ticket, result: RunResult, text: &str) -> Result<()> {
        let text = Some(clip(text, NOTE_CHARS)).filter(|text| !text.is_empty());
        let outcome = NewOutcome { claimant: Some(ticket.claimant.clone()), result, text };
        self.in_turn(|| self.client.outcome(ticket.id, &outcome)).await.map(drop)
    }

    async fn in_turn<T, F: Future<Output = sayso_client::Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        persist(BRIEF_PATIENCE, || async {
            let _turn = self.turns.acquire().await;
            // Boxed, so that a call that only waits for its turn is small.
            Box::pin(call()).await
        })
        .await
    }
}

impl Submitted {
    pub fn is_pending(&self) -> bool {
        self.request.state.status == Status::Pending
    }
}

/// Repeats a call that is safe to repeat, until it has been failing for `patience`.
async fn persist<T, F>(patience: Duration, call: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = sayso_client::Result<T>>,
{
    let (mut backoff, started) = (Backoff::default(), Instant::now());
    loop {
        match call().await {
            Err(error) if error.is_transient() && started.elapsed() < patience => {
                sleep(backoff.next_pause().min(patience.saturating_sub(started.elapsed()))).await;
            }
            result => return Ok(result?),
        }
    }
}

/// At most `most` characters of `text`, marked if that is not all of it.
pub(crate) fn clip(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.into(),
    }
}

pub(crate) fn now() -> Time {
    SystemTime::now().into()
}

async fn until(time: Option<Time>) {
    let Some(time) = time else { return pending().await };
    // Timers stand still while the computer sleeps, and the clock does not.
    while now() < time {
        sleep((time - now()).to_std().min(Duration::from_secs(5))).await;
    }
}
