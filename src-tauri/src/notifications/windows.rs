//! Windows toasts. They cannot be replaced or taken down, so a late press opens the card, which says how it ended.

use std::path::Path;

use notify_rust::{Notification, NotificationResponse, Timeout};
use tokio::sync::oneshot;

use super::CLICK;

/// The identifier in tauri.conf.json, which the installer gives the Start menu's shortcut.
const APP_ID: &str = "app.sayso.desktop";

/// Windows says nothing until a toast is shown.
pub fn check() -> Result<(), String> {
    Ok(())
}

pub struct Shown(oneshot::Receiver<Option<String>>);

impl Shown {
    pub async fn new(mut notification: Notification, _icon: &Path, _replacing: Option<Self>) -> Result<Self, String> {
        // Windows drops a toast whose id it does not know, so a program that was not installed keeps the library's.
        if std::env::current_exe().is_ok_and(|program| program.with_file_name("uninstall.exe").exists()) {
            notification.app_id(APP_ID);
        }
        notification.timeout(Timeout::Never);
        let ((report, reported), (press, pressed)) = (oneshot::channel(), oneshot::channel());
        std::thread::spawn(move || {
            let toast = notification.show().map_err(|error| error.to_string());
            report.send(toast.as_ref().map(drop).map_err(String::clone)).ok();
            let pass_on = |response: &NotificationResponse| {
                let key = match response {
                    NotificationResponse::Default => Some(CLICK.into()),
                    NotificationResponse::Action(action) => Some(action.clone()),
                    _ => None,
                };
                press.send(key).ok();
            };
            toast.map(|toast| toast.wait_for_response(pass_on)).ok();
        });
        reported.await.map_err(|error| error.to_string())?.map(|()| Self(pressed))
    }

    /// The key of what was pressed, or none if it was dismissed.
    pub async fn pressed(&mut self) -> Option<String> {
        (&mut self.0).await.ok().flatten()
    }

    pub async fn close(self) {}
}
