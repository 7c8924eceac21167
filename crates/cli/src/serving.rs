//! Commands that open the database themselves: `serve`, and the operator's.

use std::{io::IsTerminal, net::SocketAddr, path::PathBuf};

use anyhow::Context;
use sayso_server::{Config, Operator, Server};
use serde_json::json;
use tracing::level_filters::LevelFilter;

use crate::{output::Output, session::block_on};

#[derive(clap::Args)]
pub struct Database {
    /// sqlite://PATH or postgres://… [default: SQLite, in the user's data folder]
    #[arg(long, env = "SAYSO_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
}

impl Database {
    fn config(&self) -> anyhow::Result<Config> {
        if let Some(url) = &self.database {
            return Ok(Config::new(url.trim()));
        }
        let folder =
            dirs::data_local_dir().context("there is no data folder for this user: give --database")?.join("sayso");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Config::new(format!("sqlite://{}", folder.join("server.db").display())))
    }

    pub fn open(&self) -> anyhow::Result<Operator> {
        open_existing(&self.config()?)
    }
}

/// A misspelt path must not pass for an empty database, least of all in a backup.
fn open_existing(config: &Config) -> anyhow::Result<Operator> {
    if let Some(path) = config.database.strip_prefix("sqlite://") {
        anyhow::ensure!(
            std::path::Path::new(path).exists(),
            "there is no database at {path}; --database names another"
        );
    }
    Ok(Operator::open(config)?)
}

#[derive(clap::Args)]
pub struct Site {
    #[command(flatten)]
    database: Database,
    /// The address that people and agents use, for links and single sign-on
    #[arg(long, env = "SAYSO_PUBLIC_URL", value_name = "URL")]
    public_url: Option<sayso_client::Address>,
}

impl Site {
    fn config(&self) -> anyhow::Result<Config> {
        Ok(Config { public_url: self.public_url.as_ref().map(ToString::to_string), ..self.database.config()? })
    }

    pub fn open(&self) -> anyhow::Result<Operator> {
        open_existing(&self.config()?)
    }

    pub fn open_or_create(&self) -> anyhow::Result<Operator> {
        Ok(Operator::open(&self.config()?)?)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    site: Site,
    /// The address and port to listen on; port 0 picks a free one
    #[arg(long, env = "SAYSO_LISTEN", default_value = "127.0.0.1:7296", value_name = "ADDRESS", value_parser = socket_address)]
    listen: SocketAddr,
    /// The name of the organization that an empty database gets
    #[arg(long, env = "SAYSO_ORGANIZATION", default_value = "My organization", value_name = "NAME")]
    organization: String,
    /// The email of its first admin
    #[arg(long, env = "SAYSO_ADMIN", default_value = "admin@localhost", value_name = "EMAIL")]
    admin: String,
    /// Let webhooks and identity providers be on private networks and loopback
    #[arg(long, env = "SAYSO_ALLOW_PRIVATE_TARGETS", value_parser = clap::builder::BoolishValueParser::new())]
    allow_private_targets: bool,
    /// Where the page behind an invite sends people for the desktop app
    #[arg(long, env = "SAYSO_DOWNLOAD_URL", value_name = "URL")]
    download_url: Option<String>,
    /// How logs are written to standard error [default: text for a terminal, and else json]
    #[arg(long, env = "SAYSO_LOG_FORMAT", value_name = "FORMAT", ignore_case = true)]
    log_format: Option<LogFormat>,
    /// error, warn, info or debug
    #[arg(long, env = "SAYSO_LOG", default_value = "info", value_name = "LEVEL")]
    log: LevelFilter,
    #[command(flatten)]
    output: Output,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        self.start_logging();
        let config = Config {
            allow_private_targets: self.allow_private_targets,
            download_url: self.download_url.clone(),
            ..self.site.config()?
        }
        .listen(self.listen);
        block_on(async {
            // Listening for signals comes first, so that one sent right after the greeting is not fatal.
            let stop = stop_signal()?;
            let server = Server::start(config)?;
            let invite = server.invite_first_admin(&self.organization, &self.admin)?;
            let url = format!("http://{}", server.address());
            self.output.show(&json!({ "url": url, "invite": invite }), |page| {
                page.line(format!("Sayso is listening on {url}"));
                if let Some(invite) = &invite {
                    page.copyable(
                        "The first admin's invite works once. Paste it into the app, or give it to `sayso login`:",
                        invite,
                    );
                    page.note(format!("If it is lost, `sayso org invite {}` prints another.", self.admin));
                }
            })?;
            stop.await;
            tracing::info!("stopping");
            server.stop();
            Ok(())
        })
    }

    fn start_logging(&self) {
        use tracing_subscriber::{filter::Targets, fmt, prelude::*};

        let on_terminal = std::io::stderr().is_terminal();
        let format = fmt::layer().with_writer(std::io::stderr).with_target(false);
        let format = match self.log_format.unwrap_or(if on_terminal { LogFormat::Text } else { LogFormat::Json }) {
            LogFormat::Text => format.with_ansi(on_terminal).boxed(),
            LogFormat::Json => format.json().flatten_event(true).boxed(),
        };
        // Libraries log queries' parameters and headers at their lower levels.
        let ours = Targets::new().with_target("sayso", self.log).with_default(self.log.min(LevelFilter::WARN));
        tracing_subscriber::registry().with(format.with_filter(ours)).init();
    }
}

pub fn socket_address(text: &str) -> anyhow::Result<SocketAddr> {
    let mut found =
        std::net::ToSocketAddrs::to_socket_addrs(text.trim()).ok().into_iter().flatten().collect::<Vec<_>>();
    found.sort_by_key(SocketAddr::is_ipv6);
    found.first().copied().context("expected an address and a port, such as 127.0.0.1:7296 or 0.0.0.0:7296")
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or(()) })
}

#[derive(clap::Args)]
pub struct Backup {
    /// Where the copy goes; it must not exist yet
    file: PathBuf,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    output: Output,
}

impl Backup {
    pub fn run(self) -> anyhow::Result<()> {
        self.database.open()?.backup(&self.file)?;
        self.output
            .done(&format!("Copied the database to {}. It recovers by itself when first opened.", self.file.display()))
    }
}

#[derive(clap::Args)]
pub struct Recover {
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    output: Output,
}

impl Recover {
    pub fn run(self) -> anyhow::Result<()> {
        let changed = self.database.open()?.recover()?;
        self.output.show(&json!({ "requests": changed }), |page| {
            page.line("Recovered: unclaimed permissions are void, and no pending request will proceed by timeout.");
            page.line(format!("Requests that this changed: {changed}."));
        })
    }
}
