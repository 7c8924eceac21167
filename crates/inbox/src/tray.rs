//! What the tray icon and its menu say.

use sayso_core::{card::Glance, permissions::Permission};

use crate::{
    Inbox,
    api::{Connection, Delivery, Target},
    reading::in_order,
};

const MENU_ROWS: usize = 8;
const LABEL_CHARS: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub struct Tray {
    pub state: TrayState,
    /// How many requests wait for this reviewer.
    pub count: usize,
    /// Whether some organization is offline or signed out, which must show even while another's requests wait.
    pub troubled: bool,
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
        let mut queue = in_order(&Vec::from_iter(accounts.iter().filter(|it| it.may(Permission::Resolve)).cloned()));
        // What the reviewer has decided no longer waits for them, whether or not it has reached the server.
        let mut outbox = self.all_outgoing();
        outbox.retain(|outgoing| matches!(outgoing.delivery, Delivery::Sending | Delivery::NotSent));
        let members: Vec<_> = accounts.iter().map(|account| Some(account.me().member.id)).collect();
        queue.retain(|(target, waiting)| {
            outbox.binary_search_by_key(target, |outgoing| outgoing.target).is_err()
                && !waiting.state.approvals.iter().any(|approval| members.contains(&approval.member_id))
        });
        let troubles = accounts.iter().filter_map(|account| match account.connection() {
            Connection::SignedOut { .. } => {
                Some((TrayState::SignedOut, account.id, format!("Signed out of {}", account.name())))
            }
            Connection::Offline { .. } => {
                Some((TrayState::Offline, account.id, format!("{} is offline", account.name())))
            }
            _ => None,
        });
        let troubles: Vec<_> = troubles.collect();
        // One organization's trouble must not hide another's requests, nor may old requests hide the trouble.
        let mut live =
            queue.iter().filter(|(target, _)| troubles.iter().all(|(_, id, _)| *id != target.organization)).peekable();
        let state = match (live.peek().is_some(), troubles.first()) {
            (true, _) if live.any(|(_, waiting)| waiting.state.blocking) => TrayState::Blocking,
            (true, _) => TrayState::Waiting,
            (false, Some((state, ..))) => *state,
            (false, None) if accounts.is_empty() => TrayState::SignedOut,
            (false, None) => TrayState::Idle,
        };
        let troubled = !troubles.is_empty();
        let mut status: Vec<_> = troubles.into_iter().map(|(.., words)| words).collect();
        if accounts.is_empty() {
            status.push("Not set up yet".into());
        } else if status.is_empty() || !queue.is_empty() {
            status.insert(0, waiting(queue.len()));
        }
        match outbox.iter().filter(|outgoing| outgoing.delivery == Delivery::NotSent).count() {
            0 => {}
            count => status.push(format!("{count} not sent yet")),
        }
        let items =
            queue.iter().take(MENU_ROWS).map(|(target, it)| TrayItem { target: *target, label: label(&it.glance) });
        Tray {
            state,
            count: queue.len(),
            troubled,
            status: status.join(" · "),
            items: items.collect(),
            paused: !self.settings().notify,
        }
    }
}

fn waiting(count: usize) -> String {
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
