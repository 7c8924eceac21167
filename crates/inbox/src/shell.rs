//! What the inbox needs from the program around it. The shell does as it is told, and decides nothing.

use std::{path::PathBuf, time::SystemTime};

use futures_util::future::BoxFuture;
use sayso_client::{Client, Profiles};
use sayso_core::{agents::NewAgent, time::Time};

use crate::api::{Snapshot, Window};
pub use crate::{
    notifications::{Button, Notification, Press},
    tray::{Tray, TrayItem, TrayState},
};

/// An error here is the system's own words for the cause.
pub type Done<T = ()> = Result<T, String>;

pub struct Shell {
    /// Where the inbox keeps its files.
    pub folder: PathBuf,
    /// Where the default agent profile is saved.
    pub profiles: Profiles,
    /// What this device is called in an organization's list.
    pub device: String,
    pub keyring: Box<dyn Keyring>,
    pub notifier: Box<dyn Notifier>,
    pub desktop: Box<dyn Desktop>,
    pub local_server: Box<dyn LocalServer>,
}

/// Each call may block for as long as the user takes to unlock it.
pub trait Keyring: Send + Sync {
    fn get(&self, name: &str) -> Done<Option<String>>;
    fn set(&self, name: &str, token: &str) -> Done;
    /// Deleting what is not there succeeds.
    fn delete(&self, name: &str) -> Done;
}

/// Neither call blocks. A press goes to [`crate::Inbox::pressed`], and a failure to [`crate::Inbox::report`].
pub trait Notifier: Send + Sync {
    /// It replaces any that has the same id.
    fn show(&self, notification: Notification);
    fn close(&self, id: u64);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// It has no webview.
    #[default]
    Gone,
    /// Loaded, and hidden.
    Warm,
    /// In front, with the keyboard focus. Only the user's own act leads here.
    Shown,
}

/// These calls may block.
pub trait Desktop: Send + Sync {
    fn publish(&self, snapshot: &Snapshot);
    fn set_tray(&self, tray: &Tray);
    fn present(&self, window: Window, presence: Presence);
    /// Refusing leaves the earlier shortcut in place.
    fn set_shortcut(&self, keys: Option<&str>) -> Done;
    fn set_start_at_login(&self, start: bool) -> Done;
    /// Whether something shows tray icons.
    fn has_tray(&self) -> bool;
    /// Whether something shows notifications.
    fn check_notifications(&self) -> Done;
    fn open_link(&self, url: &str) -> Done;
    /// Asks where to save a file.
    fn save_as(&self, name: &str) -> Option<PathBuf>;
    /// Ends the program, which calls [`crate::Inbox::close`] on its way out.
    fn exit(&self);

    fn now(&self) -> Time {
        SystemTime::now().into()
    }
}

/// The server inside the app, and the sample agent. These calls may block.
pub trait LocalServer: Send + Sync {
    /// Starts it unless it is running, on `port` if that is free, and returns its address.
    fn start(&self, port: Option<u16>) -> Done<String>;
    fn stop(&self);
    /// An invite for the admin of its organization, which is founded if there is none.
    fn invite(&self) -> Done<String>;
    /// Gives each coding agent on this computer a profile, if it has none, so that connecting it takes one command.
    fn enroll(&self, admin: Client) -> BoxFuture<'static, ()>;
    fn sample_agent(&self) -> NewAgent;
    fn run_sample(&self, url: String, key: String, say: Box<dyn Fn(&str) + Send + Sync>) -> BoxFuture<'static, Done>;
}
