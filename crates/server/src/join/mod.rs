//! The page behind an invite link. The invite is in the fragment, so neither this server nor a link preview sees it.

use axum::{
    extract::State,
    http::header,
    response::{Html, IntoResponse},
};
use utoipa_axum::routes;

use crate::http::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(join))
}

/// The page that opens the desktop app with an invite, or offers the app.
#[utoipa::path(get, path = "/join", tag = "members", security(()), responses((status = 200, body = String, content_type = "text/html")))]
async fn join(State(node): Shared) -> impl IntoResponse {
    let nonce = hex::encode(rand::random::<[u8; 16]>());
    let offer = match &node.config.download_url {
        Some(url) => {
            let url = url.replace('&', "&amp;").replace('"', "&quot;");
            format!("<a href=\"{url}\">Download Sayso</a>, install it, and come back to this page.")
        }
        None => "Ask whoever invited you for the Sayso app, install it, and come back to this page.".into(),
    };
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'; base-uri 'none'; frame-ancestors 'none'"
    );
    let page = include_str!("page.html").replace("NONCE", &nonce).replace("OFFER", &offer);
    ([(header::CONTENT_SECURITY_POLICY, policy), (header::REFERRER_POLICY, "no-referrer".into())], Html(page))
}
