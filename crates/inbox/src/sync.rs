//! Keeps an account's cache level with its server. Catching up is the same code as staying live.

use std::{convert::Infallible, sync::Arc, time::Duration};

use sayso_client::{Backoff, Client};
use sayso_core::{
    ledger::Cursor,
    limits::PAGE_ROWS,
    members::Me,
    permissions::Permission,
    problem::Code,
    request::{Request, RequestFilter, RequestPage, Status},
    time,
};
use tokio::time::{Instant, sleep, timeout};

use crate::{
    Cause, Inbox, Result,
    account::Account,
    api::{Connection, Progress, Target},
    cache::{Epoch, Position},
    inbox::next_change,
};

/// The long poll is short, so that a connection that has gone silent is soon found out.
const POLL_SECONDS: u64 = 10;
const OVERDUE: Duration = Duration::from_secs(POLL_SECONDS + 2);
/// How often the wall clock is compared with the timers, which stand still during sleep.
const TICK: Duration = Duration::from_secs(2);
/// A window fetches its lists again whenever it hears of more history, which would slow the fetching.
const PROGRESS_EVERY: Duration = Duration::from_millis(400);

/// One connection's work on one filling of the cache.
struct Follower<'a> {
    inbox: &'a Inbox,
    account: &'a Arc<Account>,
    client: Client,
    epoch: Epoch,
}

impl Inbox {
    pub(crate) async fn keep_in_sync(self, account: Arc<Account>) {
        let mut backoff = Backoff::default();
        while account.record.lock().signed_out.is_none() {
            let why = tokio::select! {
                Err(why) = self.sync(&account) => why,
                () = account.again.notified() => continue,
                () = self.woken() => {
                    self.set_connection(&account, Connection::Connecting);
                    continue;
                }
            };
            if account.is_online() {
                backoff = Backoff::default();
            }
            let mended = match why.code {
                Cause::SignedOut | Cause::Refused(Code::Unauthorized) => self.lose(&account, why).await,
                Cause::Refused(Code::HistoryChanged) => self.start_over(&account).await,
                Cause::Cancelled | Cause::Damaged => Ok(()),
                _ => Err(why),
            };
            // Asking a locked keyring again would prompt the user again.
            let asks_the_user = mended.as_ref().is_err_and(|why| why.code == Cause::Keyring);
            if let (Err(why), None) = (mended, account.record.lock().signed_out.clone()) {
                self.set_connection(&account, Connection::Offline { why });
            }
            let pause = if asks_the_user { Duration::MAX } else { backoff.next_pause() };
            timeout(pause, account.again.notified()).await.ok();
        }
    }

    fn set_connection(&self, account: &Account, connection: Connection) {
        if std::mem::replace(&mut account.live.lock().connection, connection.clone()) != connection {
            self.revised();
        }
    }

    async fn woken(&self) {
        loop {
            let before = self.shell.desktop.now();
            sleep(TICK).await;
            if (self.shell.desktop.now() - before).to_std() > 3 * TICK {
                return;
            }
        }
    }

    async fn start_over(&self, account: &Arc<Account>) -> Result<()> {
        self.set_connection(account, Connection::Connecting);
        self.wipe(account).await?;
        {
            let mut record = account.record.lock();
            (record.diverged, record.cursor) = (true, None);
        }
        self.changed();
        self.save(account).await
    }

    async fn sync(&self, account: &Arc<Account>) -> Result<Infallible> {
        if account.cache.position().scope.is_none() {
            self.with_cache(account, |cache| cache.load()).await?;
            self.revised();
        }
        let this_computer = account.record.lock().this_computer;
        if this_computer {
            self.start_local_server(Some(account)).await?;
        }
        let token = self.token(account).await?;
        // A new client, since the old one's connections may be dead without knowing it.
        let server = account.record.lock().server.clone();
        let client = Client::anonymous(server)?.with_token(&token)?;
        account.live.lock().client = Some(client.clone());
        if this_computer {
            self.spawn(&account.stop, self.shell.local_server.enroll(client.clone()));
        }

        let follower = Follower { inbox: self, account, client: client.with_retries(0), epoch: account.cache.epoch() };
        follower.greet().await?;
        if !account.cache.position().listed {
            follower.list_pending().await?;
        }
        tokio::select! {
            stopped = follower.follow_feed() => stopped,
            stopped = follower.keep_history() => stopped,
        }
    }

