//! What the tray icon and its menu say.

use sayso_core::{card::Glance, permissions::Permission};

use crate::{
    Inbox,
    api::{Connection, Target},
    reading::in_order,
};

const MENU_ROWS: usize = 8;
const LABEL_CHARS: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub struct Tray {
    pub state: TrayState,
    /// How many requests wait for this reviewer.
    pub count: usize,
    /// The state in words, for the tooltip and the top of the menu.
    pub status: String,
    /// The first few of them.
    pub items: Vec<TrayItem>,
    pub paused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrayState {
    Idle,
    Waiting,
    Blocking,
    Offline,
    SignedOut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrayItem {
    pub target: Target,
    /// One line of plain, safe text.
    pub label: String,
}

impl Inbox {
    pub(crate) fn tray(&self) -> Tray {
        let accounts = self.accounts();
        let queue = in_order(&Vec::from_iter(accounts.iter().filter(|it| it.may(Permission::Resolve)).cloned()));
        let troubles = accounts.iter().filter_map(|account| match account.connection() {
            Connection::SignedOut { .. } => Some((TrayState::SignedOut, account.id, format!("Signed out of {}", account.name()))),
            Connection::Offline { .. } => Some((TrayState::Offline, account.id, format!("{} is offline", account.name()))),
            _ => None,
        });
        let troubles: Vec<_> = troubles.collect();
        // One organization's trouble must not hide another's requests, nor may old requests hide the trouble.
        let mut live = queue.iter().filter(|(target, _)| troubles.iter().all(|(_, id, _)| *id != target.organization)).peekable();
        let state = match (live.peek().is_some(), troubles.first()) {
            (true, _) if live.any(|(_, waiting)| waiting.state.blocking) => TrayState::Blocking,
            (true, _) => TrayState::Waiting,
            (false, Some((state, ..))) => *state,
            (false, None) if accounts.is_empty() => TrayState::SignedOut,
            (false, None) => TrayState::Idle,
        };
        let mut status: Vec<_> = troubles.into_iter().map(|(.., words)| words).collect();
        if accounts.is_empty() {
            status.push("Not set up yet".into());
        } else if status.is_empty() || !queue.is_empty() {
            status.insert(0, waiting(queue.len()));
        }
        let items = queue.iter().take(MENU_ROWS).map(|(target, it)| TrayItem { target: *target, label: label(&it.glance) });
        Tray { state, count: queue.len(), status: status.join(" · "), items: items.collect(), paused: !self.settings().notify }
    }
}

pub(crate) fn waiting(count: usize) -> String {
    match count {
        0 => "Nothing is waiting".into(),
        1 => "1 request is waiting".into(),
        _ => format!("{count} requests are waiting"),
    }
}

fn label(glance: &Glance) -> String {
    let preview = glance.preview.as_ref().map(|preview| format!(": {preview}"));
    let whole = format!("{} · {}{}", glance.agent, glance.heading, preview.unwrap_or_default());
    whole.char_indices().nth(LABEL_CHARS).map_or(whole.clone(), |(end, _)| format!("{}…", &whole[..end]))
}
