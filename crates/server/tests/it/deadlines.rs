//! Deadlines, outages and leases.

use serde_json::json;

use crate::harness::{World, column, eventually};

fn middle_band(n: u32) -> serde_json::Value {
    json!({ "tool": "send", "impact": 75, "arguments": n })
}

#[tokio::test]
async fn each_band_ends_in_its_own_way() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let question =
        |fallback| json!({ "title": "Ship?", "question": { "options": ["Yes", "Wait"], "fallback": fallback } });
    let sent = [
        middle_band(1),
        question(json!("Wait")),
        question(json!(null)),
        json!({ "tool": "x" }),
        json!({ "tool": "y", "impact": 90 }),
    ];
    let mut requests = Vec::new();
    for request in sent {
        requests.push(agent.submit(request).await);
    }
    let statuses = async || {
        let mut all = column(&world.admin.get("/v1/requests").await["requests"], "status");
        all.reverse();
        all.join(" ")
    };
    world.skip("9m");
    assert_eq!(statuses().await, "pending pending pending pending pending");
    world.skip("1m");
    assert_eq!(statuses().await, "proceeded proceeded expired pending pending");
    assert_eq!(agent.read(&requests[0]).await["decision"]["by"], "timeout");
    world.admin.reject(&requests[0], "Too late").await.refused(409, "already_resolved", "went ahead by itself");
    assert_eq!(agent.claim(&requests[1], "one", 0).await["answer"], "Wait");
    assert!(agent.claim(&requests[2], "one", 0).await.text("message").contains("Decide with what you know"));
    world.skip("1000d");
    assert_eq!(statuses().await, "proceeded proceeded expired expired pending");
    assert!(agent.claim(&requests[0], "one", 0).await.text("message").contains("nobody claimed it within 24 hours"));
}

#[tokio::test]
async fn a_waiting_claim_is_woken_by_the_real_timer() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({ "ask_timeout": "1s" })).await;
    let result = agent.claim(&agent.submit(middle_band(1)).await.json, "one", 30).await;
    assert_eq!((&result["run"], result.text("status")), (&json!(true), "proceeded"));
}

#[tokio::test]
async fn a_rejection_and_the_timeout_that_land_together_have_one_winner() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let mut races = tokio::task::JoinSet::new();
    let mut requests = Vec::new();
    for n in 0..20 {
        requests.push(agent.submit(middle_band(n)).await);
    }
    for request in requests {
        let (agent, admin) = (agent.clone(), world.admin.clone());
        races.spawn(async move { tokio::join!(admin.reject(&request, "No"), agent.claim(&request, "one", 30)) });
    }
    let mut results = vec![races.join_next().await.unwrap().unwrap()];
    world.skip("10m");
    results.extend(races.join_all().await);
    for (rejection, claim) in results {
        assert_eq!(rejection.status == 200, claim["run"] == false, "{} and {}", rejection.raw, claim.raw);
    }
}

#[tokio::test]
async fn silence_counts_only_if_someone_could_have_spoken() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({ "hold_timeout": "30m" })).await;
    let (middle, held) = (agent.submit(middle_band(1)).await, agent.submit(json!({ "tool": "x" })).await);
    let leased = agent.submit(json!({ "tool": "y", "impact": 99, "lease": "45s" })).await;
    world.server.sleep_through("1h".parse().unwrap());
    assert_eq!(column(&agent.read(&middle).await["timeline"], "event"), ["submitted", "extended"]);
    assert_eq!(agent.read(&held).await["status"], "expired");
    assert_eq!(agent.read(&leased).await["status"], "pending");
    world.skip("9m");
    assert_eq!(agent.read(&middle).await["status"], "pending");
    assert_eq!(agent.read(&leased).await["status"], "withdrawn");
    world.skip("1m");
    assert_eq!(agent.read(&middle).await["status"], "proceeded");
}

#[tokio::test]
async fn a_lease_lasts_while_a_claim_waits_and_ends_when_it_hangs_up() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let request = agent.submit(json!({ "tool": "x", "lease": "20s" })).await;
    let lease = async || world.database.sql("SELECT private FROM requests").await;
    let unclaimed = lease().await;
    let claim = tokio::spawn({
        let (agent, request) = (agent.clone(), request.clone());
        async move { agent.claim(&request, "one", 60).await }
    });
    eventually("the claim has stretched the lease", async || lease().await != unclaimed).await;
    world.skip("30s");
    assert_eq!(agent.read(&request).await["status"], "pending");

    let stretched = lease().await;
    claim.abort();
    eventually("the server has seen it hang up", async || lease().await != stretched).await;
    world.skip("20s");
    assert_eq!(agent.read(&request).await["decision"]["reason"], "the agent stopped waiting");
}

#[tokio::test]
async fn retention_erases_arguments_once_a_request_is_done_with() {
    let world = World::new().await;
    let agent = world.agent("agent", json!({})).await;
    let secret = |n| json!({ "tool": "x", "impact": 99, "arguments": [n, "hunter2"], "details": "hunter2" });
    let (waiting, done) = (agent.submit(secret(1)).await, agent.submit(secret(2)).await);
    world.admin.reject(&done, "No").await.expect(200);
    world.admin.patch("/v1/organization", json!({ "retention": "30d" })).await.expect(200);
    let cursor = world.admin.cursor().await;
    world.skip("29d");
    assert_eq!(agent.read(&done).await["details"], "hunter2");
    world.skip("2d");
    let changes = world.admin.get(&format!("/v1/changes?after={cursor}")).await;
    assert_eq!(column(&changes["requests"], "withheld"), ["erased"]);
    assert_eq!(agent.read(&waiting).await["details"], "hunter2", "a reviewer must still be able to read it");

    world.admin.reject(&waiting, "No").await.expect(200);
    world.skip("1m");
    let stored = world.database.sql("SELECT body || COALESCE(salt, '') FROM bodies").await;
    assert_eq!(stored, [r#"{"tool":"x","impact":99}"#; 2]);
    for file in std::fs::read_dir(world.database.folder.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!bytes.windows(7).any(|text| text == b"hunter2"), "it is still on the disk");
    }
}
