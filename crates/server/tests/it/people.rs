//! Members, roles, keys, and what takes effect at once.

use serde_json::json;

use crate::harness::{World, column, path};

#[tokio::test]
async fn an_invite_works_once_and_no_secret_is_stored() {
    let world = World::new().await;
    let invited =
        world.admin.post("/v1/members", json!({ "email": " Ana@Example.com ", "role": "reviewer" })).await.expect(201);
    assert_eq!(invited["email"], "ana@example.com");
    let again = world.admin.post("/v1/members", json!({ "email": "ANA@example.com", "role": "admin" })).await;
    again.refused(409, "name_taken", "already a member");

    let anyone = world.admin.with_token("");
    let sign_in = async |invite: &str| anyone.post("/v1/sign-in", json!({ "invite": format!("  {invite}\r\n") })).await;
    anyone.with_token(invited.text("invite").split('#').nth(1).unwrap()).get("/v1/me").await.refused(
        401,
        "unauthorized",
        "",
    );
    let signed_in = sign_in(invited.text("invite")).await.expect(201);
    assert_eq!(anyone.with_token(signed_in.text("token")).get("/v1/me").await.json, signed_in["me"]);
    sign_in(invited.text("invite")).await.refused(401, "unauthorized", "has been used");

    let late = world.admin.post("/v1/members/ana@example.com/invites", "").await.expect(201);
    world.skip("8d");
    sign_in(late.text("invite")).await.refused(401, "unauthorized", "expired");
    let stored = world.database.sql("SELECT doc FROM credentials UNION ALL SELECT data FROM ledger").await.concat();
    assert!(!stored.contains("sayso_"), "{stored}");
}

#[tokio::test]
async fn revocation_ends_calls_that_are_already_waiting_on_any_node() {
    let world = World::new().await;
    let second = world.database.node();
    let (agent, ana) = (world.held_agent().await.via(&second), world.member("ana", "reviewer").await.via(&second));
    let request = agent.submit_any().await;
    let follow = async || ana.get(&format!("/v1/changes?wait=60&after={}", world.admin.cursor().await)).await;

    let rotate = world.admin.post("/v1/agents/agent/keys", json!({ "revoke_others": true }));
    let (claim, key) = tokio::join!(agent.claim(&request, "one", 60), rotate);
    claim.refused(401, "unauthorized", "revoked");
    agent.with_token(key.text("token")).claim(&request, "one", 0).await.expect(202);

    let (before, cursor) = (ana.get("/v1/me").await, ana.cursor().await);
    let lower = world.admin.patch("/v1/members/ana@example.com", json!({ "role": "auditor" }));
    let url = format!("/v1/changes?wait=60&after={cursor}");
    let (page, _) = tokio::join!(ana.get(&url), lower);
    assert_eq!(page["me"]["permissions"], json!(["approval.view", "audit.read"]));
    assert_ne!(page["me"]["scope"], before["scope"]);
    ana.approve(&request).await.refused(403, "forbidden", "approval.resolve");

    let (page, _) = tokio::join!(follow(), world.admin.delete("/v1/members/ana@example.com"));
    page.refused(401, "unauthorized", "revoked");
}

#[tokio::test]
async fn an_auditor_finds_no_argument_anywhere() {
    let world = World::new().await;
    let (agent, auditor) = (world.held_agent().await, world.member("audit", "auditor").await);
    let sent = json!({
        "key": "hunter2", "tool": "login", "arguments": { "password": "hunter2" }, "details": "hunter2",
        "source": { "kind": "chat", "excerpt": "hunter2" }, "context": { "paths": ["/hunter2"] },
    });
    let request = agent.submit(sent).await;
    world.admin.approve(&request).await.expect(200);
    agent.claim(&request, "one", 0).await.expect(200);
    let outcome = json!({ "claimant": "one", "result": "failed", "text": "hunter2" });
    agent.post(&path(&request, "/outcome"), outcome).await.expect(200);
    for route in [&path(&request, ""), "/v1/requests", "/v1/requests?q=login", "/v1/changes", "/v1/audit"] {
        let answer = auditor.get(route).await.expect(200);
        assert!(answer.raw.contains(request.text("id")) && !answer.raw.contains("hunter2"), "{route}: {}", answer.raw);
    }
    assert_eq!(auditor.get("/v1/requests?q=hunter2").await["requests"], json!([]));
    assert_eq!(column(&world.admin.get("/v1/requests?q=hunter2").await["requests"], "tool"), ["login"]);
    assert_eq!(world.member("bo", "builder").await.get("/v1/changes").await["requests"], json!([]));
}

