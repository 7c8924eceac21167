//! Joining organizations, leaving them, and forgetting what they held.

use std::sync::Arc;

use parking_lot::Mutex;
use sayso_client::{Client, Entrance, Invite};
use sayso_core::{ids::OrganizationId, problem::Problem, time::Time};
use tokio::sync::Notify;

use crate::{
    Cause, Failure, Inbox, Result,
    account::{Account, Live, Record},
    api::{Connection, Invitation},
    cache::Cache,
    inbox::blocking,
};

impl Inbox {
    pub(crate) fn accounts(&self) -> Vec<Arc<Account>> {
        self.state.lock().accounts.values().cloned().collect()
    }

    pub(crate) fn account(&self, id: OrganizationId) -> Result<Arc<Account>> {
        self.state
            .lock()
            .accounts
            .get(&id)
            .cloned()
            .ok_or_else(|| Problem::not_found("organization on this computer").into())
    }

    /// Starts the tasks of an account. `unkept` says that the keyring would not take the token.
    pub(crate) fn follow(&self, record: Record, token: Option<String>, unkept: bool) {
        let id = record.me.organization_id;
        let signed_out =
            record.signed_out.as_ref().map(|why| Connection::SignedOut { why: Cause::SignedOut.because(why) });
        let connection = signed_out.unwrap_or(Connection::Connecting);
        let client = token.as_ref().and_then(|token| Client::new(&record.server.to_string(), token).ok());
        let account = Arc::new(Account {
            id,
            live: Mutex::new(Live { connection, unkept, token, client, syncing: None, clock_offset: 0 }),
            record: Mutex::new(record),
            cache: Cache::at(self.shell.folder.join("caches").join(format!("{id}.db"))),
            again: Notify::new(),
            stop: self.closing.child_token(),
        });
        self.state.lock().accounts.insert(id, account.clone());
        self.spawn(&account.stop, self.clone().keep_in_sync(account.clone()));
        self.spawn(&account.stop, self.clone().keep_sending(account.clone()));
        self.spawn(&account.stop, self.clone().keep_tidy(account.clone()));
        self.revised();
    }

    /// Saves an account as it now stands, unless it has been removed or replaced.
    pub(crate) async fn save(&self, account: &Arc<Account>) -> Result<()> {
        let (account, closing) = (account.clone(), self.closing.is_cancelled());
        let current = move || {
            (closing || !account.stop.is_cancelled()).then(|| (account.id, Some(account.record.lock().clone())))
        };
        self.store.accounts.change(move |_| Ok(Vec::from_iter(current()))).await
    }

    pub async fn read_invite(&self, invite: String) -> Result<Invitation> {
        let Invite { server, entrance } = invite.parse()?;
        Ok(Invitation { server: server.to_string(), single_sign_on: matches!(entrance, Entrance::SingleSignOn(_)) })
    }

    pub async fn join(&self, invite: String) -> Result<OrganizationId> {
        self.sign_in(invite.parse()?, false).await
    }

    pub async fn cancel_join(&self) -> Result<()> {
        std::mem::take(&mut self.state.lock().joining).cancel();
        Ok(())
    }

    pub(crate) async fn sign_in(&self, invite: Invite, this_computer: bool) -> Result<OrganizationId> {
        let (joining, no_browser) = (self.state.lock().joining.child_token(), Mutex::new(None));
        let open_browser = |page: &str| {
            if let Err(why) = self.shell.desktop.open_link(page) {
                *no_browser.lock() =
                    Some(Cause::System.because(format!("the browser cannot be opened to sign in: {why}")));
                joining.cancel();
            }
        };
        let signing_in = invite.sign_in(Some(self.shell.device.clone()), open_browser);
        let cancelled =
            || no_browser.lock().take().unwrap_or_else(|| Cause::Cancelled.because("signing in was cancelled"));
        let signed_in = joining.run_until_cancelled(signing_in).await.ok_or_else(cancelled)??;

        let _arranging = self.arranging.lock().await;
        let (me, server, id) = (signed_in.me.clone(), invite.server, signed_in.me.organization_id);
        let mut record =
            Record { me, server, this_computer, signed_out: None, synced_at: None, cursor: None, diverged: false };
        let earlier = self.account(id).ok().map(|account| (account.record.lock().clone(), account.clone()));
        if let Some((old, account)) = &earlier {
            // Any server can claim any id, and must not be able to push a working account out.
            if old.server != record.server && old.signed_out.is_none() && !this_computer {
                return Err(Failure::invalid(format!(
                    "you are already signed in to {} at {}. If it has moved, sign out there first and ask for a new invite",
                    account.name(),
                    old.server
                )));
            }
            record = Record { cursor: old.cursor.clone(), this_computer: this_computer || old.this_computer, ..record };
        }
        self.store.accounts.put(id, Some(record.clone())).await?;
        if let Some((old, account)) = earlier {
            account.stop.cancel();
            self.revoke(&account).await;
            account.cache.close();
            // Another member's decisions must not go out under this one's name.
            if old.me.member.id != record.me.member.id {
                self.forget_contents(&account, "you signed in as someone else").await?;
            }
            self.store.accounts.put(id, Some(record.clone())).await?;
        }
        // The invite is used up, so an account that has been shown must outlast a crash.
        let kept = self.keep(&record, signed_in.token.clone()).await;
        self.follow(record, Some(signed_in.token), !kept);
        Ok(id)
    }

