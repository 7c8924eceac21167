//! Native notifications. Each has a task that shows it, replaces it, passes on a press, and takes it down.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use parking_lot::Mutex;
use sayso_inbox::shell::{Notification, Notifier};
pub use system::check;
use tauri::{AppHandle, Manager};
use tokio::{
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    time::timeout,
};
use tokio_util::task::TaskTracker;

use crate::with_inbox;

/// The key that every system's adapter gives a click on the body.
const CLICK: &str = "default";

/// The tasks of the notifications that are up.
#[derive(Default)]
pub struct Showing(TaskTracker);

impl Showing {
    /// Gives those that have been closed a moment to leave the screen.
    pub async fn gone(&self) {
        self.0.close();
        timeout(Duration::from_secs(1), self.0.wait()).await.ok();
    }
}

pub struct Native {
    app: AppHandle,
    icon: PathBuf,
    /// Dropping a sender closes its notification.
    updates: Mutex<HashMap<u64, UnboundedSender<Notification>>>,
}

impl Native {
    pub fn new(app: AppHandle, folder: &Path) -> Self {
        Self { app, icon: folder.join("icon.png"), updates: Mutex::default() }
    }
}

impl Notifier for Native {
    fn show(&self, notification: Notification) {
        let mut updates = self.updates.lock();
        let sender = updates.entry(notification.id).or_insert_with(|| {
            let (sender, receiver) = mpsc::unbounded_channel();
            let (showing, icon) = (self.app.state::<Showing>(), self.icon.clone());
            with_inbox(&self.app, |inbox| showing.0.track_future(keep_showing(inbox, icon, receiver)));
            sender
        });
        sender.send(notification).ok();
    }

    fn close(&self, id: u64) {
        self.updates.lock().remove(&id);
    }
}

async fn keep_showing(inbox: sayso_inbox::Inbox, icon: PathBuf, mut updates: UnboundedReceiver<Notification>) {
    // The system wants a file, and a program that was not installed by a package has none.
    if !icon.exists() {
        fs::write(&icon, include_bytes!("../../../icons/128x128.png")).ok();
    }
    let (mut next, mut earlier) = (updates.recv().await, None);
    while let Some(notification) = next {
        let mut native = notify_rust::Notification::new();
        native.appname("Sayso").summary(&notification.title).body(&notification.body);
        // Keys that cannot recur, since a restarted service hands out the same ids to other programs' notifications.
        let mut presses = HashMap::from([(CLICK.to_owned(), notification.click)]);
        for button in notification.buttons {
            let key = sayso_client::random_text();
            native.action(&key, &button.label);
            presses.insert(key, button.press);
        }
        let showing = timeout(Duration::from_secs(10), system::Shown::new(native, &icon, earlier.take()));
        let shown = showing.await.unwrap_or_else(|_| Err("the notification service does not answer".into()));
        inbox.report(shown.as_ref().map(drop).map_err(String::clone));
        if let Ok(mut shown) = shown {
            tokio::select! {
                key = shown.pressed() => {
                    if let Some(press) = key.and_then(|key| presses.remove(&key)) {
                        tokio::join!(inbox.pressed(press), shown.close());
                    }
                }
                update = updates.recv() => {
                    (next, earlier) = (update, Some(shown));
                    continue;
                }
            }
        }
        next = updates.recv().await;
    }
    if let Some(shown) = earlier {
        shown.close().await;
    }
}
