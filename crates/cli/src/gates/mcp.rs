//! `sayso mcp`.

use std::net::SocketAddr;

use anyhow::Context;
use sayso_client::Profile;
use sayso_core::time::Duration;
use sayso_gate::{
    Gate, Signals,
    mcp::{Proxy, Secret, Target},
};
use tokio::net::TcpListener;

use super::say;
use crate::session::AgentOptions;

#[derive(clap::Args)]
pub struct Mcp {
    /// Makes the server's tools SERVER/tool in policies
    #[arg(long, value_name = "SERVER")]
    name: Option<String>,
    /// Gate a server that speaks Streamable HTTP
    #[arg(long, value_name = "URL", conflicts_with = "argv")]
    upstream: Option<String>,
    /// A header for the upstream, such as "Authorization: Bearer …"; repeat it for each
    #[arg(long = "header", value_name = "LINE", env = "SAYSO_MCP_HEADER", hide_env_values = true)]
    headers: Vec<String>,
    /// Serve HTTP on this address, such as 127.0.0.1:8808, in place of stdio
    #[arg(long, value_name = "ADDRESS", value_parser = crate::serving::socket_address)]
    listen: Option<SocketAddr>,
    /// What HTTP clients must show [default: one made from the agent's key, and printed]
    #[arg(long, value_name = "TEXT", env = "SAYSO_MCP_SECRET", hide_env_values = true)]
    secret: Option<String>,
    /// How long to hold a call before telling the client to call again [default: 50s, or more for a client known to wait]
    #[arg(long, value_name = "DURATION")]
    hold: Option<Duration>,
    #[command(flatten)]
    agent: AgentOptions,
    /// The server to start, which speaks stdio
    #[arg(trailing_var_arg = true, value_name = "COMMAND")]
    argv: Vec<String>,
}

impl Mcp {
    pub async fn run(self) -> anyhow::Result<()> {
        let target = match self.upstream {
            Some(url) => Target::Url { url, headers: self.headers },
            None if self.argv.is_empty() => Target::Own,
            None => Target::Command(self.argv),
        };
        let profile = Profile::for_agent(self.agent.profile.as_deref())?;
        let derived = Secret::derived(&profile.token, self.name.as_deref());
        let proxy = Proxy::new(Gate::new(&profile)?, target, self.name, self.hold.map(Duration::to_std))?;
        let mut signals = Signals::listen();
        let listener = match self.listen {
            Some(address) => Some(listen(address, self.secret.as_deref(), derived).await?),
            None => None,
        };
        Ok(proxy.serve(listener, signals.wait()).await?)
    }
}

async fn listen(address: SocketAddr, chosen: Option<&str>, derived: Secret) -> anyhow::Result<(TcpListener, Secret)> {
    let secret = chosen.map_or(Ok(derived), Secret::chosen)?;
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    // Whoever chose a secret knows it, and may not want it in a log.
    let shown = if chosen.is_some() { "$SAYSO_MCP_SECRET" } else { secret.text() };
    say(&format!("serving MCP at http://{}/{shown}/mcp", listener.local_addr()?));
    if !address.ip().is_loopback() {
        say("this is plain HTTP: whoever can read this network's traffic can act as this agent");
    }
    Ok((listener, secret))
}
