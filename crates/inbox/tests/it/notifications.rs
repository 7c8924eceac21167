use sayso_core::{
    request::{Action, NewDecision, State, Status},
    time::{Duration, Time},
};
use sayso_inbox::{
    api::{Decided, Place, QuietHours, Target},
    shell::{Notification, Presence, Press},
};
use serde_json::{Value, json};

use crate::world::{Desk, Team, until};

fn labels(notification: &Notification) -> String {
    Vec::from_iter(notification.buttons.iter().map(|button| button.label.as_str())).join(", ")
}

/// The notification for a request, which is then withdrawn.
async fn notification_of(team: &Team, desk: &Desk, request: Value) -> Notification {
    let target = team.submit(request).await;
    let shown = desk.notified(1).await.remove(0);
    team.client(&team.agent_key).withdraw(target.request).await.unwrap();
    desk.notified(0).await;
    shown
}

#[tokio::test]
async fn it_names_the_agent_the_project_and_the_consequence_and_arguments_stay_out_until_turned_on() {
    let team = Team::new().await;
    let desk = team.desk().await;
    let call =
        json!({ "tool": "pay", "title": "Pay", "arguments": { "to": "zed" }, "context": { "project": "/srv/shop" } });
    let shown = notification_of(&team, &desk, call.clone()).await;
    assert_eq!((shown.title.as_str(), labels(&shown).as_str()), ("billing · shop", "Review, Reject…"));
    assert!(shown.body.starts_with("Pay (pay)\nExpires unrun on ") && !shown.body.contains("zed"), "{}", shown.body);

    desk.set(|settings| settings.notify_arguments = Some(true)).await.unwrap();
    let shown = notification_of(&team, &desk, call).await;
    assert!(shown.body.contains("to: zed"));
    assert_eq!(labels(&shown), "Review, Reject…, Approve");
}

#[tokio::test]
async fn a_button_decides_only_when_all_is_shown() {
    let team = Team::new().await;
    let desk = team.desk().await;
    desk.set(|settings| settings.notify_arguments = Some(true)).await.unwrap();
    let hidden_tail = format!("{}rm -rf ~", "echo ok\n".repeat(9));
    for (request, expected) in [
        (json!({ "tool": "pay", "impact": 95 }), "Review, Reject…"),
        (json!({ "tool": "shell", "arguments": { "command": hidden_tail } }), "Review, Reject…"),
        (json!({ "tool": "open", "arguments": { "path": "a\u{202e}b" } }), "Review, Reject…"),
        (json!({ "title": "Ship?", "question": { "options": ["Yes", "No"] } }), "Review, Yes, No"),
        (json!({ "title": "Ship?", "question": { "options": ["Yes", "review…"] } }), "Review, Reject…"),
    ] {
        let shown = notification_of(&team, &desk, request.clone()).await;
        assert_eq!(labels(&shown), expected, "{request}");
        assert!(matches!(shown.click, Press::Open(_)) && !shown.body.contains('\u{202e}'));
    }
}

#[tokio::test]
async fn its_buttons_open_the_card_or_decide_and_a_late_press_only_opens() {
    let team = Team::new().await;
    let desk = team.desk().await;
    let target = team.ask("Refund").await;
    let [_, reject, approve] = <[_; 3]>::try_from(desk.notified(1).await.remove(0).buttons).unwrap();
    desk.pressed(reject.press).await;
    until("the popup", async || (desk.seen().popup == Presence::Shown).then_some(())).await;
    assert_eq!(desk.state().await.popup.place, Place::Request { target, reject: true });
    assert_eq!(team.read(target).await.state.status, Status::Pending);

    desk.pressed(approve.press.clone()).await;
    desk.ended(1).await;
    desk.notified(0).await;
    assert_eq!(team.read(target).await.state.decision.unwrap().by, "ben@example.com");
    desk.sent().await;
    desk.pressed(approve.press).await;
    let state = desk.state().await;
    assert_eq!((state.popup.place, state.outbox), (Place::Request { target, reject: false }, vec![]));
}

#[tokio::test]
async fn an_approval_from_a_notification_that_cannot_be_sent_says_so() {
    let team = Team::new().await;
    let desk = team.desk().await;
    team.ask("Refund").await;
    let approve = desk.notified(1).await.remove(0).buttons.remove(2);
    team.unplug();
    desk.offline().await;
    desk.pressed(approve.press).await;
    until("word of it", async || desk.seen().up.values().any(|up| up.body.starts_with("Not sent yet")).then_some(()))
        .await;
}

