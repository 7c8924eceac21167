use sayso_core::{
    digest::Digest,
    problem::Code,
    request::{Action, EventKind, NewDecision, NewOutcome, RunResult, Status},
    time::Duration,
};
use sayso_inbox::{
    Cause,
    api::{Decided, Delivery, Draft, Target},
};
use serde_json::json;

use crate::world::{Desk, Team, until};

async fn offline_with_a_request() -> (Team, Desk, Target) {
    let team = Team::new().await;
    let (target, desk) = (team.ask("Refund").await, team.desk().await);
    team.unplug();
    desk.offline().await;
    (team, desk, target)
}

async fn events(team: &Team, target: Target) -> Vec<EventKind> {
    team.read(target).await.state.timeline.iter().map(|event| event.event).collect()
}

#[tokio::test]
async fn only_the_approved_call_runs_and_its_card_goes_on_to_say_so() {
    let team = Team::new().await;
    let call = |order| json!({ "tool": "refund", "arguments": { "order": order } });
    let (first, second, desk) = (team.submit(call(1)).await, team.submit(call(2)).await, team.desk().await);
    desk.choose(second, Action::Approve, "Go ahead").await.unwrap();
    let agent = team.client(&team.agent_key);
    let claimed = agent.claim(second.request, "worker", 30).await.unwrap();
    assert_eq!((claimed.arguments.unwrap().text(), claimed.reason.as_deref()), (r#"{"order":2}"#, Some("Go ahead")));
    assert_eq!(team.read(first).await.state.status, Status::Pending);

    let says = async |run| {
        until(run, async || (desk.card(second).await.ok()?.card.standing.run == Some(run)).then_some(())).await
    };
    says("Outcome unknown").await;
    let outcome = NewOutcome { claimant: Some("worker".into()), result: RunResult::Succeeded, text: None };
    agent.outcome(second.request, &outcome).await.unwrap();
    says("Ran").await;
    let haste = team.admin().insights(&Default::default()).await.unwrap().haste;
    assert_eq!((haste.timed, haste.hasty), (1, 0));
}

#[tokio::test]
async fn a_rejection_made_offline_survives_a_restart_and_is_delivered_once() {
    let (team, mut desk, target) = offline_with_a_request().await;
    desk.choose(target, Action::Reject, "Not today").await.unwrap();
    desk.seen().ahead = Duration::hours(1).0;
    desk.restart().await;
    desk.offline().await;
    let opened = desk.card(target).await.unwrap();
    assert_eq!((opened.card.status, opened.may_reject), (Status::Pending, false));
    assert!(opened.outgoing.unwrap().message.starts_with("Not sent yet."));

    team.plug_in();
    desk.sent().await;
    assert_eq!(desk.card(target).await.unwrap().card.status, Status::Rejected);
    assert_eq!(events(&team, target).await, [EventKind::Submitted, EventKind::Rejected]);
}

#[tokio::test]
async fn an_old_approval_asks_again_before_it_is_sent() {
    let (team, mut desk, target) = offline_with_a_request().await;
    desk.choose(target, Action::Approve, "").await.unwrap();
    desk.close().await;
    desk.seen().ahead = Duration::seconds(301).0;
    team.plug_in();
    desk.reopen();
    desk.delivery(Delivery::NeedsConfirming).await;
    desk.synced().await;
    assert!(desk.notified(1).await[0].body.ends_with("Do you still mean it?"));
    assert_eq!(team.read(target).await.state.status, Status::Pending);
    desk.confirm(target).await.unwrap();
    desk.sent().await;
    assert_eq!(team.read(target).await.state.status, Status::Approved);
    desk.notified(0).await;
}

#[tokio::test]
async fn an_unsent_decision_can_be_taken_back_and_a_sent_one_cannot() {
    let (team, desk, target) = offline_with_a_request().await;
    desk.choose(target, Action::Approve, "").await.unwrap();
    assert!(desk.choose(target, Action::Reject, "No").await.unwrap_err().message.contains("already decided"));
    desk.take_back(target).await.unwrap();
    desk.choose(target, Action::Reject, "No").await.unwrap();
    team.plug_in();
    desk.sent().await;
    assert_eq!(events(&team, target).await, [EventKind::Submitted, EventKind::Rejected]);
    assert_eq!(desk.take_back(target).await.unwrap_err().message, "It has already been sent.");
}

#[tokio::test]
async fn a_decision_that_lost_says_to_whom() {
    let (team, desk, target) = offline_with_a_request().await;
    desk.choose(target, Action::Approve, "").await.unwrap();
    team.decide(target, Action::Reject, "No").await;
    team.plug_in();
    let lost = desk.delivery(Delivery::Lost).await.message;
    assert_eq!(lost, "Your approval did not count. Rejected by ana@example.com.");
    until("word of it", async || desk.seen().up.values().any(|up| up.body == lost).then_some(())).await;
    desk.take_back(target).await.unwrap();
    desk.notified(0).await;

    let (team, desk, target) = offline_with_a_request().await;
    desk.choose(target, Action::Reject, "No").await.unwrap();
    team.server().skip_time(Duration::hours(25));
    team.plug_in();
    assert_eq!(
        desk.delivery(Delivery::Lost).await.message,
        "Your rejection did not count. Nobody answered, so it expired."
    );
}

#[tokio::test]
async fn a_lost_reply_is_neither_shown_as_done_nor_as_lost() {
    let team = Team::new().await;
    let (target, desk) = (team.ask("Refund").await, team.desk().await);
    team.link.lose_decision_replies(true);
    desk.choose(target, Action::Approve, "").await.unwrap();
    desk.offline().await;
    until("the doubt", async || {
        desk.delivery(Delivery::NotSent).await.message.contains("the reply was lost").then_some(())
    })
    .await;
    assert_eq!(desk.card(target).await.unwrap().card.status, Status::Pending);
    team.link.lose_decision_replies(false);
    team.plug_in();
    desk.sent().await;
    assert_eq!(events(&team, target).await, [EventKind::Submitted, EventKind::Approved]);
}

#[tokio::test]
async fn what_the_server_would_refuse_is_refused_at_once_and_none_of_a_batch_goes() {
    let (team, desk, target) = offline_with_a_request().await;
    let digest = team.read(target).await.state.digest;
    let decided = |action, reason: &str| Decided {
        target,
        decision: NewDecision { digest, action, reason: Some(reason.into()), answer: None, read_ms: None },
    };
    let refusal = async |bad| desk.decide(vec![decided(Action::Reject, "Fine"), bad]).await.unwrap_err();
    assert_eq!(
        refusal(decided(Action::Approve, "")).await.message,
        "Open each request before you approve or answer it."
    );
    desk.card(target).await.unwrap();
    assert!(refusal(decided(Action::Reject, " \n")).await.message.contains("needs a reason"));
    assert!(refusal(decided(Action::Answer, "")).await.message.contains("This is an action"));
    assert!(refusal(decided(Action::Approve, &"x".repeat(10_001))).await.message.contains("limit of 10000"));
    let mut stale = decided(Action::Approve, "");
    stale.decision.digest = Digest::default();
    assert_eq!(refusal(stale).await.code, Cause::Refused(Code::DigestMismatch));
    assert_eq!(desk.state().await.outbox, []);
}

#[tokio::test]
async fn two_approvals_need_two_people_and_never_the_one_who_asked() {
    let team = Team::new().await;
    let (desk, _) = (team.desk().await, team.add("cy", "reviewer").await);
    let other_device = Desk::joined(&team.invite("ben").await).await;
    let policy = json!({ "bar_requester": true, "rules": [{ "tool": "drop", "mode": "hold", "approvals": 2 }] });
    team.call("PUT", "/v1/agents/billing/policy", policy).await;
    let target = team.submit(json!({ "tool": "drop" })).await;
    other_device.notified(1).await;
    desk.queued(1).await;
    desk.choose(target, Action::Approve, "").await.unwrap();
    desk.sent().await;
    other_device.notified(0).await;
    let opened = other_device.card(target).await.unwrap();
    assert_eq!((opened.card.status, opened.may_approve, opened.may_reject), (Status::Pending, false, true));
    assert!(opened.why_not.unwrap().starts_with("You have approved it."));
    team.decide(target, Action::Approve, "").await;
    desk.ended(1).await;

    let own = team.submit(json!({ "tool": "drop", "requested_by": "Ben <Ben@Example.com>" })).await;
    assert!(desk.notified(1).await[0].buttons.iter().all(|button| button.label != "Approve"));
    assert!(desk.choose(own, Action::Approve, "").await.unwrap_err().message.starts_with("You asked for this"));
}

#[tokio::test]
async fn a_draft_survives_a_restart_and_goes_when_the_request_ends() {
    let team = Team::new().await;
    let (target, mut desk) = (team.ask("Refund").await, team.desk().await);
    let draft = Draft { reason: "Half a thou".into(), ..Draft::default() };
    desk.save_draft(target, draft.clone()).await.unwrap();
    desk.restart().await;
    assert_eq!(desk.card(target).await.unwrap().draft, draft);
    team.decide(target, Action::Approve, "").await;
    until("the draft to go", async || (desk.card(target).await.ok()?.draft == Draft::default()).then_some(())).await;
}