    pub async fn sign_out(&self, organization: OrganizationId) -> Result<()> {
        let _arranging = self.arranging.lock().await;
        let account = self.account(organization)?;
        account.stop.cancel();
        self.state.lock().accounts.remove(&organization);
        if !self.revoke(&account).await {
            let message = format!(
                "this computer has forgotten {}, but its server could not be told. Ask an admin to revoke the device {:?}",
                account.name(),
                self.shell.device
            );
            self.notice(&format!("revoke {organization}"), Some(Cause::Unreachable.because(message)), false);
        }
        account.cache.close();
        self.forget_token(&account).await;
        self.forget_contents(&account, "you signed out").await?;
        self.store.outbox.remove_where(move |target| target.organization == organization).await?;
        self.store.accounts.put(organization, None).await?;
        if account.record.lock().this_computer {
            self.stop_sample().await?;
            self.with_shell(|shell| shell.local_server.stop()).await?;
        }
        self.revised();
        Ok(())
    }

    /// The token no longer works, so drop all that the member may no longer read.
    pub(crate) async fn lose(&self, account: &Arc<Account>, why: Failure) -> Result<()> {
        let way_in = match account.record.lock().this_computer {
            true => "Choose “Use on this computer” again",
            false => "Join again with a new invite or your sign-on link",
        };
        let why = Cause::SignedOut.because(format!("{why} {way_in}"));
        account.record.lock().signed_out = Some(why.message.clone());
        let forgotten = self.forget_contents(account, "you were signed out").await;
        account.live.lock().connection = Connection::SignedOut { why };
        self.revised();
        self.forget_token(account).await;
        self.save(account).await.and(forgotten)
    }

    async fn forget_contents(&self, account: &Arc<Account>, because: &str) -> Result<()> {
        let id = account.id;
        self.wipe(account).await?;
        self.lose_unsent(id, because).await?;
        self.store.notified.remove_where(move |target| target.organization == id).await?;
        self.forget_drafts(id).await
    }

    /// A draft may quote arguments.
    pub(crate) async fn forget_drafts(&self, id: OrganizationId) -> Result<()> {
        self.store.drafts.remove_where(move |target| target.organization == id).await?;
        self.store.drafts.scrub().await
    }

    /// Deletes an account's cache.
    pub(crate) async fn wipe(&self, account: &Arc<Account>) -> Result<()> {
        let account = account.clone();
        let wiped = blocking(move || account.cache.wipe()).await;
        self.state.lock().laid = None;
        self.revised();
        wiped
    }

    /// Uses an account's cache. One that proves to be damaged is deleted and fetched again.
    pub(crate) async fn with_cache<T: Send + 'static>(
        &self,
        account: &Arc<Account>,
        work: impl FnOnce(&Cache) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let own = account.clone();
        match blocking(move || work(&own.cache)).await {
            Err(failure) if failure.code == Cause::Damaged => {
                self.wipe(account).await?;
                let failure = Cause::Damaged.because(format!(
                    "this computer's copy of the requests of {} was damaged, so Sayso deleted it and fetches it again \
                     from the server. No decision was lost",
                    account.name()
                ));
                self.notice(&format!("cache {}", account.id), Some(failure.clone()), false);
                account.reconnect();
                Err(failure)
            }
            done => done,
        }
    }

    pub async fn set_away(&self, organization: OrganizationId, until: Option<Time>) -> Result<()> {
        let account = self.account(organization)?;
        let me = account.client()?.set_away(until).await?;
        account.record.lock().me.member.away_until = me.member.away_until;
        self.changed();
        Ok(())
    }
}