#[tokio::test]
async fn a_storm_is_one_notification_and_can_be_rejected_together() {
    let team = Team::new().await;
    let desk = team.desk().await;
    let agent = team.client(&team.agent_key);
    let mut states = Vec::new();
    for _ in 0..20 {
        let ask = async |_| agent.submit(&serde_json::from_str(r#"{"title": "Again"}"#).unwrap()).await.unwrap().state;
        states.extend(futures_util::future::join_all((0..25).map(ask)).await);
    }
    let is_counted =
        |up: &Notification| up.title.split(' ').next().unwrap().parse().is_ok_and(|count: usize| count >= 499);
    until("the summary", async || desk.seen().up.values().any(is_counted).then_some(())).await;
    assert_eq!(desk.notified(1).await[0].body, "From billing\nNone of them goes ahead unless someone decides");
    desk.queued(500).await;
    let reject = |state: State| Decided {
        target: Target { organization: team.id, request: state.id },
        decision: NewDecision {
            digest: state.digest,
            action: Action::Reject,
            reason: Some("Stop".into()),
            answer: None,
            read_ms: None,
        },
    };
    desk.decide(states.into_iter().map(reject).collect()).await.unwrap();
    desk.ended(500).await;
    desk.sent().await;
    desk.notified(0).await;
}

#[tokio::test]
async fn a_restart_repeats_none_and_misses_none() {
    let team = Team::new().await;
    let mut desk = team.desk().await;
    team.ask("Before").await;
    desk.notified(1).await;
    until("the popup to be warm", async || (desk.seen().popup == Presence::Warm).then_some(())).await;
    desk.close().await;
    assert!(desk.seen().up.is_empty());
    team.ask("While closed").await;
    desk.reopen();
    assert!(desk.notified(1).await[0].body.starts_with("While closed"));
    assert_eq!(desk.seen().shown.len(), 2);
}

#[tokio::test]
async fn joining_again_tells_of_what_waits_and_a_restart_then_does_not() {
    let team = Team::new().await;
    let mut desk = team.desk().await;
    team.ask("Before").await;
    desk.notified(1).await;
    desk.sign_out(team.id).await.unwrap();
    desk.notified(0).await;
    desk.join(team.invite("ben").await).await.unwrap();
    desk.notified(1).await;
    until("the popup to be warm", async || (desk.seen().popup == Presence::Warm).then_some(())).await;
    desk.close().await;
    team.ask("While closed").await;
    desk.reopen();
    assert!(desk.notified(1).await[0].body.starts_with("While closed"));
    assert_eq!(desk.seen().shown.len(), 3);
}

#[tokio::test]
async fn a_pause_and_quiet_hours_hold_them_back_until_they_end() {
    let team = Team::new().await;
    let desk = team.desk().await;
    desk.toggle_notifications().await;
    team.ask("One").await;
    until("the tray", async || desk.seen().tray.clone().filter(|tray| tray.paused && tray.count == 1)).await;

    let (now, zone) = (Time::from(std::time::SystemTime::now()), jiff::tz::TimeZone::system());
    let clock = |hours| zone.to_datetime((now + Duration::hours(hours)).timestamp()).strftime("%H:%M").to_string();
    let hours = QuietHours { from: clock(-1), to: clock(1) };
    desk.set(|settings| (settings.notify, settings.quiet_hours) = (true, Some(hours))).await.unwrap();
    team.ask("Two").await;
    until("the tray", async || desk.seen().tray.clone().filter(|tray| tray.count == 2)).await;
    assert_eq!(desk.seen().shown, []);
    desk.seen().ahead = Duration::hours(3).0;
    assert_eq!(desk.notified(1).await[0].title, "2 new requests");
}

#[tokio::test]
async fn it_reaches_the_first_reviewers_then_the_rest_and_reminds() {
    let team = Team::new().await;
    let (ben, ana) = (team.desk().await, Desk::joined(&team.invite("ana").await).await);
    let route = json!({ "first": ["ana@example.com"], "escalate_after": "5m", "remind_before": "1h" });
    team.call("PATCH", "/v1/agents/billing", json!({ "route": route })).await;
    team.ask("Refund").await;
    ana.notified(1).await;
    until("the tray", async || ben.seen().tray.clone().filter(|tray| tray.count == 1)).await;
    assert_eq!(ben.seen().shown, []);

    team.server().skip_time(Duration::minutes(6));
    ben.notified(1).await;
    team.server().skip_time(Duration::hours(23));
    for desk in [ana, ben] {
        until("the reminder", async || (desk.seen().shown.len() == 2).then_some(())).await;
        desk.notified(1).await;
    }
}

#[tokio::test]
async fn someone_who_is_away_sees_the_queue_and_is_not_notified() {
    let team = Team::new().await;
    let desk = team.desk().await;
    let until_then = Time::from(std::time::SystemTime::now()) + Duration::hours(8);
    desk.set_away(team.id, Some(until_then)).await.unwrap();
    assert_eq!(desk.account().await.me.member.away_until, Some(until_then));
    team.ask("While away").await;
    desk.queued(1).await;
    desk.set_away(team.id, None).await.unwrap();
    team.ask("Back").await;
    assert!(desk.notified(1).await[0].body.starts_with("Back"));
}
