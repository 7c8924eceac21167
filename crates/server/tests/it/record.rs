//! Exports, the report, and verification.

use sayso_core::audit::verify;
use serde_json::{Value, json};

use crate::harness::{Caller, World, path};

async fn lines(reader: &Caller, path: &str) -> Vec<Value> {
    reader.get(path).await.expect(200).raw.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn a_ledger_of_many_pages_exports_whole_in_both_formats() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({ "rules": [{ "tool": "send", "mode": "run" }] })).await;
    for _ in 0..21 {
        futures_util::future::join_all((0..50).map(|_| agent.submit_any())).await;
    }
    let stored = world.admin.get("/v1/audit/verify").await.expect(200);
    assert!(stored["intact"] == true && stored["entries"].as_u64() > Some(1050), "{}", stored.raw);
    for format in ["jsonl", "csv"] {
        let export = world.admin.get(&format!("/v1/audit/export?format={format}")).await.expect(200);
        assert_eq!(export.headers["sayso-rows"], stored["entries"].to_string());
        assert_eq!(json!(verify(export.raw.as_bytes(), None).unwrap()), stored.json);
    }
    assert_eq!(lines(&world.admin, "/v1/audit/report?format=jsonl").await.len(), 1050);

    world.database.sql("UPDATE ledger SET actor = 'eve@example.com' WHERE pos & 1048575 = 1020").await;
    let stored = world.admin.get("/v1/audit/verify").await.expect(200);
    assert!(stored["intact"] == false && stored.text("summary").contains("entry 1020 was changed"), "{}", stored.raw);
}

#[tokio::test]
async fn a_range_starts_at_from_stops_before_to_and_verifies() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({ "unlisted": "deny" })).await;
    let mut requests = Vec::new();
    for _ in 0..4 {
        world.skip("24h");
        requests.push(agent.submit_any().await);
    }
    let (from, to) = (requests[1].text("created_at"), requests[3].text("created_at"));
    let ids = |rows: Vec<Value>, field: &str| rows.iter().map(|row| row[field].clone()).collect::<Vec<_>>();
    let (export, expected) =
        (format!("/v1/audit/export?from={from}&to={to}"), [1, 2].map(|it| requests[it]["id"].clone()));
    assert_eq!(ids(lines(&world.admin, &export).await, "subject"), expected);
    assert_eq!(
        ids(lines(&world.admin, &format!("/v1/audit/report?format=jsonl&from={from}&to={to}")).await, "id"),
        expected
    );
    assert!(verify(world.admin.get(&export).await.raw.as_bytes(), None).unwrap().intact);
    world.admin.get(&format!("/v1/audit/export?from={to}&to={from}")).await.refused(422, "invalid", "later than");
}

#[tokio::test]
async fn the_report_tells_a_requests_story_and_gives_arguments_only_when_asked() {
    let world = World::new().await;
    let (reviewer, auditor) = (world.member("rita", "reviewer").await, world.member("audrey", "auditor").await);
    let agent = world.agent("agent", json!({ "rules": [{ "tool": "pay", "mode": "hold", "approvals": 2 }] })).await;
    let sent = r#"{"tool": "pay", "title": "=HYPERLINK(1)", "requested_by": "ana@example.com", "arguments": {"secret": 10.50}}"#;
    let request = agent.submit(sent).await;
    reviewer.decide(&request, json!({ "action": "approve", "reason": "=fine; -1" })).await.expect(200);
    world.admin.approve(&request).await.expect(200);
    agent.claim(&request, "c", 0).await.expect(200);
    let story = async |reader| {
        let row = lines(reader, "/v1/audit/report?format=jsonl").await.remove(0);
        ["requested_by", "status", "decided_by", "role", "policy_version", "outcome"]
            .map(|name| row[name].as_str().unwrap().to_owned())
    };
    let told =
        ["ana@example.com", "approved", "rita@example.com | admin@example.com", "reviewer | admin", "1", "unknown"];
    assert_eq!(story(&auditor).await, told);

    agent
        .post(&path(&request, "/outcome"), json!({ "claimant": "c", "result": "failed", "text": "secret" }))
        .await
        .expect(200);
    let csv = world.admin.get("/v1/audit/report").await.expect(200).raw;
    assert!(csv.contains(",'=HYPERLINK(1),") && csv.contains(",\"'=fine; -1\",") && !csv.contains("secret"), "{csv}");
    assert!(world.admin.get("/v1/audit/report?arguments=true").await.raw.contains(r#""{""secret"": 10.50}",secret"#));
    auditor.get("/v1/audit/report?arguments=true").await.refused(403, "forbidden", "approval.inspect");

    world.admin.patch("/v1/members/rita@example.com", json!({ "groups": ["pay"] })).await.expect(200);
    world.admin.patch("/v1/agents/agent", json!({ "route": { "group": "pay" } })).await.expect(200);
    assert_eq!(story(&auditor).await[..5], told[..5]);
    assert!(!auditor.get("/v1/audit/report").await.raw.contains("HYPERLINK"));
}

#[tokio::test]
async fn metrics_count_calls_by_route_and_name_nobody() {
    let world = World::new().await;
    let request = world.held_agent().await.submit_any().await;
    world.admin.read(&request).await.expect(200);
    let metrics = world.admin.with_token("").get("/metrics").await.expect(200).raw;
    for line in [
        r#"sayso_http_call_seconds_count{method="GET",route="/v1/requests/{id}",status="200"} 1"#,
        "sayso_requests_pending 1",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in {metrics}");
    }
    assert!(!metrics.contains("req_") && !metrics.contains("org_"));
}
