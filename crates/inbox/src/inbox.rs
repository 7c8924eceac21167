//! The inbox itself: its state, its beginning and end, and its notices.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    ops::Deref,
    sync::Arc,
};

use parking_lot::Mutex;
use sayso_core::ids::OrganizationId;
use tokio::{runtime::Handle, sync::watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Cause, Failure, Result,
    account::Account,
    api::{Notice, Progress, Sample, Settings, Snapshot, Target, Visit},
    reading::Laid,
    settings::refused_shortcut,
    shell::{Done, Shell},
    store::{Store, beside, delete_database},
};

/// A reviewer's side. Clones share it.
#[derive(Clone)]
pub struct Inbox(Arc<Shared>);

pub struct Shared {
    pub(crate) shell: Shell,
    pub(crate) store: Store,
    pub(crate) state: Mutex<State>,
    /// Held while an account is added or removed, or the settings are replaced.
    pub(crate) arranging: tokio::sync::Mutex<()>,
    pub(crate) closing: CancellationToken,
    changes: watch::Sender<()>,
    tasks: TaskTracker,
    runtime: Handle,
}

/// No other lock is taken while this one is held.
#[derive(Default)]
pub(crate) struct State {
    pub accounts: BTreeMap<OrganizationId, Arc<Account>>,
    pub popup: Visit,
    pub main: Visit,
    pub sample: Sample,
    pub sampling: CancellationToken,
    pub joining: CancellationToken,
    pub exporting: Option<Progress>,
    /// The card that was fetched last.
    pub laid: Option<Arc<Laid>>,
    /// The pending requests whose cards have been fetched.
    pub seen: BTreeSet<Target>,
    /// When the popup last hid because the user clicked elsewhere.
    pub popup_left: Option<std::time::Instant>,
    /// The request that was notified last, and when, unless a window has been opened since.
    pub notified: Option<(Target, std::time::Instant)>,
    notices: BTreeMap<String, Notice>,
    serial: u64,
    revision: u64,
}

impl Deref for Inbox {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Inbox {
    /// Reads what was saved, and starts following each account. Call it inside a tokio runtime.
    pub fn open(shell: Shell) -> Result<Self> {
        let path = shell.folder.join("inbox.db");
        let (store, damaged) = match Store::open(&path) {
            Err(failure) if failure.code == Cause::Damaged => {
                fs::rename(&path, beside(&path, ".damaged"))?;
                delete_database(&path)?;
                // With their accounts forgotten, nothing would ever delete them.
                fs::remove_dir_all(shell.folder.join("caches")).ok();
                (Store::open(&path)?, true)
            }
            opened => (opened?, false),
        };
        let (state, arranging, closing, changes, tasks) = Default::default();
        let inbox = Self(Arc::new(Shared {
            shell,
            store,
            state,
            arranging,
            closing,
            changes,
            tasks,
            runtime: Handle::current(),
        }));
        if damaged {
            let message = format!(
                "the file that held your organizations and unsent decisions was damaged, and is now {}.damaged. \
                 Join again, and check whether your last decisions arrived",
                path.display()
            );
            inbox.notice("store", Some(Cause::Damaged.because(message)), false);
        }
        let records = inbox.store.accounts.all().clone();
        records.into_values().for_each(|record| inbox.follow(record, None, false));
        inbox.spawn(&inbox.closing, inbox.clone().keep_presenting());
        inbox.spawn(&inbox.closing, inbox.clone().keep_notifying());
        Ok(inbox)
    }

