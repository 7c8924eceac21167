//! `sayso mcp`.

use std::net::SocketAddr;

use anyhow::Context;
use sayso_core::time::Duration;
use sayso_gate::{
    Gate, Signals,
    mcp::{Proxy, Target},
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
        let gate = Gate::find(self.agent.profile.as_deref())?;
        let proxy = Proxy::new(gate, target, self.name, self.hold.map(Duration::to_std))?;
        let mut signals = Signals::listen();
        let listener = match self.listen {
            Some(address) => Some(listen(address).await?),
            None => None,
        };
        Ok(proxy.serve(listener, signals.wait()).await?)
    }
}

async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    say(&format!("serving MCP at http://{}/mcp", listener.local_addr()?));
    if !address.ip().is_loopback() {
        say("the proxy checks no credentials: whoever can reach this address acts as this agent");
    }
    Ok(listener)
}
