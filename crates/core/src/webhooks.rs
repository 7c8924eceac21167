//! Webhooks: the ledger, sent to another program or to a team's channel.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{ids::WebhookId, time::Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum WebhookFormat {
    /// A signed JSON event, as Standard Webhooks describes.
    #[default]
    Standard,
    /// A message for a Slack-compatible incoming webhook.
    Slack,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Webhook {
    pub id: WebhookId,
    pub url: String,
    pub format: WebhookFormat,
    /// The ledger entry types that are sent, such as `request.approved`, `member.*` or `*`.
    pub events: Vec<String>,
    pub created_at: Time,
    pub state: WebhookState,
    /// The ledger position up to which everything has been sent.
    pub position: u64,
    /// How many ledger entries lie beyond `position`.
    pub behind: u64,
    /// Failed attempts since the last success.
    pub failures: u32,
    pub last_error: Option<String>,
    pub last_delivered_at: Option<Time>,
    /// When a failing webhook is tried again.
    pub next_attempt_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum WebhookState {
    Working,
    /// The last attempt failed. Later events wait their turn.
    Failing,
    /// Events wait until it is resumed.
    Paused,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Webhooks {
    pub webhooks: Vec<Webhook>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NewWebhook {
    #[schema(example = "https://chat.example.com/hooks/sayso")]
    pub url: String,
    pub format: Option<WebhookFormat>,
    /// `request.*` unless given, or `request.submitted` for Slack. Allowed calls are sent only as `request.allowed`,
    /// and only when that is named in full.
    pub events: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct CreatedWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// The key of the signatures. It is shown once.
    pub secret: String,
}

/// Any change also ends the pause before a failing webhook's next attempt.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct WebhookChange {
    pub url: Option<String>,
    pub events: Option<Vec<String>>,
    pub paused: Option<bool>,
}

/// What became of a test message.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct WebhookTest {
    pub delivered: bool,
    /// A sentence that says what the target answered, or why it could not be reached.
    pub detail: String,
}

crate::display_as_wire_name!(WebhookFormat, WebhookState);
