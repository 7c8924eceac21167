use sayso_core::{
    ids::RequestId,
    request::{Action, Status},
    time::Duration,
};
use sayso_inbox::api::{Exportable, HistoryFilter};
use serde_json::json;

use crate::world::{Team, headings};

#[tokio::test]
async fn search_finds_the_beginnings_of_words_and_takes_any_text() {
    let team = Team::new().await;
    let desk = team.desk().await;
    team.past(r#"{"tool": "issue_refund", "title": "Refund", "arguments": {"order": 9007199254740993}}"#).await;
    team.past(json!({ "title": "Größe", "summary": "数据库迁移 مرحبا 🚀 internationalizationlocalization sha256sum" }))
        .await;
    let rejected =
        team.submit(json!({ "tool": "shell", "title": "Push", "arguments": { "command": "git push -f" } })).await;
    team.decide(rejected, Action::Reject, "Never refuse a review").await;
    let pending = team.ask("Refund that is still pending").await;
    desk.ended(3).await;
    desk.queued(1).await;
    let other = RequestId { nonce: rejected.request.nonce ^ 1, ..rejected.request };
    for (typed, expected) in [
        ("", "Push, Größe, Refund"),
        ("REFU", "Push, Refund"),
        (" refund  issue ", "Refund"),
        ("issue_ref", "Refund"),
        ("efund", ""),
        ("9007199254740993", "Refund"),
        ("90071992", "Refund"),
        ("9007199254740994", ""),
        ("git push", "Push"),
        ("git refund", ""),
        ("GRÖ", "Größe"),
        ("迁移", "Größe"),
        ("مرح", "Größe"),
        ("🚀", "Größe"),
        ("internationalizationlocaliz", "Größe"),
        ("sha2", "Größe"),
        ("\"git* (push) -f^", "Push"),
        ("git OR refund", ""),
        ("_sapproved", ""),
        (&format!(" {} ", rejected.request).to_uppercase(), "Push"),
        (&pending.request.to_string(), "Refund that is still pending"),
        (&other.to_string(), ""),
    ] {
        assert_eq!(desk.search(typed).await.join(", "), expected, "{typed}");
    }
}

#[tokio::test]
async fn filters_and_ranges_narrow_it() {
    let team = Team::with_policy(json!({ "rules": [{ "tool": "read", "mode": "run" }] })).await;
    let (desk, other) = (team.desk().await, team.add_agent(json!({ "name": "Release bot" })).await);
    team.past(json!({ "title": "Old" })).await;
    team.submit_as(&other, json!({ "title": "Expired" })).await;
    team.server().skip_time(Duration::hours(48));
    let recent = team.ask("Rejected").await;
    team.decide(recent, Action::Reject, "No").await;
    let allowed = team.submit(json!({ "tool": "read" })).await;
    desk.ended(3).await;

    let at = Some(team.read(recent).await.state.created_at);
    let all = HistoryFilter::default;
    for (filter, expected) in [
        (HistoryFilter { status: Some(Status::Approved), ..all() }, "Old"),
        (HistoryFilter { status: Some(Status::Allowed), ..all() }, "read"),
        (HistoryFilter { agent: Some("Release bot".into()), ..all() }, "Expired"),
        (HistoryFilter { decider: Some("ana@example.com".into()), ..all() }, "Rejected, Old"),
        (HistoryFilter { decider: Some("timeout".into()), text: Some("old".into()), ..all() }, ""),
        (HistoryFilter { from: at, ..all() }, "Rejected"),
        (HistoryFilter { to: at, agent: Some("billing".into()), ..all() }, "Old"),
    ] {
        assert_eq!(headings(desk.history(filter.clone(), 0, 9).await.unwrap()).join(", "), expected, "{filter:?}");
    }
    let page = desk.history(all(), 1, 1).await.unwrap();
    assert_eq!((page.total, page.more, headings(page)), (2, true, vec!["Expired".into()]));
    assert!(desk.history(all(), usize::MAX, usize::MAX).await.unwrap().rows.is_empty());
    let facets = desk.facets(None).await.unwrap();
    assert_eq!(
        (facets.agents.join(", "), facets.deciders.join(", ")),
        ("Release bot, billing".into(), "ana@example.com, timeout".into())
    );
    assert_eq!(desk.card(allowed).await.unwrap().card.status, Status::Allowed);
}

#[tokio::test]
async fn a_large_request_is_listed_by_its_preview_and_read_by_range() {
    let team = Team::new().await;
    let desk = team.desk().await;
    let content: String = (1..=20_000).map(|line| format!("line {line}\n")).collect();
    let target =
        team.past(json!({ "tool": "write", "arguments": { "path": "/srv/big.txt", "content": content } })).await;
    desk.ended(1).await;
    let row = desk.history(HistoryFilter::default(), 0, 1).await.unwrap().rows.remove(0);
    assert_eq!(row.glance.preview.unwrap().to_string(), "/srv/big.txt …");
    let total = desk.card(target).await.unwrap().card.rows;
    let tail = desk.rows(target, false, total - 5, usize::MAX).await.unwrap();
    assert!(tail.total > 20_000 && tail.rows.iter().any(|row| row.text.to_string() == "line 20000"));
    assert_eq!(desk.rows(target, false, 0, usize::MAX).await.unwrap().rows.len(), 500);
}

#[tokio::test]
async fn keeping_less_history_forgets_it_and_keeping_more_fetches_it_again() {
    let team = Team::new().await;
    team.past(json!({ "title": "Old" })).await;
    team.submit(json!({ "title": "Old and pending", "impact": 95 })).await;
    team.server().skip_time(Duration::hours(72));
    team.past(json!({ "title": "New" })).await;
    let desk = team.desk().await;
    desk.ended(2).await;
    desk.seen().ahead = Duration::hours(72).0;
    desk.set(|settings| settings.keep_history = Some(Duration::hours(48))).await.unwrap();
    assert_eq!((desk.ended(1).await, desk.queued(1).await), (vec!["New".into()], vec!["Old and pending".into()]));
    assert!(desk.search("old").await.is_empty());
    desk.set(|settings| settings.keep_history = None).await.unwrap();
    desk.ended(2).await;
    assert_eq!(desk.search("old").await, ["Old"]);
}

#[tokio::test]
async fn its_export_needs_no_server_and_a_formula_stays_text() {
    let team = Team::new().await;
    let desk = team.desk().await;
    team.decide(team.ask("=1+1").await, Action::Reject, "@once, no").await;
    team.past(json!({ "title": "Left out" })).await;
    desk.ended(2).await;
    team.unplug();
    let filter = HistoryFilter { status: Some(Status::Rejected), ..HistoryFilter::default() };
    let exported = desk.export(Exportable::History { filter }).await.unwrap().unwrap();
    let text = std::fs::read_to_string(exported.path).unwrap();
    assert_eq!((exported.rows, text.lines().count()), (1, 2));
    assert!(text.contains(",billing,,'=1+1,,rejected,ana@example.com,") && text.contains(",\"'@once, no\","), "{text}");
}
