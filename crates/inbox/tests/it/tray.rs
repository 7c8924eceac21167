//! The tray, and which windows exist.

use sayso_core::request::Action;
use sayso_inbox::{
    Cause,
    api::{Place, Window},
    shell::{Presence, Tray, TrayState},
};
use serde_json::json;

use crate::world::{Desk, Team, until};

async fn tray(desk: &Desk, state: TrayState, count: usize) -> Tray {
    until(&format!("{state:?}"), async || {
        desk.seen().tray.clone().filter(|tray| (tray.state, tray.count) == (state, count))
    })
    .await
}

async fn windows(desk: &Desk, popup: Presence, main: Presence) {
    let are_so = async || Some(desk.seen()).filter(|seen| (seen.popup, seen.main) == (popup, main)).map(drop);
    until(&format!("{popup:?} and {main:?}"), are_so).await;
}

#[tokio::test]
async fn the_tray_tells_the_state_and_lists_what_waits_in_safe_text() {
    let (team, desk) = (Team::new().await, Desk::new());
    assert_eq!(tray(&desk, TrayState::SignedOut, 0).await.status, "Not set up yet");
    desk.join(team.add("ben", "reviewer").await).await.unwrap();
    assert_eq!(tray(&desk, TrayState::Idle, 0).await.status, "Nothing is waiting");
    team.submit(json!({ "tool": "shell", "title": "Run\u{1b}[2K\n", "arguments": { "command": "cp a\u{202e}b c" } }))
        .await;
    let label = tray(&desk, TrayState::Waiting, 1).await.items.remove(0).label;
    assert!(label.starts_with("billing · Run") && label.contains("cp a"), "{label}");
    assert!(!label.contains(['\u{1b}', '\n', '\u{202e}']), "{label}");
    let blocking = team.submit(json!({ "title": "🙂".repeat(1000), "impact": 95 })).await;
    assert_eq!(tray(&desk, TrayState::Blocking, 2).await.items[1].label.chars().count(), 73);
    team.unplug();
    assert_eq!(tray(&desk, TrayState::Offline, 2).await.status, "2 requests are waiting · Acme is offline");

    let other = Team::new().await;
    desk.join(other.add("ben", "reviewer").await).await.unwrap();
    other.ask("From the one that is online").await;
    assert!(tray(&desk, TrayState::Waiting, 3).await.troubled);
    desk.choose(blocking, Action::Reject, "No").await.unwrap();
    assert_eq!(
        tray(&desk, TrayState::Waiting, 2).await.status,
        "2 requests are waiting · Acme is offline · 1 not sent yet"
    );
}

#[tokio::test]
async fn a_webview_exists_only_while_something_waits_and_never_comes_forward_by_itself() {
    let team = Team::new().await;
    let desk = team.desk().await;
    desk.launched(None, false, false).await;
    tray(&desk, TrayState::Idle, 0).await;
    windows(&desk, Presence::Gone, Presence::Gone).await;
    let target = team.ask("Refund").await;
    windows(&desk, Presence::Warm, Presence::Gone).await;
    assert_eq!(desk.seen().snapshot.as_ref().map(|it| (it.popup.serial, it.accounts[0].waiting)), Some((0, 1)));

    desk.notified(1).await;
    desk.toggle_popup();
    windows(&desk, Presence::Shown, Presence::Gone).await;
    assert_eq!(desk.state().await.popup.place, Place::Request { target, reject: false });
    // A click on the icon first takes the focus away, and must not then open the popup again.
    desk.left(Window::Popup);
    desk.toggle_popup();
    windows(&desk, Presence::Warm, Presence::Gone).await;
    team.decide(target, Action::Approve, "").await;
    windows(&desk, Presence::Gone, Presence::Gone).await;
}

#[tokio::test]
async fn a_link_is_offered_and_never_joined_unasked() {
    let (team, desk) = (Team::new().await, Desk::new());
    let invite = team.add("ben", "reviewer").await;
    desk.launched(Some(&invite), false, false).await;
    windows(&desk, Presence::Gone, Presence::Shown).await;
    let state = desk.state().await;
    assert_eq!((state.main.place, state.accounts), (Place::Join { invite }, vec![]));

    let target = team.ask("Refund").await;
    desk.launched(Some(&format!("sayso://request/{}/{}", team.id, target.request)), false, true).await;
    assert_eq!(desk.state().await.main.place, Place::Request { target, reject: false });
}

#[tokio::test]
async fn with_no_tray_the_main_window_opens_and_closing_it_does_not_quit() {
    let team = Team::new().await;
    let desk = team.desk().await;
    desk.seen().no_tray = true;
    desk.launched(None, false, false).await;
    assert_eq!(desk.notice("no tray icons").await.failure.code, Cause::NoTray);
    windows(&desk, Presence::Gone, Presence::Shown).await;
    desk.left(Window::Main);
    windows(&desk, Presence::Gone, Presence::Gone).await;
    assert!(!desk.seen().exited);
    desk.ask_to_quit().await;
    assert!(desk.seen().exited);
}

#[tokio::test]
async fn only_web_links_open() {
    let desk = Desk::new();
    for link in ["file:///etc/passwd", "javascript:alert(1)", "sayso://join", ""] {
        assert_eq!(desk.open_link(link.into()).await.unwrap_err().message, "Only http and https links can be opened.");
    }
    desk.open_link("https://example.com/c/81".into()).await.unwrap();
    assert_eq!(desk.seen().links, ["https://example.com/c/81"]);
}

#[tokio::test]
async fn settings_that_the_system_refuses_change_nothing() {
    let mut desk = Desk::new();
    desk.set(|settings| settings.shortcut = Some(" Alt + K".into())).await.unwrap();
    let refusal = desk.set(|settings| settings.shortcut = Some("Alt+Tab".into())).await.unwrap_err();
    assert_eq!(refusal.message, "The shortcut cannot be used (another program has it). Choose another in Settings.");
    desk.set(|settings| (settings.shortcut, settings.start_at_login) = (None, true)).await.unwrap_err();
    assert_eq!(desk.seen().shortcut.as_deref(), Some("Alt+K"));
    desk.restart().await;
    assert_eq!(desk.state().await.settings.shortcut.as_deref(), Some("Alt+K"));
}
