//! What a window can ask for.

use sayso_core::{
    audit::{ExportFilter, Verification},
    card::Text,
    ids::OrganizationId,
    policy::Policy,
    request::NewDecision,
    time::Time,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Draft, Facets, HistoryFilter, Opened, Page, Place, QueueFilter, Rows, Settings, Snapshot, Target, Undecided, Window,
};
use crate::{Failure, Inbox};

/// Each line is a variant of [`Command`], a field of [`Replies`], and the method of [`Inbox`] that answers it.
macro_rules! commands {
    ($($(#[doc = $doc:literal])* $name:ident($($field:ident: $type:ty),*) -> $reply:ty;)+) => {
        #[derive(Debug, Deserialize, TS)]
        #[serde(tag = "command")]
        #[expect(non_camel_case_types, reason = "each is named as its method is")]
        pub enum Command {
            $($(#[doc = $doc])* $name { $($field: $type),* }),+
        }

        /// The reply to each command.
        #[derive(TS)]
        pub struct Replies {
            $($(#[doc = $doc])* pub $name: $reply),+
        }

        impl Inbox {
            /// Answers a window's command, in JSON.
            pub async fn handle(&self, command: Command) -> Result<String, Failure> {
                match command {
                    $(Command::$name { $($field),* } => {
                        let reply: $reply = self.$name($($field),*).await?;
                        Ok(serde_json::to_string(&reply)?)
                    })+
                }
            }
        }
    };
}

commands! {
    /// The present state. Later ones come as the event `snapshot`.
    snapshot() -> Snapshot;

    /// Starts the server inside the app, with the user as its admin, and saves the default agent profile.
    use_this_computer() -> OrganizationId;
    /// Reads a pasted link without connecting, so that its server can be shown first.
    read_invite(invite: String) -> Invitation;
    /// Signs in. With single sign-on it opens the browser, and answers once that has come back.
    join(invite: String) -> OrganizationId;
    /// Ends a `join` that is waiting for the browser.
    cancel_join() -> ();
    /// Revokes the token, and forgets the account, its cache, its drafts and its unsent decisions.
    sign_out(organization: OrganizationId) -> ();
    /// Tries the keyring, the servers and the disk again now.
    retry() -> ();
    /// Takes down a notice.
    dismiss(notice: String) -> ();
    /// Null means back.
    set_away(organization: OrganizationId, until: Option<Time>) -> ();
    /// Replaces the settings, or refuses them and changes nothing.
    save_settings(settings: Settings) -> ();
    /// Starts the sample agent on this computer's server. What it says appears in the snapshot.
    start_sample() -> ();
    stop_sample() -> ();

    /// What is pending: first what will go ahead by itself soonest, then the oldest.
    queue(filter: QueueFilter, offset: usize, limit: usize) -> Page;
    /// What has ended, newest first.
    history(filter: HistoryFilter, offset: usize, limit: usize) -> Page;
    /// The values that the filters can take.
    facets(organization: Option<OrganizationId>) -> Facets;
    /// A request's card. Nothing can be approved or answered before its card has been fetched.
    card(target: Target) -> Opened;
    /// Those of some requests that this member may still decide.
    undecided(targets: Vec<Target>) -> Vec<Undecided>;
    /// A range of a card's rows, as a tree or as the raw text.
    rows(target: Target, raw: bool, offset: usize, limit: usize) -> Rows;
    /// Keeps what has been typed on a card until the request ends.
    save_draft(target: Target, draft: Draft) -> ();

    /// Puts decisions in the outbox, all or none. Their fate shows as `outgoing` on each row and card.
    decide(decisions: Vec<Decided>) -> ();
    /// Takes an unsent decision back, or clears away one that lost.
    take_back(target: Target) -> ();
    /// Sends an approval or answer that has waited too long to be sent unasked.
    confirm(target: Target) -> ();

    /// A call of the administration pages, such as `GET /v1/agents`. JSON passes as text both ways. A refusal is a
    /// failure with the server's code.
    call(organization: OrganizationId, method: String, path: String, body: Option<String>, if_match: Option<String>) -> Called;
    /// Any untrusted text, such as a tool's name, as one line with its hidden characters marked.
    mark(text: String) -> Text;
    /// What changes from one policy to another, a sentence each.
    differences(before: Box<Policy>, after: Box<Policy>) -> Vec<String>;
    /// Has the server check its ledger, and checks that the ledger still holds the last hash seen here.
    verify(organization: OrganizationId) -> Verification;
    /// Asks where to save, and saves. Null if the user cancelled.
    export(what: Exportable) -> Option<Exported>;

    /// Shows a window. Opening the main one hides the popup.
    show(window: Window, place: Place) -> ();
    /// Hides the popup, or closes the main window.
    hide(window: Window) -> ();
    /// Opens an `http` or `https` link in the browser.
    open_link(url: String) -> ();
    /// Quits without asking again.
    quit() -> ();
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Invitation {
    pub server: String,
    pub single_sign_on: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Decided {
    pub target: Target,
    pub decision: NewDecision,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Called {
    pub status: u16,
    pub etag: Option<String>,
    pub body: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Exportable {
    /// A CSV of the History page under a filter, made from the cache.
    History { filter: HistoryFilter },
    /// The ledger's entries, which can be verified.
    Ledger { organization: OrganizationId, filter: ExportFilter },
    /// The server's report, with a row for each request.
    Report { organization: OrganizationId, filter: ExportFilter },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Exported {
    pub path: String,
    pub rows: u64,
}
