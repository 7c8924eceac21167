//! Starting and stopping a server.

use std::{
    net::{Ipv4Addr, SocketAddr},
    ops::Deref,
    sync::mpsc,
    thread::JoinHandle,
};

use sayso_core::{problem::Code, time::Duration};
use tokio::runtime::{Builder, Handle};

use crate::{
    Operator, following, http, retention,
    store::{Address, Result},
    timers,
};

#[derive(Clone, Debug)]
pub struct Config {
    /// `sqlite://PATH` or `postgres://…`.
    pub database: String,
    pub listen: SocketAddr,
    /// Where people reach the server, if not at `listen`. Invites are made from it.
    pub public_url: Option<String>,
    /// Whether webhooks and identity providers may be on loopback or a private network.
    pub allow_private_targets: bool,
    /// Where the page behind an invite sends people for the desktop app.
    pub download_url: Option<String>,
}

impl Config {
    pub fn new(database: impl Into<String>) -> Self {
        Self {
            database: database.into(),
            listen: (Ipv4Addr::LOCALHOST, 7296).into(),
            public_url: None,
            allow_private_targets: false,
            download_url: None,
        }
    }

    pub fn listen(self, listen: SocketAddr) -> Self {
        Self { listen, ..self }
    }
}

/// A server that runs on threads of its own until it is stopped or dropped. It can do all that an [`Operator`] can.
pub struct Server {
    operator: Operator,
    address: SocketAddr,
    runtime: Handle,
    thread: Option<JoinHandle<()>>,
}

impl Deref for Server {
    type Target = Operator;

    fn deref(&self) -> &Operator {
        &self.operator
    }
}

impl Server {
    /// Returns once it is listening.
    pub fn start(config: Config) -> Result<Self> {
        let failed = |cause: std::io::Error| Code::Unavailable.because(format!("cannot start the server: {cause}"));
        let operator = Operator::open(&config)?;
        let node = operator.node.clone();
        // Each waiting agent holds a connection, and the usual soft limit is 1,024.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        crate::memory::return_large_blocks_at_once();
        // SQLite has one writer, and one thread serves it faster than several that hand work to each other.
        let mut runtime = if let Address::Sqlite(_) = node.address {
            Builder::new_current_thread()
        } else {
            Builder::new_multi_thread()
        };
        let runtime = runtime.enable_all().thread_name("sayso-worker").build().map_err(failed)?;
        let handle = runtime.handle().clone();
        let listener = {
            let _inside = runtime.enter();
            http::bind(config.listen)
        };
        let (listener, address) =
            match listener.and_then(|it| it.local_addr().map(|address| (it, address)).map_err(failed)) {
                Ok(bound) => bound,
                Err(problem) => {
                    runtime.shutdown_background();
                    return Err(problem);
                }
            };
        node.local_url.get_or_init(|| url_of(address));
        node.start_writing(&handle);
        runtime.spawn(timers::keep_time(node.clone()));
        runtime.spawn(retention::keep_erasing(node.clone()));
        runtime.spawn(crate::webhooks::keep_delivering(node.clone()));
        runtime.spawn(crate::sso::keep_confirming(node.clone()));
        runtime.spawn(following::keep_following(node.clone()));
        let serve = move || runtime.block_on(http::serve(node, listener));
        let thread = std::thread::Builder::new().name("sayso-server".into()).spawn(serve).map_err(failed)?;
        Ok(Self { operator, address, runtime: handle, thread: Some(thread) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where this machine reaches it.
    pub fn url(&self) -> String {
        url_of(self.address)
    }

    /// Answers the long polls, lets other calls finish, and returns when that is done.
    pub fn stop(self) {}

    /// For tests: moves the clock on as if the server had stayed awake, and does all that falls due.
    pub fn skip_time(&self, length: Duration) {
        self.move_clock(length, length);
    }

    /// For tests: moves the clock on as if the machine had slept.
    pub fn sleep_through(&self, length: Duration) {
        self.move_clock(length, Duration(0));
    }

    fn move_clock(&self, length: Duration, awake: Duration) {
        let (node, (done, finished)) = (self.node.clone(), mpsc::channel());
        self.runtime.spawn(async move {
            let clock = node.clone();
            let _ = node.query(move |db| clock.move_clock(db, length, awake)).await;
            while timers::run_due(&node).await == Ok(Duration(0)) {}
            let _ = done.send(retention::erase_due(&node).await);
        });
        let _ = finished.recv();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.node.stopping.cancel();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn url_of(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}
