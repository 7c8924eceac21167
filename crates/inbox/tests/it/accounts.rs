use std::sync::{Arc, Barrier};

use sayso_core::{problem::Code, request::Action};
use sayso_inbox::{
    Cause,
    api::{Connection, Delivery, Draft, QueueFilter},
};
use serde_json::{Value, json};

use crate::world::{Desk, Team, headings, until};

async fn signed_out(desk: &Desk) -> String {
    until("being signed out", async || match desk.account().await.connection {
        Connection::SignedOut { why } => Some(why.message),
        _ => None,
    })
    .await
}

#[tokio::test]
async fn an_untidy_invite_shows_its_server_and_joins_and_the_token_is_only_in_the_keyring() {
    let (team, mut desk) = (Team::new().await, Desk::new());
    let pasted = format!("  Join us: <{}>\r\n", team.add("ben", "reviewer").await);
    assert_eq!(desk.read_invite(pasted.clone()).await.unwrap().server, team.link.url);
    assert!(desk.state().await.accounts.is_empty());

    assert_eq!(desk.join(pasted).await.unwrap(), team.id);
    desk.restart().await;
    desk.synced().await;
    assert_eq!(desk.account().await.me.member.email, "ben@example.com");
    assert!(desk.seen().tokens[&team.id.to_string()].starts_with("sayso_member_"));
    assert!(desk.holds("ben@example.com") && !desk.holds("sayso_member_"));
    assert!(!serde_json::to_string(&desk.state().await).unwrap().contains("sayso_member_"));
    #[cfg(unix)]
    for file in desk.files() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0, "{file:?}");
    }
}

#[tokio::test]
async fn an_account_is_shown_only_once_its_token_is_in_the_keyring() {
    let (team, desk, prompt) = (Team::new().await, Desk::new(), Arc::new(Barrier::new(2)));
    desk.seen().keyring_prompt = Some(prompt.clone());
    let meet = || {
        let prompt = prompt.clone();
        tokio::task::spawn_blocking(move || prompt.wait())
    };
    let meanwhile = async {
        meet().await.unwrap();
        let shown = desk.state().await.accounts.len();
        meet().await.unwrap();
        shown
    };
    let (joined, shown) = tokio::join!(desk.join(team.add("ben", "reviewer").await), meanwhile);
    assert_eq!((joined.unwrap(), shown, desk.seen().tokens.len()), (team.id, 0, 1));
}

#[tokio::test]
async fn a_bad_invite_is_refused_with_its_cause() {
    let (team, desk) = (Team::new().await, Desk::new());
    let (used, unused) = (team.add("ben", "reviewer").await, team.add("cy", "reviewer").await);
    Desk::joined(&used).await;
    let refusal = async |invite: &str| desk.join(invite.into()).await.unwrap_err();
    assert!(refusal("hello").await.message.starts_with("This is not a whole invite link"));
    assert!(refusal(&used).await.message.contains("used"), "{}", refusal(&used).await);
    let plain = desk.read_invite("http://sayso.example.com/join#sayso_invite_x".into()).await.unwrap_err();
    assert!(plain.message.contains("plain http:// is for this computer only"));
    team.unplug();
    assert_eq!(refusal(&unused).await.code, Cause::Unreachable);
    assert!(desk.state().await.accounts.is_empty());
    team.plug_in();
    desk.join(unused).await.unwrap();
}

#[tokio::test]
async fn with_no_keyring_it_works_until_it_quits_and_can_try_again() {
    let (team, mut desk) = (Team::new().await, Desk::new());
    desk.seen().keyring_locked = true;
    desk.join(team.add("ben", "reviewer").await).await.unwrap();
    let notice = desk.notice("only until Sayso quits").await;
    assert!(notice.retry && notice.failure.code == Cause::Keyring);
    team.ask("Refund").await;
    desk.queued(1).await;
    assert!(!desk.holds("sayso_member_"));

    desk.seen().keyring_locked = false;
    desk.retry().await.unwrap();
    assert_eq!((desk.state().await.notices, desk.seen().tokens.len()), (vec![], 1));

    desk.seen().keyring_locked = true;
    desk.restart().await;
    assert_eq!(desk.offline().await.code, Cause::Keyring);
    assert_eq!(desk.queued(1).await, ["Refund"]);
    desk.seen().keyring_locked = false;
    desk.retry().await.unwrap();
    desk.synced().await;

    desk.seen().tokens.clear();
    desk.restart().await;
    assert!(signed_out(&desk).await.contains("The keyring holds no token"));
}

