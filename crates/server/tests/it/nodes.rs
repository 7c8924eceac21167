//! Several nodes on one database, restarts, backups, and databases that must be refused.

use sayso_server::{Config, Operator, Server};
use serde_json::json;
use tokio::task::JoinSet;

use crate::harness::{Database, World, column};

#[tokio::test]
async fn submitted_on_one_node_decided_on_a_second_and_claimed_on_a_third() {
    let world = World::new().await;
    let (second, third) = (world.database.node(), world.database.node());
    let agent = world.agent("agent", json!({ "ask_timeout": "1s" })).await;
    let (request, timed) = (agent.submit_any().await, agent.submit(json!({ "tool": "x", "impact": 75 })).await);
    let (claimant, reviewer) = (agent.via(&third), world.admin.via(&second));
    let (claim, timed_claim, _) = tokio::join!(
        claimant.claim(&request, "one", 30),
        claimant.claim(&timed, "one", 30),
        reviewer.approve(&request)
    );
    assert_eq!((&claim["run"], &timed_claim["run"]), (&json!(true), &json!(true)));
    let entries = column(&world.admin.get("/v1/audit").await["entries"], "type");
    assert_eq!(entries.iter().filter(|kind| *kind == "request.proceeded").count(), 1, "a deadline fires once");
}

#[tokio::test]
async fn twenty_reviewers_and_twenty_claimants_make_one_decision_and_one_permission() {
    let world = World::new().await;
    let (agent, second) = (world.held_agent().await, world.database.node());
    let mut racers = Vec::new();
    for (n, node) in [&world.server, &second].repeat(10).into_iter().enumerate() {
        racers.push((world.member(&format!("r{n}"), "reviewer").await.via(node), agent.via(node)));
    }
    for round in 0..25 {
        let request = agent.submit_any().await;
        let mut race = JoinSet::new();
        for (n, (reviewer, claimant)) in racers.iter().cloned().enumerate() {
            let request = request.clone();
            race.spawn(async move {
                let decide = async {
                    if (n + round) % 5 == 0 {
                        reviewer.reject(&request, "No").await
                    } else {
                        reviewer.approve(&request).await
                    }
                };
                let name = n.to_string();
                tokio::join!(claimant.claim(&request, &name, 30), decide)
            });
        }
        let (claims, decisions): (Vec<_>, Vec<_>) = race.join_all().await.into_iter().unzip();
        let (won, lost): (Vec<_>, Vec<_>) = decisions.into_iter().partition(|decision| decision.status == 200);
        assert_eq!(won.len(), 1);
        lost.into_iter().for_each(|decision| decision.refused(409, "already_resolved", "already"));
        let approved = won[0]["status"] == "approved";
        assert_eq!(claims.iter().filter(|claim| claim["run"] == true).count(), usize::from(approved));
        assert_eq!(claims.iter().filter(|claim| claim.status == 409).count(), if approved { 19 } else { 0 });
    }
}

#[tokio::test]
async fn nothing_is_missed_when_the_databases_connections_are_killed() {
    let world = World::new().await;
    let (agent, second) = (world.held_agent().await, world.database.node());
    let url = format!("/v1/changes?wait=30&after={}", world.admin.via(&second).cursor().await);
    if world.database.is_postgres() {
        let listeners = "SELECT pg_terminate_backend(pid)::text FROM pg_stat_activity WHERE query LIKE 'LISTEN%'";
        crate::harness::eventually("a listener is killed", async || !world.database.sql(listeners).await.is_empty())
            .await;
    }
    let follower = world.admin.via(&second);
    let (page, request) = tokio::join!(follower.get(&url), agent.submit_any());
    assert_eq!(page["requests"], json!([request.json]));
}

#[tokio::test]
async fn a_stop_answers_waiting_calls_and_a_restart_loses_nothing() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let request = agent.submit(json!({ "tool": "x", "lease": "1h" })).await;
    let World { server, admin, database } = world;
    let unclaimed = database.sql("SELECT private FROM requests").await;
    let stop = async {
        crate::harness::eventually("the claim waits", async || {
            database.sql("SELECT private FROM requests").await != unclaimed
        })
        .await;
        tokio::task::spawn_blocking(|| server.stop()).await.unwrap();
    };
    tokio::join!(agent.claim(&request, "one", 60), stop).0.expect(202);
    let server = database.node();
    admin.via(&server).approve(&request).await.expect(200);
    assert_eq!(agent.via(&server).claim(&request, "one", 0).await["run"], true);
}