    /// Stores requests that came by any call.
    pub(crate) async fn ingest(
        &self,
        account: &Arc<Account>,
        epoch: Epoch,
        requests: Vec<Request>,
        advance: impl FnOnce(&mut Position) + Send + 'static,
    ) -> Result<()> {
        let any = !requests.is_empty();
        self.with_cache(account, move |cache| cache.put(epoch, requests, advance)).await?;
        if any {
            self.revised();
        }
        Ok(())
    }

    /// Saves the account, and forgets what was kept for requests that have ended, off the path of new ones.
    pub(crate) async fn keep_tidy(self, account: Arc<Account>) {
        let mut changes = self.watch();
        loop {
            next_change(&mut changes, Some(Instant::now() + Duration::from_secs(600))).await;
            sleep(Duration::from_secs(1)).await;
            let own = account.clone();
            let has_ended = move |target: &Target| {
                target.organization == own.id
                    && own.cache.position().listed
                    && own.cache.waiting_one(target.request).is_none()
            };
            let ended: Vec<_> = { self.state.lock().seen.clone() }.into_iter().filter(&has_ended).collect();
            self.state.lock().seen.retain(|target| ended.binary_search(target).is_err());
            let tidied = async {
                self.store.drafts.remove_where(has_ended.clone()).await?;
                self.store.notified.remove_where(has_ended).await?;
                self.save(&account).await
            };
            self.notice("saving", tidied.await.err(), false);
        }
    }
}

