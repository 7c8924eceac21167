//! Lists and the feed.

use std::collections::HashMap;

use serde_json::json;

use crate::harness::{Caller, World, column};

/// Follows the feed to its end, and returns each request's last status.
async fn follow(reader: &Caller, cursor: &mut String) -> HashMap<String, String> {
    let mut seen = HashMap::new();
    loop {
        let page = reader.get(&format!("/v1/changes?after={cursor}")).await.expect(200);
        seen.extend(column(&page["requests"], "id").into_iter().zip(column(&page["requests"], "status")));
        if std::mem::replace(cursor, page.text("cursor").into()) == *cursor {
            return seen;
        }
    }
}

#[tokio::test]
async fn a_waiting_follower_hears_of_a_request_and_of_its_end() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let next = async |cursor: &str| world.admin.get(&format!("/v1/changes?wait=30&after={cursor}")).await;
    let cursor = world.admin.cursor().await;
    let (page, request) = tokio::join!(next(&cursor), agent.submit_any());
    assert_eq!(page["requests"], json!([request.json]));
    let (page, rejected) = tokio::join!(next(page.text("cursor")), world.admin.reject(&request, "No"));
    assert_eq!(page["requests"], json!([rejected.json]));
    assert!(rejected["version"].as_u64() > request["version"].as_u64());
}

#[tokio::test]
async fn nothing_is_skipped_while_two_nodes_commit() {
    let world = World::new().await;
    let (agent, second) = (world.held_agent().await, world.database.node());
    let mut cursor = world.admin.cursor().await;
    let mut writers = tokio::task::JoinSet::new();
    for node in [&world.server, &second].repeat(10) {
        let (agent, admin) = (agent.via(node), world.admin.via(node));
        writers.spawn(async move {
            for _ in 0..30 {
                admin.reject(&agent.submit_any().await.json, "No").await.expect(200);
            }
        });
    }
    let mut seen = HashMap::new();
    while !writers.is_empty() {
        seen.extend(follow(&world.admin, &mut cursor).await);
        while let Some(finished) = writers.try_join_next() {
            finished.unwrap();
        }
    }
    seen.extend(follow(&world.admin, &mut cursor).await);
    assert_eq!(seen.values().filter(|status| *status == "rejected").count(), 600);
    assert_eq!(follow(&world.admin, &mut String::new()).await, seen, "catching up gives what staying live gave");
}

#[tokio::test]
async fn pages_are_bounded_in_bytes_and_lose_nothing() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let mut sent = Vec::new();
    for n in 0..5 {
        let request = agent.submit(format!(r#"{{"tool": "x", "arguments": [{n}, "{}"]}}"#, "x".repeat(2 << 20))).await;
        sent.insert(0, request.text("id").to_owned());
    }
    let (mut listed, mut page) = (Vec::new(), Some(String::new()));
    while let Some(from) = page {
        let answer = world.admin.get(&format!("/v1/requests?page={from}")).await.expect(200);
        assert!(answer.raw.len() < 5 << 20);
        listed.extend(column(&answer["requests"], "id"));
        page = answer["next_page"].as_str().map(String::from);
    }
    assert_eq!(listed, sent);
    assert_eq!(follow(&world.admin, &mut String::new()).await.len(), 5);
}

#[tokio::test]
async fn lists_filter_by_status_agent_and_words() {
    let world = World::new().await;
    let (billing, ops) = (world.agent("Billing", json!({})).await, world.agent("ops", json!({})).await);
    let refund = billing.submit(json!({ "title": "Refund Zoë", "arguments": { "order": "100%_sure" } })).await;
    billing.submit(json!({ "title": "Refund all" })).await;
    ops.submit(json!({ "title": "Restart" })).await;
    world.admin.approve(&refund).await.expect(200);
    for (query, titles) in [
        ("status=&agent=&q=&limit=&page=", "Restart, Refund all, Refund Zoë"),
        ("status=pending", "Restart, Refund all"),
        ("agent=billing", "Refund all, Refund Zoë"),
        ("agent=billing&status=pending", "Refund all"),
        ("agent=nobody%00", ""),
        ("q=ZOË+refund", "Refund Zoë"),
        ("q=0%25_s", "Refund Zoë"),
        ("q=%25%25", ""),
        ("limit=2", "Restart, Refund all"),
    ] {
        let answer = world.admin.get(&format!("/v1/requests?{query}")).await.expect(200);
        assert_eq!(column(&answer["requests"], "title").join(", "), titles, "{query}");
        assert_eq!(answer["next_page"].is_string(), query == "limit=2", "{query}");
    }
}

#[tokio::test]
async fn a_cursor_from_another_history_is_refused() {
    let world = World::new().await;
    let foreign = world.stranger().cursor().await;
    for cursor in [foreign, format!("99-{}", "0".repeat(64))] {
        world.admin.get(&format!("/v1/changes?after={cursor}")).await.refused(409, "history_changed", "sync again");
    }
    world.admin.get("/v1/changes?after=yesterday").await.refused(422, "invalid", "not a cursor");
}

#[tokio::test]
async fn a_search_for_an_id_finds_that_request() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let (wanted, _) = (agent.submit_any().await, agent.submit_any().await);
    let search = format!("/v1/requests?q=+{}", wanted.text("id").to_uppercase());
    assert_eq!(column(&world.admin.get(&search).await["requests"], "id"), [wanted.text("id")]);
    assert_eq!(world.admin.get(&format!("{search}&status=approved")).await["requests"], json!([]));
    assert_eq!(world.stranger().get(&search).await["requests"], json!([]));
}
