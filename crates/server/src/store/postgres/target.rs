//! Reading a `postgres://` URL, and the TLS that it asks for.

use std::{sync::Arc, time::Duration};

use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::BuilderVerifierExt;
use sayso_core::problem::Problem;
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::explain;
use crate::store::Result;

pub struct Target {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Target {
    /// TLS always checks the certificate and the host's name. It is the default for any host but this machine, and
    /// `sslmode=disable` turns it off. `sslrootcert` names a private authority.
    pub fn parse(url: &str) -> Result<Self> {
        let invalid = |cause: String| Problem::invalid(format!("the database URL cannot be used: {cause}"));
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let is_ours = |pair: &&str| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert=");
        let theirs: Vec<_> = query.split('&').filter(|pair| !is_ours(pair)).collect();
        let setting =
            |name| url::form_urlencoded::parse(query.as_bytes()).find(|pair| pair.0 == name).map(|pair| pair.1);

        let mut config: Config =
            format!("{base}?{}", theirs.join("&")).parse().map_err(|cause| invalid(explain(&cause)))?;
        let authority = setting("sslrootcert").filter(|file| file != "system");
        let encrypted = match setting("sslmode").as_deref() {
            Some("disable") => false,
            Some("require" | "verify-ca" | "verify-full") => true,
            None | Some("prefer" | "allow") => authority.is_some() || !config.get_hosts().iter().all(is_local),
            Some(other) => return Err(invalid(format!("sslmode is {other:?}; use verify-full or disable"))),
        };
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let patience = Duration::from_secs(5);
        config
            .ssl_mode(if encrypted { SslMode::Require } else { SslMode::Disable })
            .application_name("sayso")
            .connect_timeout(patience)
            .keepalives_idle(patience)
            .keepalives_interval(patience)
            .keepalives_retries(2)
            .tcp_user_timeout(patience * 3);
        let tls = tls(encrypted, authority.as_deref())
            .map_err(|cause| invalid(format!("its certificate authority: {cause}")))?;
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

fn tls(encrypted: bool, authority: Option<&str>) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let mut roots = RootCertStore::empty();
    match authority {
        None if encrypted => return Ok(builder.with_platform_verifier()?.with_no_client_auth()),
        None => {}
        Some(file) => {
            for certificate in CertificateDer::pem_file_iter(file).map_err(|cause| format!("{file}: {cause}"))? {
                roots.add(certificate?)?;
            }
        }
    }
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}
