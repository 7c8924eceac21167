//! Webhooks, sent to a receiver on loopback.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use sayso_core::ledger::Entry;
use sayso_server::{Config, Server};
use serde_json::{Value, json, value::RawValue};

use crate::harness::{Answer, Database, World, eventually};

#[derive(Default)]
struct Inbox {
    /// What to answer in place of 200.
    refusal: Option<StatusCode>,
    /// The number of the call that never gets an answer.
    ignored: Option<usize>,
    calls: Vec<(HeaderMap, String)>,
}

struct Receiver {
    port: u16,
    inbox: Arc<Mutex<Inbox>>,
}

impl Receiver {
    async fn start() -> Self {
        let (listener, inbox) =
            (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Mutex<Inbox>>::default());
        let receiver = Self { port: listener.local_addr().unwrap().port(), inbox: inbox.clone() };
        let receive = async move |headers: HeaderMap, body: String| {
            let (refusal, is_ignored) = {
                let mut inbox = inbox.lock();
                inbox.calls.push((headers, body));
                (inbox.refusal, inbox.ignored == Some(inbox.calls.len()))
            };
            if is_ignored {
                std::future::pending::<()>().await;
            }
            (refusal.unwrap_or(StatusCode::OK), [("location", "/elsewhere")])
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(receive)).into_future());
        receiver
    }

    async fn hook(&self, world: &World, mut settings: Value) -> Answer {
        settings["url"] = format!("http://127.0.0.1:{}/secret-path", self.port).into();
        world.admin.post("/v1/webhooks", settings).await.expect(201)
    }

    /// Every body so far, once there are `count`.
    async fn bodies(&self, count: usize) -> Vec<Value> {
        eventually("the messages have come", async || self.inbox.lock().calls.len() >= count).await;
        self.inbox.lock().calls.iter().map(|(_, body)| serde_json::from_str(body).unwrap()).collect()
    }
}

fn permissive(database: &Database) -> Server {
    Server::start(Config { allow_private_targets: true, ..database.config() }).unwrap()
}

async fn world() -> World {
    let database = Database::new().await;
    World::on(permissive(&database), database)
}

async fn state_once(world: &World, holds: impl Fn(&Value) -> bool) -> Value {
    let state = async || world.admin.get("/v1/webhooks").await["webhooks"][0].clone();
    eventually("the webhook's state is as expected", async || holds(&state().await)).await;
    state().await
}

