//! The macOS notification centre, which serves only a program in an app bundle.
//!
//! It goes to the library beneath `notify-rust`, whose own handle can either wait or close, and only by blocking.

use std::{path::Path, pin::Pin};

use mac_usernotifications::{Action, NotificationResponse, block_on, check_bundle, close_delivered, request_auth};
use notify_rust::Notification;

use super::CLICK;

/// The first time, the system asks the user.
pub fn check() -> Result<(), String> {
    check_bundle().map_err(|_| "macOS shows them only for Sayso.app")?;
    let allowed = block_on(request_auth()).map_err(|error| error.to_string())?;
    allowed.then_some(()).ok_or_else(|| "they are turned off for Sayso in System Settings".into())
}

pub struct Shown {
    id: String,
    response: Pin<Box<dyn Future<Output = Option<NotificationResponse>> + Send>>,
}

impl Shown {
    pub async fn new(notification: Notification, _icon: &Path, replacing: Option<Self>) -> Result<Self, String> {
        let mut native =
            mac_usernotifications::Notification::new().title(notification.summary).message(notification.body);
        for [key, label] in notification.actions.as_chunks::<2>().0 {
            // Nothing may be decided from a locked screen.
            native = native.action(Action::button(key, label).requires_authentication());
        }
        if let Some(earlier) = replacing {
            native = native.id(&earlier.id);
        }
        let handle = native.send().await.map_err(|error| error.to_string())?;
        Ok(Self { id: handle.notification_id().into(), response: Box::pin(async { handle.response().await.ok() }) })
    }

    /// The key of what was pressed, or none if it was dismissed.
    pub async fn pressed(&mut self) -> Option<String> {
        let response = (&mut self.response).await.filter(|response| !response.is_dismiss_action())?;
        Some(if response.is_default_action() { CLICK.into() } else { response.action_identifier })
    }

    pub async fn close(self) {
        close_delivered(&self.id).await;
    }
}
