//! A reviewer's computer: the real inbox, in a shell that takes notes instead of drawing.

use std::{
    collections::BTreeMap,
    fs,
    ops::Deref,
    path::PathBuf,
    sync::{Arc, Barrier},
    time::SystemTime,
};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::{Mutex, MutexGuard};
use sayso_client::{Client, Profiles};
use sayso_core::{
    agents::NewAgent,
    request::{Action, NewDecision},
    time::Time,
};
use sayso_inbox::{
    Failure, Inbox,
    api::{
        self, Connection, Decided, Delivery, HistoryFilter, Outgoing, QueueFilter, Settings, Snapshot, Target, Window,
    },
    shell::*,
};
use sayso_server::{Config, Server};
use tempfile::TempDir;

use super::until;

#[derive(Default)]
pub struct Seen {
    pub tokens: BTreeMap<String, String>,
    pub keyring_locked: bool,
    /// While it is set, the keyring waits with a token, as it does when it asks to be unlocked.
    pub keyring_prompt: Option<Arc<Barrier>>,
    pub no_tray: bool,
    /// Every notification that was ever shown, and those that are up.
    pub shown: Vec<Notification>,
    pub up: BTreeMap<u64, Notification>,
    pub snapshot: Option<Snapshot>,
    pub tray: Option<Tray>,
    pub popup: Presence,
    pub main: Presence,
    pub shortcut: Option<String>,
    pub links: Vec<String>,
    pub exited: bool,
    /// How far this computer's clock is ahead, in milliseconds.
    pub ahead: i64,
}

#[derive(Clone)]
struct Fake {
    seen: Arc<Mutex<Seen>>,
    home: Arc<TempDir>,
    server: Arc<Mutex<Option<Server>>>,
}

pub struct Desk {
    inbox: Inbox,
    fake: Fake,
}

impl Deref for Desk {
    type Target = Inbox;

    fn deref(&self) -> &Inbox {
        &self.inbox
    }
}

impl Desk {
    pub fn new() -> Self {
        let fake = Fake { seen: Arc::default(), home: Arc::new(tempfile::tempdir().unwrap()), server: Arc::default() };
        Self { inbox: fake.open(), fake }
    }

    pub async fn joined(invite: &str) -> Self {
        let desk = Self::new();
        desk.join(invite.into()).await.unwrap();
        desk.synced().await;
        desk
    }

    /// Starts the app again after `close`.
    pub fn reopen(&mut self) {
        self.inbox = self.fake.open();
    }

    pub async fn restart(&mut self) {
        self.close().await;
        self.reopen();
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.fake.seen.lock()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.fake.home.path().join(name)
    }

    pub async fn state(&self) -> Snapshot {
        self.snapshot().await.unwrap()
    }

    pub async fn account(&self) -> api::Account {
        self.state().await.accounts.remove(0)
    }

    pub async fn set(&self, change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        let mut settings = self.state().await.settings;
        change(&mut settings);
        self.save_settings(settings).await
    }

    pub async fn synced(&self) {
        let is_synced = |account: &api::Account| account.connection == Connection::Online && account.syncing.is_none();
        until("the sync", async || self.state().await.accounts.iter().all(is_synced).then_some(())).await;
    }

    pub async fn offline(&self) -> Failure {
        until("going offline", async || match self.account().await.connection {
            Connection::Offline { why } => Some(why),
            _ => None,
        })
        .await
    }

    /// The headings in the queue, once there are so many.
    pub async fn queued(&self, count: usize) -> Vec<String> {
        let page = async || self.queue(QueueFilter::default(), 0, 500).await.ok().filter(|page| page.total == count);
        headings(until(&format!("{count} in the queue"), page).await)
    }

    /// The headings in the history, once there are so many.
    pub async fn ended(&self, count: usize) -> Vec<String> {
        let page =
            async || self.history(HistoryFilter::default(), 0, 500).await.ok().filter(|page| page.total == count);
        headings(until(&format!("{count} in the history"), page).await)
    }

    pub async fn search(&self, text: &str) -> Vec<String> {
        headings(
            self.history(HistoryFilter { text: Some(text.into()), ..HistoryFilter::default() }, 0, 500).await.unwrap(),
        )
    }

    /// The notifications that are up, once there are so many.
    pub async fn notified(&self, count: usize) -> Vec<Notification> {
        let up = async || Some(Vec::from_iter(self.seen().up.values().cloned())).filter(|up| up.len() == count);
        until(&format!("{count} notifications"), up).await
    }

    pub async fn notice(&self, words: &str) -> api::Notice {
        until(words, async || self.state().await.notices.into_iter().find(|it| it.failure.message.contains(words)))
            .await
    }

    pub async fn delivery(&self, delivery: Delivery) -> Outgoing {
        let find = async || self.state().await.outbox.into_iter().find(|it| it.delivery == delivery);
        until(&format!("{delivery:?}"), find).await
    }

    pub async fn sent(&self) {
        until("an empty outbox", async || self.state().await.outbox.is_empty().then_some(())).await;
    }

    /// Opens the card and decides.
    pub async fn choose(&self, target: Target, action: Action, reason: &str) -> Result<(), Failure> {
        let digest = self.card(target).await?.card.digest;
        let decision = NewDecision { digest, action, reason: Some(reason.into()), answer: None, read_ms: Some(4321) };
        self.decide(vec![Decided { target, decision }]).await
    }

