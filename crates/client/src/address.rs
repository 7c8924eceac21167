//! Where a server is.

use std::{fmt, str::FromStr};

use url::{Host, Url};

use crate::Error;

/// A server's address, with any path prefix. It is `https://`, or `http://` on loopback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(Box<Url>);

impl Address {
    /// Where `sayso serve` and the desktop's own server listen unless told otherwise.
    pub const LOCAL: &str = "http://127.0.0.1:7296";

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.0.scheme() == "http"
    }

    /// The URL of `/v1/` and `segments`, each of which stays one segment whatever it holds.
    pub(crate) fn route(&self, segments: &[&dyn fmt::Display]) -> Result<Url, Error> {
        let names: Vec<_> = segments.iter().map(|segment| segment.to_string().trim().to_owned()).collect();
        if let Some(name) = names.iter().find(|name| matches!(name.as_str(), "" | "." | "..")) {
            return Err(Error::Setup(format!("{name:?} is not a name or an id")));
        }
        let mut url = Url::clone(&self.0);
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("v1").extend(names);
        }
        Ok(url)
    }

    /// The URL of a path that is already encoded and may have a query. It cannot lead out of the API.
    pub(crate) fn join(&self, path: &str) -> Result<Url, Error> {
        let url =
            Url::parse(&format!("{self}{path}")).ok().filter(|url| url.as_str().starts_with(&format!("{self}/v1/")));
        url.ok_or_else(|| Error::Setup(format!("{path:?} is not a path under /v1/")))
    }
}

impl FromStr for Address {
    type Err = Error;

    /// With no scheme, it takes `http://` for loopback and `https://` for the rest.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if !text.contains("://") {
            return format!("http://{text}").parse().or_else(|_| format!("https://{text}").parse());
        }
        let refuse = |why: &str| Error::Setup(format!("the server's address cannot be used: {why}"));
        let mut address = Self(Box::new(Url::parse(text).map_err(|error| refuse(&error.to_string()))?));
        let url = &address.0;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refuse("it must start with https://"));
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err(refuse("it must not hold a user name, a query or a fragment"));
        }
        if address.is_plain() && !address.is_loopback() {
            return Err(refuse(&format!(
                "{address} would carry tokens unencrypted; plain http:// is for this computer only"
            )));
        }
        let prefix = url.path().trim_end_matches('/').to_owned();
        address.0.set_path(&prefix);
        Ok(address)
    }
}

impl fmt::Display for Address {
    /// With no slash at the end.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

sayso_core::serde_as_text!(Address);
