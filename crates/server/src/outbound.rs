//! Calls that the server makes to addresses which an admin typed in. They must not become a way into the network
//! that the server sits on.

use std::{
    error::Error,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use reqwest::{
    Client, Response,
    dns::{Name, Resolve, Resolving},
};
use sayso_core::problem::{Problem, at_most};
use tokio::sync::OnceCell;
use url::{Host, Url};

use crate::{Config, store::Result};

pub const TIMEOUT: Duration = Duration::from_secs(10);
const URL_CHARS: usize = 2_000;
const PRIVATE: &str =
    "it is on loopback or a private network, which needs the server to be started with --allow-private-targets";

#[derive(Clone)]
pub struct Outbound {
    allow_private: bool,
    /// Built at first use, since that reads the system's certificates.
    direct: Arc<OnceCell<Client>>,
    proxied: Arc<OnceCell<Client>>,
}

impl Outbound {
    pub fn new(config: &Config) -> Self {
        Self { allow_private: config.allow_private_targets, direct: Arc::default(), proxied: Arc::default() }
    }

    /// Refuses a target that plainly cannot be used. What a name leads to is checked each time it is dialled.
    pub fn target(&self, field: &str, text: &str) -> Result<Url> {
        at_most(field, text, URL_CHARS)?;
        let refuse = |why: &str| Problem::invalid(format!("{field} cannot be used: {why}"));
        let url = Url::parse(text.trim()).map_err(|cause| match cause {
            url::ParseError::RelativeUrlWithoutBase => refuse("it must start with https://"),
            cause => refuse(&cause.to_string()),
        })?;
        match url.scheme() {
            _ if !url.username().is_empty() || url.password().is_some() => {
                Err(refuse("it must not hold a user name or password"))
            }
            "http" | "https" if self.allow_private => Ok(url),
            "http" | "https" if is_loopback(&url) || is_private_literal(&url) => Err(refuse(PRIVATE)),
            "https" => Ok(url),
            _ => Err(refuse("it must start with https://")),
        }
    }

    /// Makes one call, following no redirect. A failure is a phrase that never quotes the URL, which may be a secret.
    pub async fn send(&self, request: reqwest::Request) -> Result<Response, String> {
        // A literal address never reaches the resolver.
        if !self.allow_private && is_private_literal(request.url()) {
            return Err(PRIVATE.into());
        }
        // Behind a proxy the address that is really dialled cannot be checked.
        let proxied = self.allow_private && !is_loopback(request.url());
        let (cell, allow_private) = (if proxied { &self.proxied } else { &self.direct }, self.allow_private);
        let built = cell.get_or_try_init(async || {
            let built = tokio::task::spawn_blocking(move || build(allow_private, proxied)).await;
            built.map_err(|cause| cause.to_string())?.map_err(root_cause)
        });
        built.await?.execute(request).await.map_err(root_cause)
    }
}

fn build(allow_private: bool, proxied: bool) -> reqwest::Result<Client> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, and needs no CMake to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = concat!("sayso/", env!("CARGO_PKG_VERSION"));
    let client = Client::builder().user_agent(agent).redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT);
    let client = if proxied { client } else { client.no_proxy() };
    if allow_private { client } else { client.dns_resolver(PublicOnly) }.build()
}

pub fn root_cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return format!("it did not answer within {}s", TIMEOUT.as_secs());
    }
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// Checks the very addresses that the connection is then made to, so a name cannot change its answer in between.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !found.iter().all(|address| is_public(address.ip())) {
                return Err(PRIVATE.into());
            }
            Ok(Box::new(found.into_iter()) as _)
        })
    }
}

fn literal(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(ip.into()),
        Host::Domain(_) => None,
    }
}

fn is_private_literal(url: &Url) -> bool {
    literal(url).is_some_and(|ip| !is_public(ip))
}

pub fn is_loopback(url: &Url) -> bool {
    literal(url).is_some_and(|ip| ip.is_loopback()) || url.domain() == Some("localhost")
}

fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => is_public_v4(ip),
        IpAddr::V6(ip) => is_public_v6(ip),
    }
}

fn is_public_v4(ip: Ipv4Addr) -> bool {
    // "This network", carrier NAT, protocol assignments, benchmarking, multicast and reserved, and Azure's host agent.
    let special = matches!(
        ip.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..] | [168, 63, 129, 16]
    );
    !(special || ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_documentation())
}

fn is_public_v6(ip: Ipv6Addr) -> bool {
    match ip.segments() {
        // NAT64 leads to the IPv4 address in the last 32 bits.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public_v4(Ipv4Addr::from_bits(ip.to_bits() as u32)),
        // Teredo and the other protocol assignments, documentation, and 6to4.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x2002, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_are_targets_however_they_are_spelt() {
        let outbound = Outbound::new(&Config::new(""));
        let check = |host: &str| outbound.target("url", &format!("https://{host}/")).map(drop).map_err(|it| it.detail);
        let private = "localhost 127.1 0x7f.1 2130706433 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 \
            224.0.0.1 255.255.255.255 [::] [::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::] \
            [fd00::1] [fe80::1] [ff02::1]";
        for host in private.split_whitespace() {
            assert!(check(host).unwrap_err().contains("private network"), "{host}");
        }
        for host in ["example.com", "172.32.0.1", "100.128.0.1", "[2a00::1]", "[64:ff9b::172.32.0.1]"] {
            assert_eq!(check(host), Ok(()), "{host}");
        }
        for url in ["http://example.com", "file:///etc/passwd"] {
            assert!(outbound.target("url", url).unwrap_err().detail.contains("https://"));
        }
    }
}
