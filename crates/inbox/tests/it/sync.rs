use sayso_core::{problem::Code, request::Action, time::Duration};
use sayso_inbox::{Cause, api::Connection};
use serde_json::json;

use crate::world::{Desk, Team, until};

#[tokio::test]
async fn the_queue_puts_first_what_goes_ahead_soonest_and_then_the_oldest() {
    let team = Team::new().await;
    let hasty = team.add_agent(json!({ "name": "hasty", "policy": { "ask_timeout": "5m" } })).await;
    team.submit(json!({ "title": "Blocking", "impact": 95 })).await;
    team.ask("Expires").await;
    let desk = team.desk().await;
    team.submit(json!({ "title": "In ten minutes", "impact": 75 })).await;
    team.submit_as(&hasty, json!({ "title": "In five", "impact": 75 })).await;
    assert_eq!(desk.queued(4).await, ["In five", "In ten minutes", "Blocking", "Expires"]);
}

#[tokio::test]
async fn the_queue_the_card_and_search_work_after_a_restart_with_no_server() {
    let team = Team::new().await;
    team.past(json!({ "title": "Deploy on Friday" })).await;
    let target = team.submit(r#"{"tool": "refund", "arguments": {"id": 9007199254740993, "amount": 10.50}}"#).await;
    let mut desk = team.desk().await;
    desk.ended(1).await;
    team.unplug();
    desk.restart().await;
    assert_eq!(desk.offline().await.code, Cause::Unreachable);
    assert!(desk.account().await.synced_at.is_some());
    assert_eq!(
        (desk.queued(1).await, desk.search("fri").await),
        (vec!["refund".into()], vec!["Deploy on Friday".into()])
    );
    let rows = desk.rows(target, false, 0, 9).await.unwrap().rows;
    assert_eq!(Vec::from_iter(rows.iter().map(ToString::to_string)), ["id: 9007199254740993", "amount: 10.50"]);
}

#[tokio::test]
async fn a_first_sync_takes_many_pages_while_changes_go_on() {
    let team = Team::with_policy(json!({ "rules": [{ "tool": "no", "mode": "deny" }] })).await;
    let submit = |n| team.submit(json!({ "tool": if n % 2 == 0 { "no" } else { "maybe" }, "title": format!("n{n}") }));
    let mut targets = Vec::new();
    for batch in 0..12 {
        targets.extend(futures_util::future::join_all((batch * 100..batch * 100 + 100).map(submit)).await);
    }
    let (desk, invite) = (Desk::new(), team.add("ben", "reviewer").await);
    let deciding = async {
        for target in targets.iter().skip(1).step_by(2).take(50) {
            team.decide(*target, Action::Approve, "").await;
        }
    };
    tokio::join!(deciding, desk.join(invite)).1.unwrap();
    desk.queued(550).await;
    until("all of the history", async || {
        (desk.history(Default::default(), 600, 99).await.ok()?.total == 650).then_some(())
    })
    .await;
    desk.synced().await;
    assert_eq!(desk.search("n0").await, ["n0"]);
    assert_eq!(desk.notified(1).await[0].buttons.len(), 1);
}

#[tokio::test]
async fn a_connection_that_goes_silent_is_found_out_and_nothing_is_missed() {
    let team = Team::new().await;
    let desk = team.desk().await;
    team.link.go_silent();
    team.ask("While deaf").await;
    assert_eq!(desk.queued(1).await, ["While deaf"]);
    desk.notified(1).await;
    assert_eq!(desk.seen().shown.len(), 1);
}

#[tokio::test]
async fn what_piled_up_during_sleep_arrives_once_as_one_notification() {
    let team = Team::new().await;
    let desk = team.desk().await;
    team.link.go_silent();
    let ended = team.ask("Ended meanwhile").await;
    team.decide(ended, Action::Reject, "No").await;
    for title in ["One", "Two", "Three"] {
        team.ask(title).await;
    }
    desk.seen().ahead = Duration::hours(1).0;
    assert_eq!(desk.queued(3).await, ["One", "Two", "Three"]);
    assert_eq!(desk.notified(1).await[0].title, "3 new requests");
    assert_eq!(desk.seen().shown.len(), 1);
    // Only this clock has moved, and deadlines run on the server's.
    assert_eq!((desk.account().await.clock_offset as f64 / 60_000.0).round(), -60.0);
}

#[tokio::test]
async fn a_restored_server_is_noticed_even_when_the_cache_has_gone() {
    for delete_cache in [false, true] {
        let mut team = Team::new().await;
        team.ask("Before the backup").await;
        let mut desk = team.desk().await;
        team.server().backup(&team.folder.path().join("backup.db")).unwrap();
        team.ask("Forgotten").await;
        desk.queued(2).await;
        desk.close().await;
        if delete_cache {
            std::fs::remove_dir_all(desk.path("data/caches")).unwrap();
        }
        team.serve("backup.db");
        team.ask("After").await;
        team.ask("And after").await;
        desk.reopen();

        let notice = desk.notice("differs from the one that this computer saw").await;
        assert_eq!(notice.failure.code, Cause::Refused(Code::HistoryChanged));
        assert_eq!(desk.queued(3).await, ["Before the backup", "After", "And after"]);
        desk.restart().await;
        assert_eq!(desk.state().await.notices, std::slice::from_ref(&notice));
        desk.dismiss(notice.id).await.unwrap();
        assert_eq!(desk.state().await.notices, []);
    }
}

#[tokio::test]
async fn a_damaged_cache_is_fetched_again_and_no_decision_is_lost() {
    // The header, and then every page but the first.
    for intact in [0, 4096] {
        let team = Team::new().await;
        let (target, _) = (team.ask("Refund").await, team.ask("Deploy").await);
        let mut desk = team.desk().await;
        team.unplug();
        desk.offline().await;
        desk.choose(target, Action::Reject, "No").await.unwrap();
        desk.close().await;
        let cache = desk.path(&format!("data/caches/{}.db", team.id));
        let mut bytes = std::fs::read(&cache).unwrap();
        bytes[intact..].fill(0x55);
        std::fs::write(cache, bytes).unwrap();
        team.plug_in();
        desk.reopen();
        assert_eq!(desk.notice("was damaged").await.failure.code, Cause::Damaged);
        assert_eq!((desk.ended(1).await, desk.queued(1).await), (vec!["Refund".into()], vec!["Deploy".into()]));
        assert_eq!(desk.account().await.connection, Connection::Online);
    }
}

#[tokio::test]
async fn what_retention_erases_leaves_the_cache_and_its_index() {
    let team = Team::new().await;
    let desk = team.desk().await;
    team.past(json!({ "tool": "log_in", "arguments": { "password": "xyzzyplugh" } })).await;
    desk.ended(1).await;
    assert_eq!(desk.search("xyzzy").await, ["log_in"]);
    team.call("PATCH", "/v1/organization", json!({ "retention": "2d" })).await;
    team.server().skip_time(Duration::hours(72));
    until("the erasure", async || (desk.search("xyzzy").await.is_empty() && !desk.holds("xyzzy")).then_some(())).await;
    assert_eq!(desk.search("log").await, ["log_in"]);
}