#[tokio::test]
async fn the_last_admin_stays_and_the_refusal_undoes_everything() {
    let world = World::new().await;
    let cursor = world.admin.cursor().await;
    let me = "/v1/members/admin@example.com";
    world.admin.delete(me).await.refused(409, "last_admin", "last admin");
    world.admin.patch(me, json!({ "role": "reviewer" })).await.refused(409, "last_admin", "last admin");
    assert_eq!(world.admin.cursor().await, cursor);
    world.member("ana", "admin").await.delete(me).await.expect(204);
    world.admin.get("/v1/me").await.expect(401);
}

#[tokio::test]
async fn a_paused_agent_is_denied_and_a_removed_one_leaves_the_queue() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let waiting = agent.submit_any().await;
    world.admin.patch("/v1/agents/agent", json!({ "paused": true })).await.expect(200);
    assert_eq!(agent.submit_any().await["status"], "denied");
    world.admin.delete("/v1/agents/agent").await.expect(204);
    agent.read(&waiting).await.expect(401);
    assert_eq!(world.admin.read(&waiting).await["status"], "withdrawn");
    world.held_agent().await.read(&waiting).await.expect(404);
}

#[tokio::test]
async fn a_builder_can_tighten_but_must_ask_to_loosen() {
    let world = World::new().await;
    let (builder, policy) = (world.member("bo", "builder").await, "/v1/agents/bot/policy");
    let held = async |answer: &serde_json::Value| world.admin.read(&json!({ "id": answer["held"] })).await.expect(200);
    let created = builder.post("/v1/agents", json!({ "name": "bot" })).await.expect(202);
    let (agent, harmless) = (builder.with_token(created.text("token")), json!({ "tool": "x", "impact": 50 }));
    assert_eq!(agent.submit(&harmless).await["status"], "denied");
    agent.post(&path(&held(&created).await.json, "/withdraw"), "").await.expect(404);
    assert_eq!(world.admin.approve(&held(&created).await.json).await["outcome"]["result"], "succeeded");
    assert_eq!(agent.submit(&harmless).await["status"], "allowed");

    builder.put(policy, json!({ "unlisted": "hold" })).await.expect(200);
    let stale = builder.put(policy, json!({})).await.expect(202);
    assert_eq!(builder.get(policy).await["unlisted"], "hold");
    builder.put(policy, json!({ "unlisted": "deny" })).await.expect(200);
    assert_eq!(world.admin.approve(&held(&stale).await.json).await["permission"], "void");
    assert_eq!(builder.get(policy).await["unlisted"], "deny");

    builder.patch("/v1/agents/bot", json!({ "paused": true })).await.expect(200);
    builder.patch("/v1/agents/bot", json!({ "paused": false })).await.refused(403, "forbidden", "agents.manage");
    world.member("cy", "builder").await.put(policy, json!({})).await.refused(403, "forbidden", "someone else's");
}

#[tokio::test]
async fn policies_keep_their_versions_and_honour_if_match() {
    let world = World::new().await;
    world.agent("agent", json!({})).await;
    let policy = "/v1/agents/agent/policy";
    let tag = world.admin.get(policy).await.headers["etag"].clone();
    let put = async |ask_at| {
        let request = world.admin.request(reqwest::Method::PUT, policy).header("if-match", &tag);
        crate::harness::Answer::to(request.json(&json!({ "ask_at": ask_at }))).await
    };
    assert_eq!(put(60).await.expect(200).headers["etag"], "\"2\"");
    put(50).await.refused(412, "policy_changed", "version 2");
    let versions = world.admin.get(&format!("{policy}/versions")).await;
    assert_eq!([0, 1].map(|n| versions["versions"][n]["policy"]["ask_at"].as_u64()), [Some(60), Some(70)]);

    world.admin.put(policy, json!({ "always_ask": ["legal"] })).await.refused(422, "invalid", "legal");
    world.admin.patch("/v1/organization", json!({ "categories": ["Legal"] })).await.expect(200);
    world.admin.put(policy, json!({ "always_ask": ["legal"] })).await.expect(200);
    world.admin.patch("/v1/organization", json!({ "categories": [] })).await.refused(
        422,
        "invalid",
        "the policy of agent",
    );
}

#[tokio::test]
async fn the_record_says_whose_each_invite_device_and_key_is() {
    let world = World::new().await;
    world.held_agent().await;
    world.member("ben", "reviewer").await;
    world.admin.delete("/v1/agents/agent").await.expect(204);
    world.admin.delete("/v1/members/ben@example.com").await.expect(204);
    let entries = world.admin.get("/v1/audit?before=0").await.expect(200);
    let latest =
        |kind: &str| &entries["entries"].as_array().unwrap().iter().find(|it| it["type"] == kind).unwrap()["data"];
    for kind in ["invite.created", "device.created", "device.revoked"] {
        assert_eq!(latest(kind)["email"], "ben@example.com", "{kind}");
    }
    for kind in ["key.created", "key.revoked"] {
        assert_eq!(latest(kind)["agent"], "agent", "{kind}");
    }
}
