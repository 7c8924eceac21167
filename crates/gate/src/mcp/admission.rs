//! Who may call the proxy over HTTP. Any program or user on a computer can reach its loopback address.

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, header},
};
use reqwest::Url;
use sayso_core::digest::Digest;

use super::is_loopback;
use crate::{Error, Result};

const SHORTEST_SECRET: usize = 16;

/// What a client must show.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn chosen(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.len() < SHORTEST_SECRET || !text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~+=".contains(c)) {
            return Err(Error::Unusable(format!(
                "the clients' secret must be at least {SHORTEST_SECRET} letters, digits or any of -_.~+="
            )));
        }
        Ok(Self(text.into()))
    }

    /// One that is the same at every start, so that clients keep their settings, and that gives the key away to none.
    pub fn derived(key: &str, server: Option<&str>) -> Self {
        let digest = Digest::of(&["sayso mcp --listen", server.unwrap_or_default().trim(), key.trim()]);
        Self(digest.to_string()[..32].into())
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// It compares hashes, so that the time taken tells nothing.
    fn is(&self, shown: &str) -> bool {
        Digest::of(&[shown]) == Digest::of(&[&self.0])
    }
}

/// The secret comes as a bearer token, or at the start of the path for a client that can set no header.
pub(super) fn admit(request: &mut Request, secret: &Secret, is_local: bool) -> Result<(), &'static str> {
    if !is_from_here(request.headers(), is_local) {
        return Err("it comes from another site");
    }
    let credentials = request.headers().get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    if credentials.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && secret.is(token.trim())) {
        // Any other token is the client's own, and goes on to the upstream.
        request.headers_mut().remove(header::AUTHORIZATION);
        return Ok(());
    }
    match request.uri().path().split('/').nth(1) {
        Some(first) if secret.is(first) => Ok(()),
        _ => Err("it lacks the proxy's secret; use the whole address that `sayso mcp --listen` printed"),
    }
}

/// A web page can make a browser call this computer, under the page's own name if need be.
fn is_from_here(headers: &HeaderMap, is_local: bool) -> bool {
    let names_loopback = |value: &HeaderValue, scheme: &str| {
        let url = value.to_str().ok().and_then(|value| Url::parse(&format!("{scheme}{value}")).ok());
        url.is_some_and(|url| url.host_str().is_some_and(is_loopback))
    };
    headers.get_all(header::ORIGIN).iter().all(|origin| names_loopback(origin, ""))
        && (!is_local || headers.get(header::HOST).is_some_and(|host| names_loopback(host, "http://")))
}
