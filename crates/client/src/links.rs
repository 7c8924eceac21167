//! Invites and deep links, read as people paste them.

use std::{fmt, str::FromStr};

use reqwest::Method;
use sayso_core::{
    ids::{OrganizationId, RequestId},
    members::{INVITE_PREFIX, SignIn, SignedIn},
};
use url::Url;

use crate::{Address, Client, Error, Result};

/// A link that lets someone join an organization: `{server}/join#…`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    pub server: Address,
    pub entrance: Entrance,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Entrance {
    /// A secret that works once.
    Secret(String),
    /// The organization's identity provider decides.
    SingleSignOn(OrganizationId),
}

/// Anything that the desktop app may be started with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// An invite, or `sayso://join?invite=…`.
    Join(Invite),
    /// `sayso://request/{organization}/{request}`.
    Request(OrganizationId, RequestId),
}

impl Invite {
    /// Signs a device in. For single sign-on it hands `open_browser` the provider's page, and waits up to ten minutes
    /// for the browser to come back; dropping the future cancels that.
    pub async fn sign_in(&self, device: Option<String>, open_browser: impl FnOnce(&str)) -> Result<SignedIn> {
        let client = Client::anonymous(self.server.clone())?;
        match &self.entrance {
            Entrance::Secret(secret) => {
                client
                    .route(Method::POST, &[&"sign-in"])?
                    .body(&SignIn { invite: secret.clone(), device })?
                    .json()
                    .await
            }
            Entrance::SingleSignOn(organization) => {
                client.sign_in_with_browser(*organization, device, open_browser).await
            }
        }
    }
}

impl FromStr for Invite {
    type Err = Error;

    fn from_str(pasted: &str) -> Result<Self> {
        match pasted.parse()? {
            Link::Join(invite) => Ok(invite),
            Link::Request(..) => Err(not_an_invite("it is the link of a request")),
        }
    }
}

impl FromStr for Link {
    type Err = Error;

    /// Finds the link among any words, quotes and brackets around it.
    fn from_str(pasted: &str) -> Result<Self> {
        let mut words =
            pasted.split(|c: char| c.is_whitespace() || "<>\"'`()|“”‘’\u{200b}\u{feff}".contains(c)).map(|word| {
                word.trim_start_matches(['[', '*']).trim_end_matches(['.', ',', ';', ':', '!', '?', ']', '*', '/'])
            });
        let is_deep = |word: &str| word.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("sayso:"));
        match words.find(|word| is_deep(word) || word.contains("/join")) {
            Some(word) if is_deep(word) => deep_link(word),
            Some(word) => invite(word).map(Self::Join),
            None if pasted.contains(INVITE_PREFIX) => Err(not_an_invite("the server's address before #… is missing")),
            None => Err(not_an_invite("it should look like https://sayso.example.com/join#sayso_invite_…")),
        }
    }
}

fn deep_link(link: &str) -> Result<Link> {
    let unknown = || Error::Setup("this sayso:// link is neither an invite nor a request".into());
    let url = Url::parse(link).map_err(|_| unknown())?;
    let path: Vec<_> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
    match (url.host_str().map(str::to_ascii_lowercase).as_deref(), path.as_slice()) {
        (Some("request"), [organization, request]) => {
            Ok(Link::Request(organization.parse().map_err(|_| unknown())?, request.parse().map_err(|_| unknown())?))
        }
        (Some("join"), []) => {
            let (_, link) = url.query_pairs().find(|(name, _)| name == "invite").ok_or_else(unknown)?;
            invite(&link).map(Link::Join)
        }
        _ => Err(unknown()),
    }
}

fn invite(link: &str) -> Result<Invite> {
    let cut_off = || not_an_invite("the part after # is missing or cut off");
    // Some chat programs encode the #.
    let (page, fragment) = link.split_once('#').or_else(|| link.split_once("%23")).ok_or_else(cut_off)?;
    let page = page.split('?').next().unwrap_or(page).trim_end_matches('/');
    let server = page.strip_suffix("/join").ok_or_else(|| not_an_invite("it does not lead to /join"))?.parse()?;
    let entrance = match fragment.strip_prefix(INVITE_PREFIX) {
        Some("") => return Err(cut_off()),
        Some(_) => Entrance::Secret(fragment.into()),
        None => Entrance::SingleSignOn(fragment.parse().map_err(|_| cut_off())?),
    };
    Ok(Invite { server, entrance })
}

fn not_an_invite(why: &str) -> Error {
    Error::Setup(format!("this is not a whole invite link: {why}"))
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.entrance {
            Entrance::Secret(secret) => write!(f, "{}/join#{secret}", self.server),
            Entrance::SingleSignOn(organization) => write!(f, "{}/join#{organization}", self.server),
        }
    }
}

impl fmt::Debug for Entrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Secret(_) => f.write_str("Secret(…)"),
            Self::SingleSignOn(organization) => write!(f, "SingleSignOn({organization})"),
        }
    }
}
