//! Replay, suggestions and insights.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Answer, Caller, World, column, path};

async fn refund(agent: &Caller, order: u32, amount: u32) -> Answer {
    agent.submit(json!({ "tool": "refund", "arguments": { "order": order, "amount": amount } })).await
}

async fn bash(agent: &Caller, command: &str) -> Answer {
    agent.submit(json!({ "tool": "Bash", "arguments": { "command": command } })).await
}

fn small_refunds() -> Value {
    json!({ "rules": [{ "tool": "refund", "when": "arguments.amount <= 50", "mode": "run" }] })
}

#[tokio::test]
async fn a_replay_shows_what_a_draft_would_have_done_and_saves_nothing() {
    let world = World::new().await;
    let (agent, other) = (world.agent("billing", json!({})).await, world.agent("other", small_refunds()).await);
    let (rejected, approved) = (refund(&agent, 1, 20).await, refund(&agent, 2, 30).await);
    world.admin.reject(&rejected, "Not a duplicate").await.expect(200);
    world.admin.approve(&approved).await.expect(200);
    refund(&agent, 3, 900).await;
    refund(&other, 4, 5).await;
    refund(&world.stranger().agent("billing", json!({})).await, 5, 5).await;

    let replay = world.admin.post("/v1/agents/billing/policy/replay", small_refunds()).await.expect(200);
    assert_eq!(replay["summary"], "2 fewer interruptions; 1 rejected call would have run");
    assert_eq!(replay["requests"], 3);
    assert_eq!(column(&replay["changes"], "id"), [rejected.text("id"), approved.text("id")]);
    assert_eq!(refund(&agent, 6, 1).await["status"], "pending");

    let baseline = json!({ "rules": [{ "tool": "refund", "when": "arguments.amount < 10", "mode": "deny" }] });
    let replay = world.admin.post("/v1/baseline/replay", baseline).await.expect(200);
    assert_eq!(replay["summary"], "1 fewer interruption; 2 more calls would have been denied");
    assert_eq!(column(&replay["changes"], "agent"), ["billing", "other"]);
}

#[tokio::test]
async fn a_replay_refuses_a_bad_draft_and_leaves_out_erased_requests() {
    let world = World::new().await;
    let agent = world.agent("billing", json!({})).await;
    let replay = |draft| world.admin.post("/v1/agents/billing/policy/replay", draft);
    replay(json!({ "rules": [{ "tool": "a", "when": "amount < 1", "mode": "run" }] })).await.refused(
        422,
        "invalid",
        "rules[0].when",
    );
    replay(json!({ "disabled": ["spendng"] })).await.refused(422, "invalid", "the nearest is spending");

    let old = refund(&agent, 1, 5).await;
    world.admin.reject(&old, "No").await.expect(200);
    world.admin.patch("/v1/organization", json!({ "retention": "24h" })).await.expect(200);
    world.skip("48h");
    let replayed = replay(small_refunds()).await.expect(200);
    assert_eq!((&replayed["requests"], &replayed["erased"]), (&json!(0), &json!(1)));
    assert_eq!(world.admin.get(&path(&old, "/suggestion")).await["why_not"], "Its arguments are erased.");
}

#[tokio::test]
async fn a_builder_cannot_learn_arguments_by_replaying_conditions() {
    let world = World::new().await;
    let builder = world.member("bo", "builder").await;
    builder.post("/v1/agents", json!({ "name": "own" })).await.expect(202);
    builder.post("/v1/agents/own/policy/replay", small_refunds()).await.refused(403, "forbidden", "agents.manage");
    builder.get("/v1/agents/own/suggestions").await.refused(403, "forbidden", "agents.manage");
}

#[tokio::test]
async fn a_habit_becomes_a_suggestion_that_changes_nothing_until_it_is_adopted() {
    let world = World::new().await;
    let agent = world.agent("coder", json!({})).await;
    for n in 0..5 {
        for command in [format!("cargo test -p crate{n}"), format!("git push origin topic{n}")] {
            world.admin.approve(&*bash(&agent, &command).await).await.expect(200);
        }
    }
    world.admin.reject(&*bash(&agent, "git push origin main").await, "Not to main").await.expect(200);
    let rare = bash(&agent, "make docs").await;
    world.admin.approve(&rare).await.expect(200);

    let listed = world.admin.get("/v1/agents/coder/suggestions").await.expect(200);
    assert_eq!(column(&listed["suggestions"], "title"), ["Always run Bash `cargo test -p *`"]);
    let suggestion = &listed["suggestions"][0];
    assert_eq!(
        (&suggestion["approved"], &suggestion["replay"]["summary"]),
        (&json!(5), &json!("5 fewer interruptions"))
    );
    assert_eq!(suggestion["replay"]["changes"][0]["preview"], "cargo test -p crate4");
    assert_eq!(bash(&agent, "cargo test -p new").await["status"], "pending");

    let adopt = world.admin.request(Method::PUT, "/v1/agents/coder/policy").json(&suggestion["policy"]);
    Answer::to(adopt.header("if-match", format!("\"{}\"", suggestion["policy_version"]))).await.expect(200);
    assert_eq!(bash(&agent, "cargo test -p newer").await["status"], "allowed");
    assert_eq!(world.admin.get("/v1/agents/coder/suggestions").await["suggestions"], json!([]));
    assert_eq!(
        world.admin.get(&path(&rare, "/suggestion")).await["suggestion"]["title"],
        "Always run Bash `make docs`"
    );

    let push = bash(&agent, "git push origin topic9").await;
    let offer = world.admin.get(&path(&push, "/suggestion")).await.expect(200);
    assert_eq!(offer["suggestion"]["replay"]["summary"], "7 fewer interruptions; 1 rejected call would have run");
}

