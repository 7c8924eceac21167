//! What callers share inside a node must not show: one copy of a large request, compiled policies, and the writers.

use reqwest::Method;
use serde_json::json;

use crate::harness::{World, column, eventually, path};

#[tokio::test]
async fn a_large_request_that_is_on_its_way_to_a_reviewer_is_still_concealed_from_an_auditor() {
    let world = World::new().await;
    let (agent, auditor) = (world.held_agent().await, world.member("auditor", "auditor").await);
    let (secret, cursor) = ("secret ".repeat(1_000_000), world.admin.cursor().await);
    let large = agent.submit(json!({ "tool": "send", "arguments": { "text": secret } })).await;
    let small = agent.submit_any().await;
    let unread = world.admin.request(Method::GET, &path(&large, "")).send().await.unwrap();
    world.admin.reject(&large, "Too long").await.expect(200);

    let concealed = auditor.get("/v1/requests").await.expect(200);
    assert_eq!(column(&concealed["requests"], "id"), [small.text("id"), large.text("id")]);
    assert!(!concealed.raw.contains("secret"));
    let changes = world.admin.get(&format!("/v1/changes?after={cursor}")).await.expect(200);
    assert_eq!(changes["requests"][0]["status"], "rejected");
    assert_eq!(changes["requests"][0]["arguments"]["text"], secret);
    assert_eq!(unread.text().await.unwrap(), large.raw);
}

#[tokio::test]
async fn agents_with_the_same_policy_part_ways_when_one_changes() {
    let world = World::new().await;
    let (one, other) = (world.held_agent().await, world.agent("other", json!({ "unlisted": "hold" })).await);
    assert_eq!([one.submit_any().await.text("status"), other.submit_any().await.text("status")], ["pending"; 2]);
    let saved = world.admin.get("/v1/agents/other/policy").await.expect(200);
    let put = world.admin.request(Method::PUT, "/v1/agents/other/policy").header("if-match", &saved.headers["etag"]);
    assert_eq!(put.body(r#"{"unlisted": "deny"}"#).send().await.unwrap().status(), 200);
    assert_eq!([one.submit_any().await.text("status"), other.submit_any().await.text("status")], ["pending", "denied"]);
}

#[tokio::test]
async fn an_organization_that_is_locked_elsewhere_holds_up_no_other() {
    let world = World::new().await;
    if !world.database.is_postgres() {
        return;
    }
    let (stuck, id) = (world.held_agent().await, world.server.organizations().unwrap()[0].id);
    let free = world.stranger().agent("free", json!({ "unlisted": "hold" })).await;
    let (other_node, connection) = tokio_postgres::connect(&world.database.url, tokio_postgres::NoTls).await.unwrap();
    let connection = tokio::spawn(connection);
    other_node.execute("SELECT pg_advisory_lock($1)", &[&id.0]).await.unwrap();

    let meanwhile = async {
        let waiting = format!("SELECT 'yes' FROM pg_locks WHERE objid = {} AND NOT granted", id.0);
        eventually("a write waits for the lock", async || !world.database.sql(&waiting).await.is_empty()).await;
        assert_eq!(free.submit_any().await["status"], "pending");
        connection.abort();
    };
    let (submitted, ()) = tokio::join!(futures_util::future::join_all((0..20).map(|_| stuck.submit_any())), meanwhile);
    assert!(submitted.iter().all(|request| request["status"] == "pending"));
}