#[tokio::test]
async fn a_reviewer_who_is_lowered_to_auditor_keeps_no_arguments() {
    let team = Team::new().await;
    let secret = |title: &str| json!({ "tool": "log_in", "title": title, "arguments": { "password": "xyzzyplugh" } });
    team.past(secret("Before")).await;
    let (desk, pending) = (team.desk().await, team.submit(secret("Now")).await);
    desk.queued(1).await;
    desk.ended(1).await;
    desk.card(pending).await.unwrap();
    desk.save_draft(pending, Draft { reason: "xyzzyplugh is too weak".into(), ..Draft::default() }).await.unwrap();
    assert!(desk.holds("xyzzyplugh"));
    assert_eq!(desk.search("xyzzyplugh").await, ["Before"]);

    team.call("PATCH", "/v1/members/ben@example.com", json!({ "role": "auditor" })).await;
    until("the new role", async || (desk.account().await.me.permissions.len() == 2).then_some(())).await;
    desk.synced().await;
    assert_eq!((desk.queued(1).await, desk.ended(1).await), (vec!["Now".into()], vec!["Before".into()]));
    assert!(!desk.holds("xyzzyplugh"));
    assert!(desk.search("xyzzyplugh").await.is_empty());
    assert!(!format!("{:?}", desk.rows(pending, true, 0, 99).await.unwrap()).contains("xyzzy"));
    assert!(!desk.card(pending).await.unwrap().may_reject);
    assert_eq!(desk.choose(pending, Action::Approve, "").await.unwrap_err().code, Cause::Refused(Code::Forbidden));
    desk.notified(0).await;
}

#[tokio::test]
async fn leaving_a_group_drops_its_requests() {
    let team = Team::new().await;
    let desk = team.desk().await;
    let groups = async |name: &str, groups: Value| {
        team.call("PATCH", &format!("/v1/members/{name}@example.com"), json!({ "groups": groups })).await
    };
    groups("ana", json!(["payroll"])).await;
    let key = team.add_agent(json!({ "name": "payroll", "route": { "group": "payroll" } })).await;
    team.submit_as(&key, json!({ "title": "Raise for Zebulon" })).await;
    team.ask("Open to all").await;
    assert_eq!(desk.queued(1).await, ["Open to all"]);
    groups("ben", json!(["payroll"])).await;
    desk.queued(2).await;
    groups("ben", json!([])).await;
    assert_eq!(desk.queued(1).await, ["Open to all"]);
    assert!(!desk.holds("Zebulon"));
}

#[tokio::test]
async fn a_removed_member_keeps_nothing_and_hears_what_was_not_sent() {
    let team = Team::new().await;
    let target = team.submit(json!({ "tool": "pay", "arguments": { "iban": "xyzzyplugh" } })).await;
    let mut desk = team.desk().await;
    team.unplug();
    desk.offline().await;
    desk.choose(target, Action::Reject, "No").await.unwrap();
    team.call("DELETE", "/v1/members/ben@example.com", Value::Null).await;
    team.plug_in();
    assert!(signed_out(&desk).await.ends_with("Join again with a new invite or your sign-on link."));
    let lost = desk.delivery(Delivery::Lost).await.message;
    assert_eq!(lost, "Your rejection did not count. You were signed out before it could be sent.");
    until("the token to go", async || desk.seen().tokens.is_empty().then_some(())).await;
    assert!(!desk.holds("xyzzyplugh"));

    desk.restart().await;
    signed_out(&desk).await;
    desk.join(team.add("ben", "reviewer").await).await.unwrap();
    assert_eq!(desk.queued(1).await, ["pay"]);
}

#[tokio::test]
async fn several_organizations_share_one_queue_and_signing_out_forgets_one() {
    let (first, second) = (Team::new().await, Team::new().await);
    let mut desk = first.desk().await;
    desk.join(second.add("ben", "reviewer").await).await.unwrap();
    first.ask("Zebulon").await;
    let other = second.ask("Second").await;
    assert_eq!(desk.queued(2).await, ["Zebulon", "Second"]);
    let filter = QueueFilter { organization: Some(second.id), locate: Some(other), agent: None };
    let page = desk.queue(filter, 0, 9).await.unwrap();
    assert_eq!((page.position, headings(page)), (Some(0), vec!["Second".into()]));

    desk.sign_out(first.id).await.unwrap();
    assert!(!desk.holds("Zebulon"));
    assert_eq!(first.call("GET", "/v1/members", Value::Null).await["members"].to_string().matches("laptop").count(), 0);
    desk.restart().await;
    assert_eq!((desk.queued(1).await, desk.state().await.accounts.len()), (vec!["Second".into()], 1));
    assert_eq!(desk.seen().tokens.len(), 1);
}

#[tokio::test]
async fn one_members_decision_is_never_sent_as_anothers() {
    let team = Team::new().await;
    let (target, mut desk) = (team.ask("Refund").await, team.desk().await);
    desk.seen().keyring_locked = true;
    desk.restart().await;
    desk.offline().await;
    desk.choose(target, Action::Approve, "").await.unwrap();
    desk.join(team.invite("ana").await).await.unwrap();
    desk.synced().await;
    assert!(desk.delivery(Delivery::Lost).await.message.contains("You signed in as someone else"));
    assert!(team.read(target).await.state.decision.is_none());
}

#[tokio::test]
async fn a_damaged_store_is_set_aside_and_named() {
    let team = Team::new().await;
    let mut desk = team.desk().await;
    desk.close().await;
    for log in ["data/inbox.db-wal", "data/inbox.db-shm"] {
        std::fs::remove_file(desk.path(log)).ok();
    }
    std::fs::write(desk.path("data/inbox.db"), [7; 9000]).unwrap();
    desk.reopen();
    desk.notice("inbox.db.damaged. Join again").await;
    desk.join(team.invite("ben").await).await.unwrap();
    desk.synced().await;
}
