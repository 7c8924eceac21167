//! An organization on a real server, and the desks of its members.

mod desk;
mod link;

use std::time::{Duration, Instant};

pub use desk::{Desk, headings};
use sayso_client::Client;
use sayso_core::{
    ids::OrganizationId,
    request::{Action, NewDecision, Request},
};
use sayso_inbox::api::Target;
use sayso_server::{Config, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

pub async fn until<T>(what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    let began = Instant::now();
    while began.elapsed() < Duration::from_secs(40) {
        if let Some(found) = probe().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("timed out waiting for {what}");
}

/// Ana is its admin, and `billing` its agent. Desks reach it by the link, and everyone else directly.
pub struct Team {
    pub id: OrganizationId,
    pub link: link::Link,
    pub folder: TempDir,
    pub agent_key: String,
    admin_token: String,
    server: Option<Server>,
}

impl Team {
    pub async fn new() -> Self {
        Self::with_policy(json!({})).await
    }

    pub async fn with_policy(policy: Value) -> Self {
        let (link, folder, (agent_key, admin_token)) =
            (link::Link::new().await, tempfile::tempdir().unwrap(), Default::default());
        let mut team = Self { id: OrganizationId(0), link, folder, agent_key, admin_token, server: None };
        team.serve("server.db");
        let founded = team.server().create_organization("Acme", "ana@example.com").unwrap();
        (team.id, team.admin_token) = (founded.id, founded.token);
        team.agent_key = team.add_agent(json!({ "name": "billing", "policy": policy })).await;
        team
    }

    pub fn serve(&mut self, file: &str) {
        let config = Config::new(format!("sqlite://{}", self.folder.path().join(file).display()));
        let config = Config { public_url: Some(self.link.url.clone()), ..config.listen(([127, 0, 0, 1], 0).into()) };
        self.server = Some(Server::start(config).unwrap());
        self.plug_in();
    }

    pub fn server(&self) -> &Server {
        self.server.as_ref().unwrap()
    }

    pub fn plug_in(&self) {
        self.link.lead_to(Some(self.server().address()));
    }

    pub fn unplug(&self) {
        self.link.lead_to(None);
    }

    pub fn client(&self, token: &str) -> Client {
        Client::new(&self.server().url(), token).unwrap()
    }

    pub fn admin(&self) -> Client {
        self.client(&self.admin_token)
    }

    pub async fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let reply = self.admin().call(method, path, Some(body.to_string()).filter(|_| !body.is_null()), None).await;
        serde_json::from_str(&reply.unwrap().body).unwrap_or_default()
    }

    pub async fn add_agent(&self, agent: Value) -> String {
        self.call("POST", "/v1/agents", agent).await["token"].as_str().unwrap().into()
    }

    /// Adds `{name}@example.com`, and returns their invite.
    pub async fn add(&self, name: &str, role: &str) -> String {
        let member = json!({ "email": format!("{name}@example.com"), "role": role });
        self.call("POST", "/v1/members", member).await["invite"].as_str().unwrap().into()
    }

    pub async fn invite(&self, name: &str) -> String {
        self.admin().invite(&format!("{name}@example.com")).await.unwrap().invite
    }

    /// The desk of Ben, a reviewer.
    pub async fn desk(&self) -> Desk {
        Desk::joined(&self.add("ben", "reviewer").await).await
    }

    pub async fn submit_as(&self, key: &str, body: impl ToString) -> Target {
        let request = self.client(key).submit(&serde_json::from_str(&body.to_string()).unwrap()).await.unwrap();
        Target { organization: self.id, request: request.state.id }
    }

    pub async fn submit(&self, body: impl ToString) -> Target {
        self.submit_as(&self.agent_key, body).await
    }

    /// A request that waits for a day, and has only a title.
    pub async fn ask(&self, title: &str) -> Target {
        self.submit(json!({ "title": title })).await
    }

    pub async fn read(&self, target: Target) -> Request {
        self.admin().request(target.request, 0).await.unwrap()
    }

    /// Decides as Ana.
    pub async fn decide(&self, target: Target, action: Action, reason: &str) {
        let digest = self.read(target).await.state.digest;
        let decision = NewDecision { digest, action, reason: Some(reason.into()), answer: None, read_ms: None };
        self.admin().decide(target.request, &decision).await.unwrap();
    }

    pub async fn past(&self, body: impl ToString) -> Target {
        let target = self.submit(body).await;
        self.decide(target, Action::Approve, "").await;
        target
    }
}
