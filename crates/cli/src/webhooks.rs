//! `sayso webhook`: sending the ledger's events elsewhere.

use anyhow::ensure;
use sayso_client::Client;
use sayso_core::{
    ids::WebhookId,
    webhooks::{NewWebhook, Webhook, WebhookChange, WebhookFormat},
};

use crate::output::{Output, Page, joined, local};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the webhooks, and how their deliveries stand
    List,
    /// Add a webhook and print its signing secret, once
    #[command(visible_alias = "create")]
    Add {
        url: String,
        /// standard, or slack
        #[arg(long, default_value = "standard")]
        format: WebhookFormat,
        /// The events to send, such as request.approved or 'member.*' [default: 'request.*', or request.submitted for slack]
        #[arg(long = "event", value_delimiter = ',', value_name = "TYPE")]
        events: Option<Vec<String>>,
    },
    /// Change where a webhook leads or what it sends; events that are waiting follow
    Change {
        id: WebhookId,
        /// Where it leads
        #[arg(long)]
        url: Option<String>,
        /// The events to send, in place of the present ones
        #[arg(long = "event", value_delimiter = ',', value_name = "TYPE")]
        events: Option<Vec<String>>,
    },
    /// Send a test message
    Test { id: WebhookId },
    /// Keep events waiting
    Pause { id: WebhookId },
    /// Send what is waiting now, after a pause or a failure
    #[command(visible_alias = "retry")]
    Resume { id: WebhookId },
    /// Remove a webhook
    Remove { id: WebhookId },
}

impl Command {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let change = async |id, change| {
            let webhook = client.change_webhook(id, &change).await?;
            output.show(&webhook, |page| describe(page, &webhook))
        };
        match self {
            Self::List => {
                let listed = client.webhooks().await?;
                output.show(&listed, |page| match listed.webhooks.as_slice() {
                    [] => page.note("There are no webhooks: `sayso webhook add URL` adds one."),
                    webhooks => webhooks.iter().for_each(|webhook| describe(page, webhook)),
                })
            }
            Self::Add { url, format, events } => {
                let created = client.add_webhook(&NewWebhook { url, format: Some(format), events }).await?;
                output.show(&created, |page| {
                    describe(page, &created.webhook);
                    if format == WebhookFormat::Standard {
                        page.line("");
                        page.copyable("Check its signatures with this secret, which is shown once:", &created.secret);
                    }
                })
            }
            Self::Change { id, url, events } => change(id, WebhookChange { url, events, paused: None }).await,
            Self::Pause { id } => change(id, WebhookChange { paused: Some(true), ..Default::default() }).await,
            Self::Resume { id } => change(id, WebhookChange { paused: Some(false), ..Default::default() }).await,
            Self::Test { id } => {
                let test = client.test_webhook(id).await?;
                output.show(&test, |page| page.line(&test.detail))?;
                ensure!(test.delivered, "the test message was not delivered");
                Ok(())
            }
            Self::Remove { id } => {
                client.remove_webhook(id).await?;
                output.done(&format!("Removed {id}."))
            }
        }
    }
}

fn describe(page: &mut Page, webhook: &Webhook) {
    page.heading(&webhook.url);
    let behind = if webhook.behind > 0 { format!(", {} ledger entries behind", webhook.behind) } else { String::new() };
    page.fields([
        ("Id", webhook.id.to_string()),
        ("Sends", format!("{} ({})", joined(&webhook.events), webhook.format)),
        ("State", format!("{}{behind}", webhook.state)),
        ("Last delivery", joined(webhook.last_delivered_at.map(local))),
        (
            "Last error",
            joined(webhook.last_error.as_ref().map(|error| format!("{error} (attempt {})", webhook.failures))),
        ),
        ("Next attempt", joined(webhook.next_attempt_at.map(local))),
    ]);
}
