//! One organization on this device: what is saved of it, and how it stands now.

use parking_lot::Mutex;
use sayso_client::{Address, Client};
use sayso_core::{
    card::safe_line, ids::OrganizationId, members::Me, permissions::Permission, problem::Code, time::Time,
};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::{
    Cause, Result,
    api::{self, Connection, Notice, Progress},
    cache::Cache,
};

/// What is saved of an account. Its token is in the keyring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub me: Me,
    pub server: Address,
    pub this_computer: bool,
    /// Why it is signed out, if it is.
    pub signed_out: Option<String>,
    pub synced_at: Option<Time>,
    /// The last position and hash seen in its ledger.
    pub cursor: Option<String>,
    /// Whether the user has yet to dismiss the news that the ledger lost that position.
    pub diverged: bool,
}

pub(crate) struct Account {
    pub id: OrganizationId,
    pub record: Mutex<Record>,
    pub live: Mutex<Live>,
    pub cache: Cache,
    pub again: Notify,
    pub stop: CancellationToken,
}

pub(crate) struct Live {
    pub connection: Connection,
    pub token: Option<String>,
    /// Whether the token is only in memory.
    pub unkept: bool,
    pub client: Option<Client>,
    pub syncing: Option<Progress>,
    pub clock_offset: i64,
}

impl Account {
    pub fn me(&self) -> Me {
        self.record.lock().me.clone()
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.record.lock().me.permissions.contains(&permission)
    }

    pub fn name(&self) -> String {
        safe_line(&self.record.lock().me.organization)
    }

    pub fn connection(&self) -> Connection {
        self.live.lock().connection.clone()
    }

    pub fn is_online(&self) -> bool {
        self.live.lock().connection == Connection::Online
    }

    pub fn reconnect(&self) {
        self.again.notify_one();
    }

    pub fn client(&self) -> Result<Client> {
        let live = self.live.lock();
        match (&live.client, &live.connection) {
            (Some(client), _) => Ok(client.clone()),
            (None, Connection::Offline { why } | Connection::SignedOut { why }) => Err(why.clone()),
            (None, _) => Err(Cause::Unreachable.because("Sayso is still connecting. Try again in a moment")),
        }
    }

    pub fn describe(&self) -> api::Account {
        let Record { me, server, this_computer, synced_at, .. } = self.record.lock().clone();
        let (server, waiting) = (server.to_string(), self.cache.waiting_count());
        let Live { ref connection, syncing, clock_offset, .. } = *self.live.lock();
        api::Account {
            me,
            server,
            this_computer,
            connection: connection.clone(),
            synced_at,
            syncing,
            waiting,
            clock_offset,
        }
    }

    pub fn divergence(&self) -> Option<Notice> {
        let diverged = self.record.lock().diverged;
        diverged.then(|| {
            let failure = Cause::Refused(Code::HistoryChanged).because(format!(
                "the history on the server of {} differs from the one that this computer saw, as it does after a restore \
                 from a backup. Sayso has fetched it again. If nobody restored the server, tell an admin",
                self.name()
            ));
            Notice { id: format!("history {}", self.id), failure, retry: false }
        })
    }
}
