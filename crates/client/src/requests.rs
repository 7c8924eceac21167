//! The calls of agents and reviewers. A `wait` is in seconds, 60 at most, and ends the moment there is news.

use reqwest::Method;
use sayso_core::{
    agents::Agent,
    ids::RequestId,
    members::{Away, Me},
    request::{Changes, Claim, Claimed, NewDecision, NewOutcome, Request, RequestFilter, RequestPage, Submission},
    time::Time,
};

use crate::{Client, Result};

/// With an agent's key.
impl Client {
    /// The agent that this key belongs to.
    pub async fn own_agent(&self) -> Result<Agent> {
        self.route(Method::GET, &[&"agent"])?.json().await
    }

    /// Submits an action or a question. Give it a `key`, and a lost reply is made good without a second request.
    pub async fn submit(&self, submission: &Submission) -> Result<Request> {
        self.route(Method::POST, &[&"requests"])?.body(submission)?.repeatable(submission.key.is_some()).json().await
    }

    /// Asks for the result. While the request is pending, so is the `status` of the reply.
    pub async fn claim(&self, id: RequestId, claimant: &str, wait: u64) -> Result<Claimed> {
        let claim = Claim { claimant: claimant.into() };
        self.route(Method::POST, &[&"requests", &id, &"claim"])?.wait(wait).body(&claim)?.repeatable(true).json().await
    }

    /// Reports whether the action succeeded.
    pub async fn outcome(&self, id: RequestId, outcome: &NewOutcome) -> Result<Request> {
        self.route(Method::POST, &[&"requests", &id, &"outcome"])?.body(outcome)?.repeatable(true).json().await
    }

    /// Takes a request back, and voids a permission that has not been claimed.
    pub async fn withdraw(&self, id: RequestId) -> Result<Request> {
        self.route(Method::POST, &[&"requests", &id, &"withdraw"])?.repeatable(true).json().await
    }
}

/// With a member's token.
impl Client {
    /// The request, as soon as it is not pending or the wait is over. An agent may read its own.
    pub async fn request(&self, id: RequestId, wait: u64) -> Result<Request> {
        self.route(Method::GET, &[&"requests", &id])?.wait(wait).json().await
    }

    /// One page of requests, newest first.
    pub async fn requests(&self, filter: &RequestFilter) -> Result<RequestPage> {
        self.route(Method::GET, &[&"requests"])?.query(filter).json().await
    }

    /// The requests that changed after a cursor, or since the ledger began.
    pub async fn changes(&self, after: Option<&str>, wait: u64) -> Result<Changes> {
        self.route(Method::GET, &[&"changes"])?.query(&[("after", after)]).wait(wait).json().await
    }

    /// Approves, rejects or answers.
    pub async fn decide(&self, id: RequestId, decision: &NewDecision) -> Result<Request> {
        self.route(Method::POST, &[&"requests", &id, &"decision"])?.body(decision)?.repeatable(true).json().await
    }

    /// The member that this token belongs to.
    pub async fn me(&self) -> Result<Me> {
        self.route(Method::GET, &[&"me"])?.json().await
    }

    /// Marks the member as away until a time, or as back.
    pub async fn set_away(&self, until: Option<Time>) -> Result<Me> {
        self.route(Method::PUT, &[&"me", &"away"])?.body(&Away { until })?.repeatable(true).json().await
    }

    /// Revokes this token.
    pub async fn sign_out(&self) -> Result<()> {
        self.route(Method::POST, &[&"sign-out"])?.reply().await.map(drop)
    }
}
