//! A device's half of single sign-on. The PKCE verifier stays here until the browser has brought the code to loopback,
//! so a sign-in page that is sent to someone else signs nobody in.

use std::{net::Ipv4Addr, time::Duration};

use axum::{Router, extract::Query, response::Html, routing::get};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::{Method, StatusCode};
use sayso_core::{
    ids::OrganizationId,
    members::SignedIn,
    sso::{SsoFinish, SsoStart, SsoStarted},
};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::{net::TcpListener, sync::mpsc};

use crate::{Address, Client, Entrance, Error, Invite, Result, random_text};

const BROWSER_PATIENCE: Duration = Duration::from_secs(600);

const RETURNED: &str = "<!doctype html><meta charset=utf-8><meta name=color-scheme content='light dark'><title>Sayso</title>\
    <body style='font:18px system-ui;display:grid;place-content:center;height:90vh'>You can close this tab and go back to Sayso.";

#[derive(Deserialize)]
struct Returned {
    state: String,
    /// The sign-in link of the server and organization that the code is for.
    link: String,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

impl Client {
    pub(crate) async fn sign_in_with_browser(
        &self,
        organization: OrganizationId,
        device: Option<String>,
        open_browser: impl FnOnce(&str),
    ) -> Result<SignedIn> {
        let cannot_listen = |error| Error::Setup(format!("cannot listen for the browser on this computer: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?;
        let port = listener.local_addr().map_err(cannot_listen)?.port();
        let verifier = random_text();
        let start =
            SsoStart { organization, challenge: BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)), port };
        let started: SsoStarted =
            self.route(Method::POST, &[&"sso", &"start"])?.body(&start)?.repeatable(true).json().await?;

        // The system would open a file or another program's link as readily as a web page.
        let page = url::Url::parse(&started.url).ok().filter(|page| {
            page.scheme().starts_with("http") && page.origin().ascii_serialization().parse::<Address>().is_ok()
        });
        open_browser(page.ok_or_else(|| self.nonsense(200, "its sign-in page is not an https:// address"))?.as_str());

        let invite = Invite { server: self.server().clone(), entrance: Entrance::SingleSignOn(organization) };
        let finish = SsoFinish {
            organization,
            code: code_from_browser(listener, started.state, &invite).await?,
            verifier,
            device,
        };
        self.route(Method::POST, &[&"sso", &"finish"])?.body(&finish)?.slow(60).json().await
    }
}

async fn code_from_browser(listener: TcpListener, state: String, invite: &Invite) -> Result<String> {
    let (sender, mut receiver) = mpsc::channel(1);
    let no_longer_wanted = sender.clone();
    let page = move |Query(returned): Query<Returned>| async move {
        if returned.state == state && sender.try_send(returned).is_ok() {
            Ok(Html(RETURNED))
        } else {
            Err((StatusCode::BAD_REQUEST, "Sayso is not waiting for this sign-in."))
        }
    };
    let serving = axum::serve(listener, Router::new().route("/", get(page)));
    tokio::spawn(serving.with_graceful_shutdown(async move { no_longer_wanted.closed().await }).into_future());

    match tokio::time::timeout(BROWSER_PATIENCE, receiver.recv()).await {
        Ok(Some(Returned { link, .. })) if link.parse().ok().as_ref() != Some(invite) => {
            Err(Error::Setup(format!("the sign-in began at {invite} and came back from {link:?}, so it was dropped")))
        }
        Ok(Some(Returned { code: Some(code), .. })) => Ok(code),
        Ok(Some(Returned { error, error_description, .. })) => {
            let why = error_description.or(error).unwrap_or_else(|| "it gave no reason".into());
            Err(Error::Setup(format!("the identity provider refused the sign-in: {why:?}")))
        }
        _ => Err(Error::Setup("the sign-in was not finished in the browser within ten minutes".into())),
    }
}
