//! The freedesktop.org notification service.

use std::path::Path;

use notify_rust::{Notification, NotificationHandle, NotificationResponse, Timeout};

use super::CLICK;

pub fn check() -> Result<(), String> {
    notify_rust::get_capabilities().map(drop).map_err(cause)
}

pub struct Shown(NotificationHandle);

impl Shown {
    pub async fn new(mut notification: Notification, icon: &Path, replacing: Option<Self>) -> Result<Self, String> {
        // The body is markup, and the summary is not.
        notification.body = notification.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        notification.icon(&icon.to_string_lossy()).timeout(Timeout::Never).action(CLICK, "Open");
        if let Some(earlier) = replacing {
            notification.id(earlier.0.id());
        }
        notification.show_async().await.map(Self).map_err(cause)
    }

    /// The key of what was pressed, or none if it was dismissed.
    pub async fn pressed(&mut self) -> Option<String> {
        let mut key = None;
        let note = |response: &NotificationResponse| match response {
            NotificationResponse::Default => key = Some(CLICK.into()),
            NotificationResponse::Action(action) => key = Some(action.clone()),
            _ => {}
        };
        self.0.wait_for_action_async(note).await;
        key
    }

    pub async fn close(self) {
        self.0.close_async().await;
    }
}

fn cause(error: notify_rust::error::Error) -> String {
    let words = error.to_string();
    if words.contains("ServiceUnknown") { "no notification service is running".into() } else { words }
}