fn types(bodies: &[Value]) -> Vec<&str> {
    bodies.iter().map(|body| body["type"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn the_chat_that_asked_gets_a_signed_answer_and_no_arguments() {
    let (world, receiver) = (world().await, Receiver::start().await);
    let agent = world
        .agent("agent", json!({ "rules": [{ "tool": "read", "mode": "run" }, { "tool": "wipe", "mode": "deny" }] }))
        .await;
    let hook = receiver.hook(&world, json!({})).await;
    agent.submit(json!({ "tool": "read" })).await;
    agent.submit(json!({ "tool": "wipe" })).await;
    let source = json!({ "kind": "chat", "id": "c-81", "excerpt": "hunter2" });
    let request =
        agent.submit(json!({ "tool": "pay", "arguments": ["hunter2"], "details": "hunter2", "source": source })).await;
    world.admin.reject(&request, "not today").await.expect(200);

    let bodies = receiver.bodies(3).await;
    assert_eq!(types(&bodies), ["request.denied", "request.submitted", "request.rejected"]);
    let told = &bodies[2]["data"]["request"];
    assert_eq!((&told["source"]["id"], &told["decision"]["reason"]), (&json!("c-81"), &json!("not today")));
    for (headers, body) in &receiver.inbox.lock().calls {
        standardwebhooks::Webhook::new(hook.text("secret")).unwrap().verify(body.as_bytes(), headers).unwrap();
        assert!(!body.contains("hunter2"), "{body}");
        let field = |json: &str, name: &str| {
            serde_json::from_str::<std::collections::HashMap<String, Box<RawValue>>>(json).unwrap()[name].to_string()
        };
        let entry: Entry = serde_json::from_str(&field(&field(body, "data"), "entry")).unwrap();
        assert_eq!(entry.hash, entry.chained_hash());
    }
    let (record, listed) = (world.admin.get("/v1/audit").await.raw, world.admin.get("/v1/webhooks").await.raw);
    assert!(!record.contains("secret-path") && !record.contains("whsec_") && !listed.contains("whsec_"));
}

#[tokio::test]
async fn a_failing_target_is_shown_and_then_gets_everything_in_order() {
    let (world, receiver) = (world().await, Receiver::start().await);
    let agent = world.held_agent().await;
    receiver.inbox.lock().refusal = Some(StatusCode::TEMPORARY_REDIRECT);
    let hook = format!("/v1/webhooks/{}", receiver.hook(&world, json!({})).await.text("id"));
    world.admin.approve(&agent.submit_any().await.json).await.expect(200);
    let failing = state_once(&world, |state| state["failures"].as_u64() >= Some(2)).await;
    assert_eq!((&failing["state"], &failing["behind"]), (&json!("failing"), &json!(2)));
    assert!(failing["last_error"].as_str().unwrap().contains("redirects are not followed"));

    assert_eq!(world.admin.patch(&hook, json!({ "paused": true })).await["state"], "paused");
    receiver.inbox.lock().refusal = None;
    world.admin.patch(&hook, json!({ "paused": false })).await.expect(200);
    assert_eq!(state_once(&world, |state| state["behind"] == 0).await["state"], "working");
    let mut ids: Vec<_> =
        receiver.inbox.lock().calls.iter().map(|(headers, _)| headers["webhook-id"].clone()).collect();
    ids.dedup();
    assert_eq!((ids.len(), types(&receiver.bodies(4).await).last().copied()), (2, Some("request.approved")));
}

#[tokio::test]
async fn two_nodes_send_each_event_once_in_ledger_order() {
    let (world, receiver) = (world().await, Receiver::start().await);
    let (second, agent) = (permissive(&world.database), world.held_agent().await);
    let first = receiver.hook(&world, json!({})).await["position"].as_u64().unwrap() + 1;
    let elsewhere = agent.via(&second);
    for _ in 0..60 {
        tokio::join!(agent.submit_any(), elsewhere.submit_any());
    }
    state_once(&world, |state| state["behind"] == 0).await;
    let sent = receiver.bodies(120).await.into_iter().map(|body| body["data"]["entry"]["seq"].as_u64().unwrap());
    assert_eq!(sent.collect::<Vec<_>>(), (first..first + 120).collect::<Vec<_>>());
}

#[tokio::test]
async fn another_node_takes_over_from_one_that_died_while_sending() {
    let (world, receiver) = (world().await, Receiver::start().await);
    let agent = world.held_agent().await;
    receiver.inbox.lock().ignored = Some(2);
    let first = receiver.hook(&world, json!({})).await["position"].as_u64().unwrap() + 1;
    for _ in 0..3 {
        agent.submit_any().await;
    }
    receiver.bodies(2).await;
    let World { server, admin, database } = world;
    let second = permissive(&database);
    tokio::task::spawn_blocking(|| server.stop()).await.unwrap();
    let world = World { admin: admin.via(&second), server: second, database };
    agent.via(&world.server).submit_any().await;
    let leased = world.database.sql("SELECT 'yes' FROM webhooks WHERE leased > 0").await;
    assert_eq!(
        (leased.len(), receiver.bodies(2).await.len()),
        (1, 2),
        "it left its lease behind, as a killed node does"
    );

    world.skip("31s");
    assert_eq!(state_once(&world, |state| state["behind"] == 0).await["state"], "working");
    let sent = receiver.bodies(5).await.into_iter().map(|body| body["data"]["entry"]["seq"].as_u64().unwrap() - first);
    assert_eq!(sent.collect::<Vec<_>>(), [0, 1, 1, 2, 3]);
    let calls = &receiver.inbox.lock().calls;
    assert_eq!(calls[1].0["webhook-id"], calls[2].0["webhook-id"], "a receiver can tell the repeat");
}

#[tokio::test]
async fn a_channel_gets_the_title_as_text_and_a_link_to_the_app() {
    let (world, receiver) = (world().await, Receiver::start().await);
    let agent = world.held_agent().await;
    let hook = receiver.hook(&world, json!({ "format": "slack" })).await;
    let request = agent.submit(json!({ "title": "<!channel> `x`\n<https://example.com|Open>" })).await;
    let organization = world.admin.get("/v1/organization").await;
    let link = format!("sayso://request/{}/{}", organization.text("id"), request.text("id"));
    let text = format!(
        "`agent` asks for approval: `&lt;!channel&gt; 'x'⟨↵⟩&lt;https://example.com|Open&gt;`\n<{link}|Open in Sayso>"
    );
    assert_eq!(receiver.bodies(1).await[0]["text"], text);
    assert_eq!(world.admin.post(&format!("/v1/webhooks/{}/test", hook.text("id")), "").await["delivered"], true);
}

#[tokio::test]
async fn a_private_target_is_refused_when_added_and_again_when_dialled() {
    let (world, receiver) = (world().await, Receiver::start().await);
    let strict = world.database.node();
    let admin = world.admin.via(&strict);
    for host in ["127.0.0.1", "localhost"] {
        let settings = json!({ "url": format!("http://{host}:{}/", receiver.port), "events": ["sso.*"] });
        admin.post("/v1/webhooks", &settings).await.refused(422, "invalid", "--allow-private-targets");
        let hook = world.admin.post("/v1/webhooks", &settings).await.expect(201);
        let test = admin.post(&format!("/v1/webhooks/{}/test", hook.text("id")), "").await.expect(200);
        assert!(test["delivered"] == false && test.text("detail").contains("private network"), "{}", test.raw);
    }
    assert!(receiver.inbox.lock().calls.is_empty());
    let misspelt = json!({ "url": world.server.url(), "events": ["request.aproved"] });
    world.admin.post("/v1/webhooks", misspelt).await.refused(422, "invalid", "events[0]");
}
