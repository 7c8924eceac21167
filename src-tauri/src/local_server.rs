//! The real server, on loopback and SQLite, inside the app.

use std::{net::Ipv4Addr, path::Path};

use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use parking_lot::Mutex;
use sayso_client::Client;
use sayso_core::{agents::NewAgent, members::tidy_email};
use sayso_gate::{hooks, sample};
use sayso_inbox::shell::{Done, LocalServer};
use sayso_server::{Config, Server};

use crate::desktop::words;

pub struct Embedded {
    database: String,
    first_port: u16,
    server: Mutex<Option<Server>>,
}

impl Embedded {
    pub fn new(folder: &Path, first_port: u16) -> Self {
        Self {
            database: format!("sqlite://{}", folder.join("server.db").display()),
            first_port,
            server: Mutex::default(),
        }
    }
}

impl LocalServer for Embedded {
    fn start(&self, port: Option<u16>) -> Done<String> {
        // Its admin is this computer's user, so a webhook to this computer reaches nothing that they could not.
        let config = Config { allow_private_targets: true, ..Config::new(&self.database) };
        let start = |port| Server::start(config.clone().listen((Ipv4Addr::LOCALHOST, port).into()));
        match &mut *self.server.lock() {
            Some(server) => Ok(server.url()),
            stopped => {
                Ok(stopped.insert(start(port.unwrap_or(self.first_port)).or_else(|_| start(0)).map_err(words)?).url())
            }
        }
    }

    fn stop(&self) {
        self.server.lock().take();
    }

    fn invite(&self) -> Done<String> {
        let user = ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let email = user
            .and_then(|user| tidy_email(&format!("{user}@localhost")).ok())
            .unwrap_or_else(|| "you@localhost".into());
        let server = self.server.lock();
        let server = server.as_ref().ok_or("it has been stopped")?;
        match server.organizations().map_err(words)?.first() {
            Some(organization) => server.invite_admin(organization.id, &email).map(|invited| invited.invite),
            None => server.create_organization("This computer", &email).map(|founded| founded.invite),
        }
        .map_err(words)
    }

    fn enroll(&self, admin: Client) -> BoxFuture<'static, ()> {
        let enrolled = async move { hooks::enroll_installed(&admin).await };
        enrolled.unwrap_or_else(|error| tracing::warn!("coding agents were given no profiles: {error}")).boxed()
    }

    fn sample_agent(&self) -> NewAgent {
        NewAgent { name: sample::NAME.into(), policy: Some(sample::policy()), route: None }
    }

    fn run_sample(&self, url: String, key: String, say: Box<dyn Fn(&str) + Send + Sync>) -> BoxFuture<'static, Done> {
        async move { sample::run(&url, &key, say).await.map_err(words) }.boxed()
    }
}
