//! Bad input and the limits.

use serde_json::json;

use crate::harness::World;

#[tokio::test]
async fn bad_submissions_are_refused_by_name_and_store_nothing() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let cursor = world.admin.cursor().await;
    let with_arguments = |arguments: String| format!(r#"{{"tool": "x", "arguments": {arguments}}}"#);
    for (body, status, words) in [
        (String::new(), 400, "not JSON"),
        (r#"{"tool": "x""#.into(), 400, "not JSON"),
        (r#"{"tool": "x"} {}"#.into(), 400, "not JSON"),
        (r#"["k", "x"]"#.into(), 422, "JSON object"),
        ("{}".into(), 422, "a tool or a title"),
        (r#"{"tool": "x", "impcat": 5}"#.into(), 422, "impcat"),
        (r#"{"tool": "x", "status": "approved"}"#.into(), 422, "status"),
        (r#"{"tool": "x", "impact": 101}"#.into(), 422, "impact: expected a whole number from 0 to 100"),
        (r#"{"tool": "x", "lease": "soon"}"#.into(), 422, "lease: expected a duration"),
        (r#"{"tool": "rm -rf"}"#.into(), 422, "spaces"),
        (r#"{"tool": "sayso.change_policy"}"#.into(), 422, "belongs to the server"),
        (r#"{"tool": "x", "question": {}}"#.into(), 422, "no tool"),
        (r#"{"title": "x", "question": {"options": ["a"], "fallback": "b"}}"#.into(), 422, "fallback"),
        (with_arguments(r#"{"path": "/tmp/a", "path": "/etc"}"#.into()), 422, "duplicate key \"path\""),
        (with_arguments("[".repeat(100) + &"]".repeat(100)), 422, "limit of 100 levels"),
        (with_arguments("[".repeat(100_000) + &"]".repeat(100_000)), 422, "limit of 100 levels"),
        (json!({ "title": "🙂".repeat(1001) }).to_string(), 422, "limit of 1000 characters"),
        (with_arguments(format!("\"{}\"", "x".repeat(8 << 20))), 413, "limit of 8 MiB"),
    ] {
        let code =
            [(400, "malformed"), (413, "too_large"), (422, "invalid")].iter().find(|it| it.0 == status).unwrap().1;
        agent.post("/v1/requests", body).await.refused(status, code, words);
    }
    assert_eq!(world.admin.cursor().await, cursor);
}

#[tokio::test]
async fn odd_but_valid_input_is_stored_whole() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let sent = json!({ "title": "🙂".repeat(1000), "summary": "a\0b", "key": "\0", "requested_by": "\0", "arguments": { "\0": "\0" } });
    let request = agent.submit(format!("\u{feff}{sent}\r\n")).await;
    world.admin.reject(&request, "c\0d").await.expect(200);
    let read = agent.via(&world.database.node()).read(&request).await;
    for (field, value) in sent.as_object().unwrap() {
        assert_eq!(&read[field], value);
    }
    assert_eq!(read["decision"]["reason"], "c\0d");

    let untidy = agent
        .submit(json!({ "tool": "x", "categories": ["External Communication"], "lease": "10 min", "impact": 5.0 }))
        .await;
    assert_eq!((&untidy["categories"], untidy.text("lease")), (&json!(["external_communication"]), "10m"));
    agent.submit(format!(r#"{{"tool": "x", "arguments": {}{}}}"#, "[".repeat(99), "]".repeat(99))).await;
}

#[tokio::test]
async fn bad_queries_and_paths_are_refused_by_name() {
    let world = World::new().await;
    for (path, status, code, words) in [
        ("/v1/requests?limit=501", 422, "invalid", "from 1 to 500"),
        ("/v1/requests?status=done", 422, "invalid", "status"),
        ("/v1/requests?staus=pending", 422, "invalid", "unknown field `staus`"),
        ("/v1/audit/export?fromat=csv", 422, "invalid", "unknown field `fromat`"),
        ("/v1/insights?agnet=x", 422, "invalid", "unknown field `agnet`"),
        ("/v1/changes?cursor=1", 422, "invalid", "unknown field `cursor`"),
        ("/v1/changes?wait=61", 422, "invalid", "limit of 60 seconds"),
        ("/v1/changes?wait=NaN", 422, "invalid", "limit of 60 seconds"),
        ("/v1/requests/nonsense", 404, "not_found", ""),
        ("/v1/requests/req_1_000000000000", 404, "not_found", "request"),
        ("/v1/agents/%00", 404, "not_found", "agent"),
        ("/v1/nothing", 404, "not_found", "route"),
        ("/v1/sign-in", 405, "method_not_allowed", ""),
    ] {
        world.admin.get(path).await.refused(status, code, words);
    }
}

#[tokio::test]
async fn an_agent_may_have_only_so_many_requests_pending() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let first = agent.submit_any().await;
    // Copies of the first, at positions that the ledger will not reach.
    let copies = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9996)
                  INSERT INTO requests (pos, seq, org, agent, tool, shape, size, created, status, state, private)
                  SELECT pos + 1000 + i, 1000 + i, org, agent, tool, shape, size, created, status, '', '' FROM requests, n";
    world.database.sql(copies).await;
    // A change to the directory makes the node count again.
    world.agent("another", json!({})).await;
    for _ in 0..3 {
        agent.submit_any().await;
    }
    agent.post("/v1/requests", json!({ "tool": "x" })).await.refused(429, "too_many_pending", "limit of 10000");
    world.admin.reject(&first, "No").await.expect(200);
    agent.submit_any().await;
}