    /// Whether any of the inbox's files holds this text.
    pub fn holds(&self, text: &str) -> bool {
        let holds = |bytes: Vec<u8>| bytes.windows(text.len()).any(|part| part == text.as_bytes());
        self.files().iter().any(|file| fs::read(file).is_ok_and(holds))
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let folders = ["data", "data/caches"].into_iter().filter_map(|folder| fs::read_dir(self.path(folder)).ok());
        folders.flatten().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
    }
}

pub fn headings(page: api::Page) -> Vec<String> {
    page.rows.iter().map(|row| row.glance.heading.to_string()).collect()
}

impl Fake {
    fn open(&self) -> Inbox {
        let shell = Shell {
            folder: self.home.path().join("data"),
            profiles: Profiles::at(self.home.path().join("profiles")),
            device: "laptop".into(),
            keyring: Box::new(self.clone()),
            notifier: Box::new(self.clone()),
            desktop: Box::new(self.clone()),
            local_server: Box::new(self.clone()),
        };
        Inbox::open(shell).unwrap()
    }

    fn unlocked(&self) -> Done<MutexGuard<'_, Seen>> {
        Some(self.seen.lock()).filter(|seen| !seen.keyring_locked).ok_or("it is locked".into())
    }
}

impl Keyring for Fake {
    fn get(&self, name: &str) -> Done<Option<String>> {
        Ok(self.unlocked()?.tokens.get(name).cloned())
    }

    fn set(&self, name: &str, token: &str) -> Done {
        let prompt = self.seen.lock().keyring_prompt.take();
        // Once when the prompt is up, and once when it has been answered.
        prompt.iter().for_each(|prompt| _ = [prompt.wait(), prompt.wait()]);
        self.unlocked()?.tokens.insert(name.into(), token.into());
        Ok(())
    }

    fn delete(&self, name: &str) -> Done {
        self.unlocked()?.tokens.remove(name);
        Ok(())
    }
}

impl Notifier for Fake {
    fn show(&self, notification: Notification) {
        let mut seen = self.seen.lock();
        seen.up.insert(notification.id, notification.clone());
        seen.shown.push(notification);
    }

    fn close(&self, id: u64) {
        self.seen.lock().up.remove(&id);
    }
}

impl Desktop for Fake {
    fn publish(&self, snapshot: &Snapshot) {
        self.seen.lock().snapshot = Some(snapshot.clone());
    }

    fn set_tray(&self, tray: &Tray) {
        self.seen.lock().tray = Some(tray.clone());
    }

    fn present(&self, window: Window, presence: Presence) {
        let mut seen = self.seen.lock();
        *if window == Window::Popup { &mut seen.popup } else { &mut seen.main } = presence;
    }

    fn set_shortcut(&self, keys: Option<&str>) -> Done {
        if keys == Some("Alt+Tab") {
            return Err("another program has it".into());
        }
        self.seen.lock().shortcut = keys.map(String::from);
        Ok(())
    }

    fn set_start_at_login(&self, _: bool) -> Done {
        Err("it is not allowed here".into())
    }

    fn has_tray(&self) -> bool {
        !self.seen.lock().no_tray
    }

    fn check_notifications(&self) -> Done {
        Ok(())
    }

    fn open_link(&self, url: &str) -> Done {
        self.seen.lock().links.push(url.into());
        Ok(())
    }

    fn save_as(&self, name: &str) -> Option<PathBuf> {
        Some(self.home.path().join(name))
    }

    fn exit(&self) {
        self.seen.lock().exited = true;
    }

    fn now(&self) -> Time {
        Time(Time::from(SystemTime::now()).0 + self.seen.lock().ahead)
    }
}

impl LocalServer for Fake {
    fn start(&self, port: Option<u16>) -> Done<String> {
        let config = Config::new(format!("sqlite://{}/server.db", self.home.path().display()));
        let start = |port| Server::start(config.clone().listen(([127, 0, 0, 1], port).into()));
        Ok(self.server.lock().get_or_insert_with(|| start(port.unwrap_or(0)).or_else(|_| start(0)).unwrap()).url())
    }

    fn stop(&self) {
        self.server.lock().take();
    }

    fn invite(&self) -> Done<String> {
        let server = self.server.lock();
        let server = server.as_ref().unwrap();
        Ok(match server.organizations().unwrap().first() {
            Some(organization) => server.invite(organization.id, "me@localhost").unwrap().invite,
            None => server.create_organization("This computer", "me@localhost").unwrap().invite,
        })
    }

    fn enroll(&self, _: Client) -> BoxFuture<'static, ()> {
        async {}.boxed()
    }

    fn sample_agent(&self) -> NewAgent {
        NewAgent { name: "sample".into(), ..NewAgent::default() }
    }

    fn run_sample(&self, url: String, key: String, say: Box<dyn Fn(&str) + Send + Sync>) -> BoxFuture<'static, Done> {
        let run = async move {
            say(&format!("I am {}", Client::new(&url, &key).unwrap().own_agent().await.unwrap().name));
            Ok(())
        };
        run.boxed()
    }
}
