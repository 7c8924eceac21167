//! Which windows exist and what they are sent. One comes forward only when the user has asked for it.

use std::time::Duration;

use sayso_client::Link;
use sayso_core::card;
use tokio::time::{Instant, sleep};

use crate::{
    Cause, Failure, Inbox, Result,
    api::{Delivery, Place, Snapshot, Target, Visit, Window},
    inbox::next_change,
    shell::{Presence, Tray},
};

/// Starting a webview takes the processor from the notification, so it waits its turn.
const WARM_AFTER: Duration = Duration::from_millis(100);
/// An agent's next request often follows at once, so the popup outlives an empty queue by this long.
const LINGER: Duration = Duration::from_secs(10);
/// The least time between two snapshots.
const FRAME: Duration = Duration::from_millis(25);
/// A click on the tray icon takes the focus from the popup this long, at most, before it is reported as a click.
const SAME_CLICK: Duration = Duration::from_millis(300);
/// Someone who opens the popup this soon after a notification has come for that request.
const ANSWERING: Duration = Duration::from_secs(60);

/// What the desktop was last told.
#[derive(Default)]
struct Told {
    snapshot: Option<Snapshot>,
    tray: Option<Tray>,
    windows: [(Presence, u64); 2],
}

impl Inbox {
    pub(crate) async fn keep_presenting(self) {
        let (mut changes, mut told) = (self.watch(), Told::default());
        // Whether the hidden popup is loaded, and when that is to change.
        let (mut warm, mut due) = (false, None);
        loop {
            let (snapshot, tray, now) = (self.take_snapshot(), self.tray(), Instant::now());
            warm |= snapshot.popup.visible;
            let wanted = snapshot.popup.visible || tray.count > 0;
            due = (wanted != warm).then(|| due.unwrap_or(now + if wanted { WARM_AFTER } else { LINGER }));
            if due.is_some_and(|due| due <= now) {
                (warm, due) = (wanted, None);
            }
            let presence = |visit: &Visit, hidden| (if visit.visible { Presence::Shown } else { hidden }, visit.serial);
            let popup = presence(&snapshot.popup, if warm { Presence::Warm } else { Presence::Gone });
            let windows = [popup, presence(&snapshot.main, Presence::Gone)];
            if windows.iter().all(|(presence, _)| *presence == Presence::Gone) {
                self.state.lock().laid = None;
            }
            let tell = self.with_shell(move |shell| {
                // The snapshot goes first, so that a window never appears with what it showed last time.
                if told.snapshot.is_none_or(|old| Snapshot { serial: snapshot.serial, ..old } != snapshot) {
                    shell.desktop.publish(&snapshot);
                }
                for (window, (new, old)) in
                    [Window::Popup, Window::Main].into_iter().zip(windows.iter().zip(&told.windows))
                {
                    if new != old {
                        shell.desktop.present(window, new.0);
                    }
                }
                if told.tray.as_ref() != Some(&tray) {
                    shell.desktop.set_tray(&tray);
                }
                Told { snapshot: Some(snapshot), tray: Some(tray), windows }
            });
            told = tell.await.unwrap_or_default();
            sleep(FRAME).await;
            next_change(&mut changes, due).await;
        }
    }

    /// Acts on how the app was started, or started again: with a link, at login, or by hand.
    pub async fn launched(&self, link: Option<&str>, at_login: bool, again: bool) {
        let is_new = self.accounts().is_empty();
        match link.map(|link| (link, link.parse())) {
            Some((_, Ok(Link::Request(organization, request)))) => {
                self.visit(Window::Main, Place::Request { target: Target { organization, request }, reject: false });
            }
            // The window shows a link that cannot be read, with the reason.
            Some((link, _)) => self.visit(Window::Main, Place::Join { invite: link.into() }),
            None if again || is_new && !at_login => self.visit(Window::Main, Place::Inbox),
            None => {}
        }
        if again {
            return;
        }
        // At login the panel may start after the app.
        for _ in 0..if at_login { 10 } else { 0 } {
            if !self.with_shell(|shell| shell.desktop.has_tray()).await.unwrap_or(true) {
                sleep(Duration::from_secs(1)).await;
            }
        }
        if !self.look_around().await && !self.is_on_screen() {
            self.visit(Window::Main, Place::Inbox);
        }
    }

    /// Brings a window forward.
    pub fn visit(&self, window: Window, place: Place) {
        let mut state = self.state.lock();
        state.notified = None;
        // With no account there is only the first start to show, and that needs room.
        let visit = if window == Window::Popup && !state.accounts.is_empty() {
            &mut state.popup
        } else {
            state.popup.visible = false;
            &mut state.main
        };
        *visit = Visit { serial: visit.serial + 1, visible: true, place };
        self.changed();
    }

    /// A window has been closed, or the popup has lost the focus.
    pub fn left(&self, window: Window) {
        let mut state = self.state.lock();
        match window {
            Window::Popup if state.popup.visible => {
                (state.popup.visible, state.popup_left) = (false, Some(Instant::now().into()))
            }
            Window::Popup => return,
            Window::Main => state.main.visible = false,
        }
        self.changed();
    }

    /// For the tray icon and the shortcut.
    pub fn toggle_popup(&self) {
        let (visible, left, notified) = {
            let mut state = self.state.lock();
            (std::mem::take(&mut state.popup.visible), state.popup_left.take(), state.notified)
        };
        if visible || left.is_some_and(|left| left.elapsed() < SAME_CLICK) {
            self.changed();
        } else {
            let meant = notified.filter(|(target, at)| at.elapsed() < ANSWERING && self.pending(*target).is_some());
            self.visit(
                Window::Popup,
                meant.map_or(Place::Inbox, |(target, _)| Place::Request { target, reject: false }),
            );
        }
    }

    pub(crate) fn is_on_screen(&self) -> bool {
        let state = self.state.lock();
        state.popup.visible || state.main.visible
    }

    pub async fn show(&self, window: Window, place: Place) -> Result<()> {
        self.visit(window, place);
        Ok(())
    }

    pub async fn hide(&self, window: Window) -> Result<()> {
        self.left(window);
        self.state.lock().popup_left = None;
        Ok(())
    }

    pub async fn open_link(&self, url: String) -> Result<()> {
        let link =
            card::Link::parse(&url).ok_or_else(|| Failure::invalid("only http and https links can be opened"))?;
        let opened = self.with_shell(move |shell| shell.desktop.open_link(&link.url)).await?;
        opened.map_err(|why| Cause::System.because(format!("the browser cannot be opened: {why}")))
    }

    /// Quits, unless that would leave agents without a server or decisions unsent. Then it asks first.
    pub async fn ask_to_quit(&self) {
        let agents = self.local_agents().await;
        let unsent = self.all_outgoing().iter().filter(|outgoing| outgoing.delivery != Delivery::Lost).count();
        if agents.is_empty() && unsent == 0 {
            self.quit().await.ok();
        } else {
            self.visit(Window::Main, Place::Quit { agents, unsent });
        }
    }

    pub async fn quit(&self) -> Result<()> {
        self.with_shell(|shell| shell.desktop.exit()).await
    }
}