#[tokio::test]
async fn a_backup_recovers_by_itself_and_its_history_is_seen_to_differ() {
    let database = Database::sqlite();
    let world = World::on(database.node(), database);
    let agent = world.agent("agent", json!({})).await;
    let (approved, middle) = (agent.submit_any().await, agent.submit(json!({ "tool": "x", "impact": 75 })).await);
    world.admin.approve(&approved).await.expect(200);
    let copy = Database::sqlite();
    let file = copy.folder.path().join("sayso.db");
    world.server.backup(&file).unwrap();
    assert!(world.server.backup(&file).unwrap_err().detail.contains("exists already"));
    assert_eq!(agent.claim(&approved, "one", 0).await["run"], true);
    let cursor = world.admin.cursor().await;

    let restored = copy.node();
    let (agent, admin) = (agent.via(&restored), world.admin.via(&restored));
    assert!(agent.claim(&approved, "two", 0).await.text("message").contains("restored from a backup"));
    admin.get(&format!("/v1/changes?after={cursor}")).await.refused(409, "history_changed", "restored");
    restored.skip_time("10m".parse().unwrap());
    assert_eq!(agent.read(&middle).await["status"], "expired");
}

#[tokio::test]
async fn recovery_works_on_a_database_restored_by_other_means() {
    let world = World::new().await;
    let agent = world.held_agent().await;
    let request = agent.submit_any().await;
    world.admin.approve(&request).await.expect(200);
    assert_eq!(Operator::open(&world.database.config()).unwrap().recover(), Ok(1));
    assert_eq!(agent.claim(&request, "one", 0).await["run"], false);
}

#[tokio::test]
async fn an_admin_with_no_device_gets_back_in_from_the_database() {
    let world = World::new().await;
    world.admin.post("/v1/sign-out", "").await.expect(204);
    let operator = Operator::open(&world.database.config()).unwrap();
    let invite = operator.invite(operator.organizations().unwrap()[0].id, "Admin@example.com").unwrap().invite;
    let signed_in = world.admin.with_token("").post("/v1/sign-in", json!({ "invite": invite })).await.expect(201);
    let entries = world.admin.with_token(signed_in.text("token")).get("/v1/audit?before=0&limit=2").await;
    assert_eq!(column(&entries["entries"], "actor"), ["admin@example.com", "operator"]);
}

#[tokio::test]
async fn a_database_from_a_newer_release_or_another_program_is_refused_untouched() {
    let (newer, foreign) = (Database::new().await, Database::new().await);
    newer.node().stop();
    newer.sql("UPDATE meta SET value = 99 WHERE name = 'format'").await;
    foreign.sql("CREATE TABLE recipes (name TEXT)").await;
    for (database, words) in [(newer, "newer release"), (foreign, "not a Sayso database")] {
        let bytes = || std::fs::read(database.folder.path().join("sayso.db")).ok();
        let before = bytes();
        let refusal = Server::start(database.config()).err().unwrap();
        assert!(refusal.detail.contains(words), "{refusal}");
        assert!(bytes() == before);
    }
}

#[tokio::test]
async fn postgres_over_tls_checks_the_certificate() {
    let database = Database::new().await;
    let open = |settings: &str| Operator::open(&Config::new(format!("{}&{settings}", database.url)));
    if database.is_postgres() {
        let authority = std::env::var("SAYSO_TEST_POSTGRES_CA").unwrap();
        assert!(open("sslmode=require").err().unwrap().detail.contains("certificate"));
        assert_eq!(open(&format!("sslmode=verify-full&sslrootcert={authority}")).unwrap().is_empty(), Ok(true));
    }
    let refusal =
        Operator::open(&Config::new("postgres://ana:hunter2@127.0.0.1/db?sslrootcert=/no/such/file")).err().unwrap();
    assert!(refusal.detail.contains("/no/such/file") && !refusal.detail.contains("hunter2"), "{refusal}");
}

#[tokio::test]
async fn nodes_that_start_together_on_an_empty_database_found_one_organization() {
    for _ in 0..3 {
        let database = Database::new().await;
        let nodes = [(); 4].map(|()| Operator::open(&database.config()).unwrap());
        assert!(nodes[0].invite_first_admin("Example", "not an email").is_err(), "and it leaves the database empty");
        let together = std::sync::Barrier::new(nodes.len());
        let invites = std::thread::scope(|scope| {
            let start = |node: &Operator| {
                together.wait();
                node.invite_first_admin("Example", "ana@example.com").unwrap()
            };
            let started = nodes.each_ref().map(|node| scope.spawn(move || start(node)));
            started.into_iter().filter_map(|node| node.join().unwrap()).count()
        });
        assert_eq!((invites, nodes[0].organizations().unwrap().len()), (1, 1));
    }
}