impl Follower<'_> {
    /// Learns who the member now is, and what time the server makes it.
    async fn greet(&self) -> Result<()> {
        let reply = self.client.call("GET", "/v1/me", None, None).await?;
        let strange = |_| Cause::Unreachable.because(format!("what answers at {} is not Sayso", self.client.server()));
        // The header counts whole seconds, so a small difference says nothing.
        let offset = reply.date.map(|date| (date - self.inbox.shell.desktop.now()).0 + 500);
        self.account.live.lock().clock_offset = offset.filter(|offset| offset.abs() > 2000).unwrap_or(0);
        self.meet(serde_json::from_str(&reply.body).map_err(strange)?).await
    }

    /// Fails, having deleted the cache, if that was filled when the member could read something else.
    async fn meet(&self, me: Me) -> Result<()> {
        let Self { inbox, account, .. } = *self;
        if me.organization_id != account.id {
            return Err(Cause::SignedOut.because("its token now belongs to another organization"));
        }
        let outgrown = account.cache.position().scope.is_some_and(|scope| scope != me.scope);
        if outgrown {
            inbox.set_connection(account, Connection::Connecting);
            inbox.wipe(account).await?;
        }
        if std::mem::replace(&mut account.record.lock().me, me.clone()) != me {
            inbox.revised();
        }
        if outgrown {
            if !account.may(Permission::Inspect) {
                inbox.forget_drafts(account.id).await?;
            }
            return Err(Cause::Cancelled.because("the member's permissions have changed"));
        }
        Ok(())
    }

    async fn page(&self, status: Option<Status>, page: Option<String>) -> Result<RequestPage> {
        Ok(self
            .client
            .requests(&RequestFilter { status, page, limit: Some(PAGE_ROWS), ..RequestFilter::default() })
            .await?)
    }

    async fn store(&self, requests: Vec<Request>, advance: impl FnOnce(&mut Position) + Send + 'static) -> Result<()> {
        self.inbox.ingest(self.account, self.epoch, requests, advance).await
    }

    async fn list_pending(&self) -> Result<()> {
        // An empty cache must not be a way to slip a rewritten history past this desktop.
        let Some(seen) = self.account.record.lock().cursor.clone() else { return self.list().await };
        self.client.changes(Some(&seen), 0).await?;
        self.list().await
    }

    async fn list(&self) -> Result<()> {
        let (scope, mut next) = (self.account.me().scope, None);
        self.store(Vec::new(), |position| position.scope = Some(scope)).await?;
        while self.account.may(Permission::View) {
            let RequestPage { requests, next_page, cursor } = self.page(Some(Status::Pending), next).await?;
            // The earliest cursor stays, also from a listing that was cut short, so the feed corrects every page.
            self.store(requests, |position| position.cursor = position.cursor.take().or(Some(cursor))).await?;
            next = next_page;
            if next.is_none() {
                break;
            }
        }
        self.store(Vec::new(), |position| position.listed = true).await
    }

    async fn follow_feed(&self) -> Result<Infallible> {
        let Self { inbox, account, client, .. } = self;
        let mut cursor = account.cache.position().cursor;
        let mut changes = client.changes(cursor.as_deref(), 0).await?;
        loop {
            self.meet(changes.me).await?;
            let moved = cursor.replace(changes.cursor) != cursor;
            if moved {
                let cursor = cursor.clone();
                self.store(changes.requests, |position| position.cursor = cursor).await?;
            }
            let is_first = {
                let mut record = account.record.lock();
                record.cursor = cursor.clone();
                record.synced_at.replace(inbox.shell.desktop.now()).is_none()
            };
            // Later times may be saved late, but a full cache must never claim that nothing was fetched.
            if is_first {
                inbox.save(account).await?;
            }
            inbox.set_connection(account, Connection::Online);
            let silent =
                |_| Cause::Unreachable.because(format!("the connection to {} has gone silent", client.server()));
            changes = timeout(OVERDUE, client.changes(cursor.as_deref(), POLL_SECONDS)).await.map_err(silent)??;
        }
    }

    async fn keep_history(&self) -> Result<Infallible> {
        let keep = self.inbox.settings().keep_history;
        let cutoff = || keep.map(|keep| self.inbox.shell.desktop.now() - keep);
        self.store(Vec::new(), move |position| {
            if position.kept.is_some_and(|kept| keep.is_none_or(|keep| keep > kept)) {
                (position.page, position.has_history) = (None, false);
            }
            position.kept = keep;
        })
        .await?;
        if !self.account.cache.position().has_history && self.account.may(Permission::View) {
            self.fetch_history(cutoff()).await?;
        }
        loop {
            while let (Some(cutoff), epoch) = (cutoff(), self.epoch)
                && self.inbox.with_cache(self.account, move |cache| cache.prune(epoch, cutoff)).await?
            {
                self.inbox.revised();
            }
            sleep(Duration::from_secs(3600)).await;
        }
    }

    async fn fetch_history(&self, cutoff: Option<time::Time>) -> Result<()> {
        let position = self.account.cache.position();
        let total = position.cursor.and_then(|cursor| cursor.parse::<Cursor>().ok()).map_or(0, |cursor| cursor.seq);
        self.set_progress(Some(Progress { done: 0, total }));
        let (mut page, mut told, epoch) = (Some(self.page(None, position.page).await?), None::<Instant>, self.epoch);
        while let Some(RequestPage { mut requests, next_page, .. }) = page {
            let is_kept = |request: &Request| cutoff.is_none_or(|cutoff| request.state.created_at >= cutoff);
            let next = next_page.filter(|_| requests.last().is_none_or(is_kept));
            let reached = requests.last().map(|request| request.state.id.seq);
            // What is pending came first, and the feed keeps it current.
            requests.retain(|request| request.state.status != Status::Pending && is_kept(request));
            let saved = next.clone();
            let advance = |position: &mut Position| (position.has_history, position.page) = (saved.is_none(), saved);
            let storing = self.inbox.with_cache(self.account, move |cache| cache.put(epoch, requests, advance));
            let fetching = async { if next.is_some() { self.page(None, next).await.map(Some) } else { Ok(None) } };
            ((), page) = tokio::try_join!(storing, fetching)?;
            if let Some(reached) = reached.filter(|_| told.is_none_or(|told| told.elapsed() > PROGRESS_EVERY)) {
                told = Some(Instant::now());
                self.set_progress(Some(Progress { done: total.saturating_sub(reached), total }));
            }
        }
        self.set_progress(None);
        Ok(())
    }

    fn set_progress(&self, progress: Option<Progress>) {
        self.account.live.lock().syncing = progress;
        self.inbox.revised();
    }
}