    /// Takes down the notifications, saves, and stops this computer's server.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        for account in self.accounts() {
            self.save(&account).await.ok();
            self.revoke_if_unkept(&account).await;
            account.cache.close();
        }
        self.with_shell(|shell| shell.local_server.stop()).await.ok();
    }

    /// Runs `task` until it ends or `stop` is cancelled.
    pub(crate) fn spawn(&self, stop: &CancellationToken, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn_on(stop.clone().run_until_cancelled_owned(task), &self.runtime);
    }

    /// Runs a call of the shell that may block.
    pub(crate) async fn with_shell<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Shell) -> T + Send + 'static,
    ) -> Result<T> {
        let inbox = self.clone();
        blocking(move || Ok(call(&inbox.shell))).await
    }

    /// Has the windows, the tray and the notifications catch up.
    pub(crate) fn changed(&self) {
        self.changes.send_replace(());
    }

    /// As `changed`, when a list or a card may have changed too.
    pub(crate) fn revised(&self) {
        self.state.lock().revision += 1;
        self.changed();
    }

    pub(crate) fn watch(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub(crate) fn take_snapshot(&self) -> Snapshot {
        // The serial is taken first, so that a snapshot with a higher one never misses a change that came before it.
        let mut snapshot = {
            let mut state = self.state.lock();
            state.serial += 1;
            Snapshot {
                serial: state.serial,
                revision: state.revision,
                accounts: Vec::new(),
                outbox: Vec::new(),
                notices: state.notices.values().cloned().collect(),
                settings: Settings::default(),
                sample: state.sample.clone(),
                exporting: state.exporting,
                popup: state.popup.clone(),
                main: state.main.clone(),
                version: env!("CARGO_PKG_VERSION").into(),
            }
        };
        snapshot.accounts = self.accounts().iter().map(|account| account.describe()).collect();
        snapshot.notices.extend(self.accounts().iter().filter_map(|account| account.divergence()));
        (snapshot.outbox, snapshot.settings) = (self.all_outgoing(), self.settings());
        snapshot
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        Ok(self.take_snapshot())
    }

    /// Puts up a notice, or takes it down.
    pub(crate) fn notice(&self, id: &str, failure: Option<Failure>, retry: bool) {
        let notice = failure.map(|failure| Notice { id: id.into(), failure, retry });
        let mut state = self.state.lock();
        let before = match notice.clone() {
            Some(notice) => state.notices.insert(id.into(), notice),
            None => state.notices.remove(id),
        };
        if before != notice {
            self.changed();
        }
    }

    pub async fn dismiss(&self, notice: String) -> Result<()> {
        self.notice(&notice, None, false);
        for account in self.accounts().iter().filter(|account| account.divergence().is_some_and(|it| it.id == notice)) {
            account.record.lock().diverged = false;
            self.changed();
            self.save(account).await?;
        }
        Ok(())
    }

    /// Hears from the shell whether a notification could be shown.
    pub fn report(&self, shown: Done) {
        let failure = shown.err().map(|why| {
            Cause::NoNotifications.because(format!(
                "notifications cannot be shown ({why}), so new requests appear only in Sayso's icon and windows. \
                 Start a notification service or allow Sayso in the system's settings, and try again"
            ))
        });
        self.notice("notifications", failure, true);
    }

    /// Looks at what the desktop offers, and says whether that includes a tray.
    pub(crate) async fn look_around(&self) -> bool {
        let shortcut = self.settings().shortcut;
        let look = move |shell: &Shell| {
            let desktop = &shell.desktop;
            (desktop.has_tray(), desktop.check_notifications(), desktop.set_shortcut(shortcut.as_deref()))
        };
        let Ok((has_tray, notifications, shortcut)) = self.with_shell(look).await else { return true };
        let no_tray = "this desktop shows no tray icons. Sayso keeps running when its window is closed: start it again to \
                       bring the window back. On GNOME, the AppIndicator extension adds a tray";
        self.notice("tray", (!has_tray).then(|| Cause::NoTray.because(no_tray)), true);
        self.notice("shortcut", shortcut.err().map(refused_shortcut), true);
        self.report(notifications);
        has_tray
    }

    pub async fn retry(&self) -> Result<()> {
        for account in self.accounts() {
            self.keep_if_unkept(&account).await;
            account.reconnect();
        }
        self.look_around().await;
        Ok(())
    }
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Cause::System.because(format!("Sayso met a fault of its own: {error}")))?
}

/// Waits for a change, or until `due` if that is sooner.
pub(crate) async fn next_change(changes: &mut watch::Receiver<()>, due: Option<tokio::time::Instant>) {
    match due {
        Some(due) => drop(tokio::time::timeout_at(due, changes.changed()).await),
        None => drop(changes.changed().await),
    }
}
