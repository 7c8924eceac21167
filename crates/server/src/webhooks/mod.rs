//! Webhooks: each is a position in the ledger, and a place to send what lies beyond it.

mod delivery;
mod message;
mod rows;

use axum::{extract::State, http::StatusCode};
use base64::{Engine, prelude::BASE64_STANDARD};
pub use delivery::keep_delivering;
use rows::{Hook, Target};
use sayso_core::{
    ids::WebhookId,
    problem::Problem,
    webhooks::{CreatedWebhook, NewWebhook, Webhook, WebhookChange, WebhookFormat, WebhookTest, Webhooks},
};
use serde_json::json;
use utoipa_axum::routes;

use crate::{
    access::{Permitted, to},
    directory::new_id,
    http::{Json, Path, Reply, Routes, Shared},
    node::Tx,
    store::{Result, params},
};

const MOST_WEBHOOKS: usize = 20;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_webhooks, add_webhook))
        .routes(routes!(change_webhook, remove_webhook))
        .routes(routes!(test_webhook))
}

/// The record names only the host, since the rest of a webhook's URL is often its password.
fn record(tx: &mut Tx<'_>, kind: &str, hook: &Hook) -> Result<()> {
    let Target { url, format, events, .. } = &hook.target;
    let host = url::Url::parse(url).ok().and_then(|url| url.host_str().map(String::from));
    tx.record(kind, hook.id, &json!({ "host": host, "format": format, "events": events, "paused": hook.due.is_none() }))
}

/// List the webhooks, and how their deliveries stand.
#[utoipa::path(get, path = "/v1/webhooks", tag = "webhooks", responses((status = 200, body = Webhooks)))]
async fn list_webhooks(State(node): Shared, admin: Permitted<to::ManageOrganization>) -> Reply<Json<Webhooks>> {
    let webhooks = node.read(&admin, |scope| Ok(rows::all(scope)?.iter().map(|hook| hook.shown(scope)).collect()));
    Ok(Json(Webhooks { webhooks: webhooks.await? }))
}

/// Add a webhook. It gets what happens from now on.
#[utoipa::path(post, path = "/v1/webhooks", tag = "webhooks", request_body = NewWebhook, responses((status = 201, body = CreatedWebhook)))]
async fn add_webhook(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    Json(new): Json<NewWebhook>,
) -> Reply<(StatusCode, Json<CreatedWebhook>)> {
    let (url, format) = (node.outbound.target("url", &new.url)?.into(), new.format.unwrap_or_default());
    let usual = || vec![if format == WebhookFormat::Slack { "request.submitted" } else { "request.*" }.into()];
    let events = message::tidy_events(new.events.unwrap_or_else(usual))?;
    let secret = format!("whsec_{}", BASE64_STANDARD.encode(rand::random::<[u8; 32]>()));
    let created = node.write(&admin, move |tx| {
        if rows::all(tx)?.len() >= MOST_WEBHOOKS {
            return Err(Problem::invalid(format!(
                "the organization has reached the limit of {MOST_WEBHOOKS} webhooks"
            )));
        }
        let target = Target { url, format, events, secret: secret.clone(), created_at: tx.now, revision: 0 };
        let mut hook = Hook::new(WebhookId(new_id()), target, tx.now);
        record(tx, "webhook.added", &hook)?;
        hook.position = tx.head.cursor.seq;
        rows::save(tx, &hook)?;
        Ok(CreatedWebhook { webhook: hook.shown(tx), secret })
    });
    Ok((StatusCode::CREATED, Json(created.await?)))
}

/// Change, pause or resume a webhook. One that is failing is tried again at once.
#[utoipa::path(patch, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path)), request_body = WebhookChange,
    responses((status = 200, body = Webhook)))]
async fn change_webhook(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    Path(id): Path<WebhookId>,
    Json(change): Json<WebhookChange>,
) -> Reply<Json<Webhook>> {
    let url = change.url.map(|url| node.outbound.target("url", &url)).transpose()?;
    let events = change.events.map(message::tidy_events).transpose()?;
    let changed = node.write(&admin, move |tx| {
        let mut hook = rows::load(tx, id)?;
        hook.target.url = url.map_or(hook.target.url, String::from);
        hook.target.events = events.unwrap_or(hook.target.events);
        hook.target.revision += 1;
        hook.due = (!change.paused.unwrap_or(hook.due.is_none())).then_some(tx.now);
        rows::save(tx, &hook)?;
        record(tx, "webhook.changed", &hook)?;
        Ok(hook.shown(tx))
    });
    Ok(Json(changed.await?))
}

/// Remove a webhook, with whatever it had yet to send.
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path)), responses((status = 204)))]
async fn remove_webhook(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    Path(id): Path<WebhookId>,
) -> Reply<StatusCode> {
    let removed = node.write(&admin, move |tx| {
        let (org, hook) = (tx.org, rows::load(tx, id)?);
        tx.db.execute("DELETE FROM webhooks WHERE org = $1 AND id = $2", params![org, id])?;
        record(tx, "webhook.removed", &hook)
    });
    Ok(removed.await.map(|()| StatusCode::NO_CONTENT)?)
}

/// Send a message of the type `webhook.test`, outside the order of events.
#[utoipa::path(post, path = "/v1/webhooks/{id}/test", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 200, body = WebhookTest)))]
async fn test_webhook(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    Path(id): Path<WebhookId>,
) -> Reply<Json<WebhookTest>> {
    let prepared =
        node.read(&admin, move |scope| rows::load(scope, id).map(|hook| (message::test(scope, &hook), hook)));
    let (message, hook) = prepared.await?;
    Ok(Json(match delivery::post(&node, &hook.target, &message).await {
        Ok(()) => WebhookTest { delivered: true, detail: "The test message was delivered.".into() },
        Err(cause) => WebhookTest { delivered: false, detail: format!("The test message was not delivered: {cause}.") },
    }))
}