#[tokio::test]
async fn insights_count_what_the_reader_may_see() {
    let world = World::new().await;
    let (agent, ana) = (world.agent("billing", small_refunds()).await, world.member("ana", "reviewer").await);
    refund(&agent, 0, 1).await;
    world.skip("40d");

    let (quick, slow, rejected) =
        (refund(&agent, 1, 99).await, refund(&agent, 2, 99).await, refund(&agent, 3, 99).await);
    refund(&agent, 4, 1).await;
    agent.submit(json!({ "tool": "deploy", "impact": 75 })).await;
    ana.decide(&quick, json!({ "action": "approve", "read_ms": 400 })).await.expect(200);
    world.skip("20m");
    ana.decide(&slow, json!({ "action": "approve", "read_ms": 9000 })).await.expect(200);
    ana.decide(&rejected, json!({ "action": "reject", "reason": "No", "read_ms": 100 })).await.expect(200);

    world.admin.patch("/v1/members/admin@example.com", json!({ "groups": ["payroll"] })).await.expect(200);
    let limited = world.admin.post("/v1/agents", json!({ "name": "payroll", "route": { "group": "payroll" } })).await;
    refund(&agent.with_token(limited.expect(201).text("token")), 5, 1).await;

    let insights = ana.get("/v1/insights").await.expect(200);
    let totals = json!({
        "allowed": 1, "denied": 0, "pending": 0, "approved": 2, "rejected": 1, "answered": 0, "proceeded": 1,
        "expired": 0, "withdrawn": 0, "interruptions": 4,
    });
    assert_eq!(insights["totals"], totals);
    let periods = insights["periods"].as_array().unwrap();
    let interruptions: u64 = periods.iter().map(|period| period["counts"]["interruptions"].as_u64().unwrap()).sum();
    assert_eq!((periods.len(), interruptions), (30, 4));
    assert_eq!(column(&insights["noisiest"], "tool"), ["refund", "deploy"]);
    assert_eq!(column(&insights["unanswered"], "tool"), ["deploy"]);
    assert_eq!(insights["haste"]["members"], json!([{ "email": "ana@example.com", "timed": 2, "hasty": 1 }]));
    assert_eq!(insights["time_to_decide"]["median_ms"].as_u64().unwrap() / 60_000, 20);
    assert_eq!(insights["time_to_decide"]["histogram"][3], json!({ "label": "10m to 1h", "count": 2 }));

    assert_eq!(ana.get("/v1/insights?days=60").await["totals"]["allowed"], 2);
    assert_eq!(world.admin.get("/v1/insights?agent=payroll").await["totals"]["interruptions"], 1);
    assert!(ana.get("/v1/insights?days=1&utc_offset=120").await.text("from").ends_with("T22:00:00.000Z"));
    ana.get("/v1/insights?agent=payroll").await.refused(404, "not_found", "agent");
    ana.get("/v1/insights?days=0").await.refused(422, "invalid", "limit of 366");
}

#[tokio::test]
async fn an_admin_can_try_a_call_under_a_draft_baseline() {
    let world = World::new().await;
    let builder = world.member("builder", "builder").await;
    builder.post("/v1/agents", json!({ "name": "built" })).await.expect(202);
    world.held_agent().await;
    let trial = json!({ "request": { "tool": "drop" }, "baseline": { "rules": [{ "tool": "drop", "mode": "deny" }] } });
    assert_eq!(world.admin.post("/v1/agents/agent/policy/try", &trial).await.expect(200)["status"], "denied");
    builder.post("/v1/agents/built/policy/try", &trial).await.refused(403, "forbidden", "organization.manage");
}

#[tokio::test]
async fn the_versions_of_a_policy_come_a_page_at_a_time() {
    let world = World::new().await;
    world.held_agent().await;
    let copies = "WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 503)
                  INSERT INTO policies SELECT org, agent, i, replace(doc, '\"version\":1', '\"version\":' || i) FROM policies, n";
    world.database.sql(copies).await;
    let numbers = async |query: &str| {
        let page = world.admin.get(&format!("/v1/agents/agent/policy/versions{query}")).await.expect(200);
        page["versions"].as_array().unwrap().iter().map(|it| it["version"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(numbers("").await, Vec::from_iter((4..=503).rev()));
    assert_eq!(numbers("?before=4").await, [3, 2, 1]);
}
