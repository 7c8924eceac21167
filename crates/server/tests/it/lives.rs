//! A request's life, from submission to outcome.

use reqwest::Method;
use serde_json::json;

use crate::harness::{Answer, World, column, path};

#[tokio::test]
async fn what_is_approved_is_what_runs_once() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let arguments = r#"{"id": 9007199254740993,  "amount": 10.50, "nul": "a\u0000b"}"#;
    let request = agent.submit(format!(r#"{{"tool": "refund", "arguments": {arguments}}}"#)).await;
    assert_eq!((request.text("status"), request.text("on_timeout")), ("pending", "expire"));
    assert_eq!(agent.claim(&request, "one", 0).await.expect(202)["run"], false);
    assert!(world.admin.get("/v1/requests").await.raw.contains(arguments));

    let (claimed, approved) = tokio::join!(agent.claim(&request, "one", 30), world.admin.approve(&request));
    assert_eq!(approved.expect(200)["decision"]["by"], "admin@example.com");
    assert!(claimed["run"] == true && claimed.raw.contains(arguments), "{}", claimed.raw);
    assert_eq!(agent.claim(&request, "one", 0).await.raw, claimed.raw, "a lost reply can be asked for again");
    agent.claim(&request, "two", 0).await.refused(409, "already_claimed", "another claimant");

    let outcome = |claimant| json!({ "claimant": claimant, "result": "succeeded", "text": "done" });
    agent.post(&path(&request, "/outcome"), outcome("two")).await.refused(409, "already_claimed", "");
    let done = agent.post(&path(&request, "/outcome"), outcome("one")).await.expect(200);
    assert_eq!(column(&done["timeline"], "event"), ["submitted", "approved", "claimed", "succeeded"]);
    assert_eq!(agent.post(&path(&request, "/outcome"), outcome("one")).await.raw, done.raw);
    agent.claim(&request, "one", 0).await.refused(409, "already_claimed", "not given twice");
}

#[tokio::test]
async fn a_rejection_needs_a_reason_and_the_agent_gets_it() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let request = agent.submit_any().await;
    world.admin.reject(&request, "  ").await.refused(422, "invalid", "needs a reason");
    world.admin.reject(&request, "Wrong customer").await.expect(200);
    for claimant in ["one", "two"] {
        let result = agent.claim(&request, claimant, 0).await.expect(200);
        assert_eq!((&result["run"], result.get("arguments")), (&json!(false), None));
        assert_eq!(
            result["message"],
            "Rejected by admin@example.com: Wrong customer. Nothing ran. Do not retry it unchanged."
        );
    }
    agent.post(&path(&request, "/outcome"), json!({ "result": "failed" })).await.refused(409, "not_claimed", "");
}

#[tokio::test]
async fn the_first_valid_decision_wins_and_covers_one_request() {
    let world = World::new().await;
    let (agent, ana) = (world.held_agent().await, world.member("ana", "reviewer").await);
    let (first, second) = (agent.submit_any().await, agent.submit_any().await);
    let crossed = json!({ "id": second["id"], "digest": first["digest"] });
    ana.approve(&crossed).await.refused(409, "digest_mismatch", "");
    let approved = ana.approve(&second).await.expect(200);
    assert_eq!(ana.approve(&second).await.expect(200)["version"], approved["version"]);
    world.admin.approve(&second).await.refused(409, "already_resolved", "approved by ana@example.com");
    ana.reject(&second, "On second thoughts").await.refused(409, "already_resolved", "approved");
    agent.claim(&first, "one", 0).await.expect(202);
    assert_eq!(agent.claim(&second, "one", 0).await["run"], true);
}

#[tokio::test]
async fn a_key_makes_a_submission_idempotent_for_one_agent() {
    let world = World::new().await;
    let (agent, other) = (world.held_agent().await, world.agent("other", json!({})).await);
    let first = agent.submit(r#"{"key": "k", "tool": "t", "arguments": {"a": 1, "b": 2}}"#).await;
    let again =
        agent.post("/v1/requests", r#"{"tool": "t", "arguments": {"b":2,"a":1}, "key": "k", "title": null}"#).await;
    assert_eq!(again.expect(200)["id"], first["id"]);
    let changed = r#"{"key": "k", "tool": "t", "arguments": {"a": 1, "b": 3}}"#;
    agent.post("/v1/requests", changed).await.refused(409, "key_reused", first.text("id"));
    other.submit(changed).await;
    other.read(&first).await.refused(404, "not_found", "request");
}

#[tokio::test]
async fn a_question_takes_only_the_answers_that_it_allows() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let closed = agent.submit(json!({ "title": "Ship?", "question": { "options": ["Ship today", "Wait"] } })).await;
    let answer = |text| json!({ "action": "answer", "answer": text });
    world.admin.approve(&closed).await.refused(422, "invalid", "question");
    world.admin.decide(&closed, answer("Maybe")).await.refused(422, "invalid", "one of its options");
    world.admin.decide(&closed, answer(" wait ")).await.expect(200);
    let result = agent.claim(&closed, "one", 0).await;
    assert_eq!((&result["run"], result.text("status"), result.text("answer")), (&json!(false), "answered", "Wait"));

    let open = agent.submit(json!({ "title": "Which name?", "question": {} })).await;
    assert_eq!(world.admin.decide(&open, answer("Sayso")).await.expect(200)["decision"]["answer"], "Sayso");
}

#[tokio::test]
async fn withdrawing_ends_a_request_or_voids_its_permission() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let (pending, approved) = (agent.submit_any().await, agent.submit_any().await);
    world.admin.approve(&approved).await.expect(200);
    assert_eq!(agent.post(&path(&pending, "/withdraw"), "").await["status"], "withdrawn");
    assert_eq!(agent.post(&path(&approved, "/withdraw"), "").await["permission"], "void");
    world.admin.approve(&pending).await.refused(409, "already_resolved", "withdrawn");
    assert_eq!(agent.claim(&approved, "one", 0).await.expect(200)["run"], false);
}

