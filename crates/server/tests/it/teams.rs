//! Two-person approval, groups, escalation, the baseline and waivers.

use serde_json::json;

use crate::harness::{World, column};

fn two_person() -> serde_json::Value {
    json!({ "rules": [{ "tool": "send", "mode": "hold", "approvals": 2 }] })
}

#[tokio::test]
async fn two_approvals_from_one_member_count_once_even_in_a_race() {
    let world = World::new().await;
    let (ana, second) = (world.member("ana", "reviewer").await, world.database.node());
    let invite = world.admin.post("/v1/members/ana@example.com/invites", "").await;
    let signed_in = ana.with_token("").post("/v1/sign-in", json!({ "invite": invite["invite"] })).await;
    let other_device = ana.with_token(signed_in.text("token")).via(&second);
    let agent = world.agent("agent", two_person()).await;
    for _ in 0..20 {
        let request = agent.submit_any().await;
        let (one, two) = tokio::join!(ana.approve(&request), other_device.approve(&request));
        for answer in [one, two] {
            assert_eq!((answer.text("status"), column(&answer["approvals"], "by").len()), ("pending", 1));
        }
        assert_eq!(
            column(&world.admin.approve(&request).await["approvals"], "by"),
            ["ana@example.com", "admin@example.com"]
        );
        assert_eq!(agent.claim(&request, "one", 0).await["run"], true);
    }
}

#[tokio::test]
async fn a_rejection_ends_it_and_a_removed_members_approval_no_longer_counts() {
    let world = World::new().await;
    let (ana, bo) = (world.member("ana", "reviewer").await, world.member("bo", "reviewer").await);
    let agent = world.agent("agent", two_person()).await;
    let (first, second) = (agent.submit_any().await, agent.submit_any().await);
    ana.approve(&first).await.expect(200);
    ana.approve(&second).await.expect(200);
    assert_eq!(bo.reject(&first, "No").await["status"], "rejected");
    world.admin.delete("/v1/members/ana@example.com").await.expect(204);
    assert_eq!(bo.approve(&second).await["status"], "pending");
    assert_eq!(world.admin.approve(&second).await["status"], "approved");
}

#[tokio::test]
async fn the_person_who_asked_can_be_barred() {
    let world = World::new().await;
    let ana = world.member("ana", "reviewer").await;
    let agent = world.agent("agent", json!({ "bar_requester": true })).await;
    let request = agent.submit(json!({ "tool": "send", "requested_by": "Ana <Ana@Example.com>" })).await;
    ana.approve(&request).await.refused(403, "forbidden", "someone else must approve");
    world.admin.approve(&request).await.expect(200);
}

#[tokio::test]
async fn no_request_can_be_stranded() {
    let world = World::new().await;
    let create = world.admin.post("/v1/agents", json!({ "name": "agent", "policy": two_person() }));
    create.await.refused(409, "would_strand", "it takes 2 members");
    world.admin.put("/v1/baseline", two_person()).await.refused(409, "would_strand", "baseline");
    world.member("ana", "reviewer").await;
    let request = world.agent("agent", two_person()).await.submit_any().await;
    let remove = async || world.admin.delete("/v1/members/ana@example.com").await;
    remove().await.refused(409, "would_strand", "the requests of agent");
    world.admin.put("/v1/agents/agent/policy", json!({})).await.expect(200);
    remove().await.refused(409, "would_strand", "the requests of agent");
    world.admin.reject(&request, "No").await.expect(200);
    remove().await.expect(204);
    let route = json!({ "route": { "group": "finance" } });
    world.admin.patch("/v1/agents/agent", route).await.refused(422, "invalid", "\"finance\" reaches nobody");
}

#[tokio::test]
async fn only_its_group_and_admins_read_or_decide_a_limited_agent() {
    let world = World::new().await;
    let (inside, outside) = (world.member("ana", "reviewer").await, world.member("bo", "reviewer").await);
    let request = world.held_agent().await.submit_any().await;
    let scope = outside.get("/v1/me").await["scope"].clone();
    world.admin.patch("/v1/members/ana@example.com", json!({ "groups": [" Finance "] })).await.expect(200);
    world.admin.patch("/v1/agents/agent", json!({ "route": { "group": "finance" } })).await.expect(200);
    assert_ne!(outside.get("/v1/me").await["scope"], scope, "its desktop must drop what it has cached");
    for route in ["/v1/requests", "/v1/changes", "/v1/requests?q=send&agent=agent"] {
        for (reader, count) in [(&inside, 1), (&world.admin, 1), (&outside, 0)] {
            assert_eq!(column(&reader.get(route).await["requests"], "id").len(), count, "{route}");
        }
    }
    outside.read(&request).await.expect(404);
    outside.approve(&request).await.expect(404);
    inside.approve(&request).await.expect(200);
}

#[tokio::test]
async fn a_request_escalates_reminds_and_passes_over_those_who_are_away() {
    let world = World::new().await;
    let ana = world.member("ana", "reviewer").await;
    world.member("bo", "reviewer").await;
    let agent = world.held_agent().await;
    assert_eq!(agent.submit_any().await["notify"], json!(null));
    let route = json!({ "first": ["Ana@example.com"], "escalate_after": "15m", "remind_before": "1h" });
    world.admin.patch("/v1/agents/agent", json!({ "route": route })).await.expect(200);

    let request = agent.submit_any().await;
    world.skip("14m");
    assert_eq!(agent.read(&request).await["notify"], json!(["ana@example.com"]));
    world.skip("23h");
    let later = agent.read(&request).await;
    assert_eq!(column(&later["timeline"], "event"), ["submitted", "escalated", "reminded"]);
    assert_eq!(later["notify"], json!(null));

    let request = agent.submit_any().await;
    ana.put("/v1/me/away", json!({ "until": "2999-01-01T00:00:00Z" })).await.expect(200);
    assert_eq!(agent.read(&request).await["notify"], json!(null));
    assert_eq!(agent.submit_any().await["notify"], json!(["admin@example.com", "bo@example.com"]));
}

#[tokio::test]
async fn the_stricter_of_the_baseline_and_the_policy_wins() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({ "rules": [{ "tool": "*", "mode": "run" }] })).await;
    let status = async |tool| agent.submit(json!({ "tool": tool })).await.text("status").to_owned();
    world.admin.put("/v1/baseline", json!({ "rules": [{ "tool": "drop_*", "mode": "deny" }] })).await.expect(200);
    assert_eq!([status("drop_table").await, status("read").await], ["denied", "allowed"]);
    world.admin.delete("/v1/baseline").await.expect(204);
    assert_eq!(status("drop_table").await, "allowed");
}

#[tokio::test]
async fn a_waiver_covers_only_so_many_calls_a_day() {
    let world = World::new().await;
    let rule =
        json!({ "tool": "refund", "when": "arguments.amount <= 50", "mode": "run", "waive": "spending", "per_day": 2 });
    let agent = world.agent("agent", json!({ "rules": [rule] })).await;
    let refund = async |amount: u32| {
        let sent = json!({ "tool": "refund", "arguments": { "amount": amount }, "categories": ["spending"] });
        agent.submit(sent).await.text("status").to_owned()
    };
    assert_eq!(
        [refund(51).await, refund(1).await, refund(2).await, refund(3).await],
        ["pending", "allowed", "allowed", "pending"]
    );
    world.skip("25h");
    assert_eq!(refund(4).await, "allowed");
    let builder = world.member("bo", "builder").await;
    builder.post("/v1/agents", json!({ "name": "bot", "policy": { "rules": [rule] } })).await.refused(
        403,
        "forbidden",
        "only an admin",
    );
}