#[tokio::test]
async fn the_current_policy_is_consulted_at_the_claim() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let approved = agent.submit(json!({ "tool": "drop", "impact": 95 })).await;
    let proceeded = agent.submit(json!({ "tool": "send", "impact": 75 })).await;
    let still_fine = agent.submit(json!({ "tool": "send", "impact": 95, "arguments": 1 })).await;
    world.admin.approve(&approved).await.expect(200);
    world.admin.approve(&still_fine).await.expect(200);
    world.skip("10m");
    let rules = json!({ "rules": [{ "tool": "drop", "mode": "deny" }, { "tool": "send", "mode": "hold" }] });
    world.admin.put("/v1/agents/agent/policy", rules).await.expect(200);
    for (request, why) in [(&approved, "now denies it"), (&proceeded, "now needs a person")] {
        let result = agent.claim(request, "one", 0).await;
        assert!(result["run"] == false && result.text("message").contains(why), "{}", result.raw);
    }
    assert_eq!(agent.claim(&still_fine, "one", 0).await["run"], true);
}

#[tokio::test]
async fn an_allowed_call_reports_without_a_claimant_and_is_listed_only_on_request() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let cursor = world.admin.cursor().await;
    let request = agent.submit(json!({ "tool": "read", "impact": 5 })).await;
    assert_eq!(request["status"], "allowed");
    agent.post(&path(&request, "/outcome"), json!({ "result": "succeeded" })).await.expect(200);
    agent.claim(&request, "one", 0).await.refused(409, "already_claimed", "");
    assert_eq!(world.admin.get("/v1/requests").await["requests"], json!([]));
    assert_eq!(world.admin.get(&format!("/v1/changes?after={cursor}")).await["requests"], json!([]));
    assert_eq!(world.admin.get("/v1/requests?status=allowed").await["requests"][0]["outcome"]["result"], "succeeded");
}

#[tokio::test]
async fn a_rejected_call_sent_again_is_held_and_shows_the_rejection() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let call = |impact, to| json!({ "tool": "send", "impact": impact, "arguments": { "to": to } });
    let first = agent.submit(call(75, "all")).await;
    assert_eq!(agent.submit(call(0, "all")).await["on_timeout"], "expire", "the same call is pending");
    world.admin.reject(&first, "Not to everyone").await.expect(200);
    world.skip("1h");
    let again = agent.submit(call(0, "all")).await;
    let rejection = &again["precedent"]["last_rejection"];
    assert_eq!(
        (again.text("status"), &rejection["reason"], &rejection["same_call"]),
        ("pending", &json!("Not to everyone"), &json!(true))
    );
    let like = agent.submit(call(75, "ana")).await;
    assert_eq!(
        (&like["precedent"]["rejected"], &like["precedent"]["last_rejection"]["same_call"]),
        (&json!(1), &json!(false))
    );
    world.skip("25h");
    assert_eq!(agent.submit(call(0, "all")).await["status"], "allowed");
}

#[tokio::test]
async fn an_agent_cannot_outrun_its_reviewers() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    for n in 1..=21 {
        let request = agent.submit(json!({ "tool": "send", "impact": 75, "arguments": n })).await;
        assert_eq!(request["on_timeout"], if n <= 20 { "proceed" } else { "expire" }, "call {n}");
    }
}

#[tokio::test]
async fn a_link_preview_decides_nothing_and_spends_no_invite() {
    let world = World::new().await;
    let request = world.held_agent().await.submit_any().await;
    let invited = world.admin.post("/v1/members", json!({ "email": "bo@example.com", "role": "reviewer" })).await;
    let (cursor, secret) = (world.admin.cursor().await, invited.text("invite").split_once('#').unwrap().1);
    let routes = include_str!("routes.txt").lines().filter(|line| line.starts_with(char::is_uppercase));
    let routes: Vec<_> = routes.map(|line| line.split_whitespace().nth(1).unwrap()).collect();
    assert!(routes.contains(&"/v1/requests/{id}/decision"));
    let query = format!("?action=approve&digest={}&invite={secret}", request.text("digest"));
    // Even a previewer that had a member's token could change nothing.
    for previewer in [world.admin.with_token(""), world.admin.clone()] {
        for url in routes.iter().map(|route| route.replace("{id}", request.text("id"))) {
            for (method, query) in [(Method::GET, ""), (Method::GET, &query), (Method::HEAD, &query)] {
                assert!(Answer::to(previewer.request(method, &format!("{url}{query}"))).await.status < 500, "{url}");
            }
        }
    }
    assert_eq!((world.admin.read(&request).await.text("status"), world.admin.cursor().await), ("pending", cursor));
    world.admin.with_token("").post("/v1/sign-in", json!({ "invite": invited["invite"] })).await.expect(201);
}
