//! The MCP proxy. It passes messages on as the text that they came as and looks only at `tools/call`, so that both
//! generations of the protocol get through, and whatever comes next.

mod admission;
mod calls;
mod child;
mod exchange;
mod flights;
mod holds;
mod http;
mod message;
mod mirror;
mod own;
mod remote;
mod sessions;
mod stdio;
mod tasks;

use std::{
    net::IpAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

pub use admission::Secret;
use axum::http::StatusCode;
use exchange::{Exchange, Part, event};
use flights::Flights;
use holds::Parking;
use message::{INTERNAL_ERROR, Message, TOOLS_CALL};
use remote::Remote;
use serde_json::Value;
use sessions::Sessions;
use sse_stream::Sse;
use tasks::Tasks;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{Error, Gate, Place, Result};

/// A little less than the minute for which most clients wait.
const USUAL_HOLD: Duration = Duration::from_secs(50);
/// Clients that are known to wait longer, by how their names start.
const LONGER_HOLDS: [(&str, Duration); 2] = [("codex", Duration::from_secs(280)), ("gemini", Duration::from_secs(580))];

/// The server to gate.
pub enum Target {
    /// None: the proxy offers `request_approval` and `ask_human`.
    Own,
    /// A program that speaks stdio.
    Command(Vec<String>),
    /// An address that speaks Streamable HTTP, and lines such as `Authorization: Bearer …` to send it.
    Url { url: String, headers: Vec<String> },
}

enum Upstream {
    Own,
    Command(Sessions),
    Remote(Box<Remote>),
}

/// It must run on a single-threaded runtime, which keeps the messages of a stdio client in order.
pub struct Proxy {
    gate: Gate,
    place: Place,
    /// Makes its tools `name/tool` in policies.
    name: Option<String>,
    upstream: Upstream,
    /// How long a call is held before the client is told to call again.
    hold: OnceLock<Duration>,
    parking: Parking,
    tasks: Tasks,
    flights: Flights,
    /// Cancelled when nobody will be there to hear of a decision.
    closing: CancellationToken,
    /// Claims, withdrawals and outcomes, which are finished before the proxy ends.
    background: TaskTracker,
}

impl Proxy {
    pub fn new(gate: Gate, target: Target, name: Option<String>, hold: Option<Duration>) -> Result<Arc<Self>> {
        let name = name.map(|name| name.trim().to_owned());
        if name
            .as_ref()
            .is_some_and(|name| name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control()))
        {
            return Err(Error::Unusable("a server's name must not be empty or hold spaces".into()));
        }
        let upstream = match target {
            Target::Own => Upstream::Own,
            Target::Command(argv) => Upstream::Command(Sessions::new(argv)),
            Target::Url { url, headers } => Upstream::Remote(Remote::new(&url, &headers)?.into()),
        };
        Ok(Arc::new(Self {
            gate,
            place: Place::here()?,
            name,
            upstream,
            hold: hold.map(OnceLock::from).unwrap_or_default(),
            parking: Parking::default(),
            tasks: Tasks::default(),
            flights: Flights::default(),
            closing: CancellationToken::new(),
            background: TaskTracker::new(),
        }))
    }

    /// Serves HTTP on `listener`, or else one client on standard input and output, until `stopped` or that client ends.
    pub async fn serve(
        self: Arc<Self>,
        listener: Option<(TcpListener, Secret)>,
        stopped: impl Future<Output = ()>,
    ) -> Result<()> {
        // Each held call has a connection, and the usual limit is a thousand or fewer.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let served = match listener {
            Some((listener, secret)) => http::serve(&self, listener, secret, stopped).await,
            None => stdio::serve(&self, stopped).await,
        };
        self.closing.cancel();
        self.flights.cancel_all();
        self.parking.clear();
        self.background.close();
        let upstream = async {
            match &self.upstream {
                Upstream::Own => {}
                Upstream::Command(sessions) => sessions.close().await,
                Upstream::Remote(remote) => remote.close().await,
            }
        };
        let _ = tokio::join!(upstream, tokio::time::timeout(Duration::from_secs(5), self.background.wait()));
        served
    }

    /// Sees a message through to its response. A cancellation counts from when this is called, not from when it is polled.
    fn handle(self: Arc<Self>, exchange: Exchange) -> impl Future<Output = ()> {
        let mut flight = self.flights.add(&exchange);
        async move {
            tokio::select! {
                biased;
                () = flight.cancelled() => {}
                () = exchange.sink.closed() => {}
                response = self.respond(&exchange) => {
                    response.into_iter().for_each(|response| exchange.sink.send(Part::Response(response)));
                }
            }
        }
    }

    async fn respond(self: &Arc<Self>, exchange: &Exchange) -> Option<Sse> {
        let message = &exchange.message;
        let is_gated = || {
            !matches!(self.upstream, Upstream::Own)
                || message.params.get::<String>("name").is_some_and(|name| own::has_tool(&name))
        };
        match message.method.as_str() {
            TOOLS_CALL if is_gated() => self.call(exchange).await,
            "server/discover" if message.declares_tasks() => self.forward(exchange).await.map(tasks::advertise),
            _ if message.is_request() && tasks::is_ours(message) => self.about_task(exchange).await,
            _ => self.forward(exchange).await,
        }
    }

    /// Hands a message to the server, and gives what ends the exchange.
    async fn forward(&self, exchange: &Exchange) -> Option<Sse> {
        let message = &exchange.message;
        let sent = match &self.upstream {
            Upstream::Own => Ok(message.is_request().then(|| event(own::answer(message)))),
            Upstream::Command(sessions) => sessions.send(exchange).await.map(|response| response.map(event)),
            Upstream::Remote(remote) => remote.send(exchange).await,
        };
        sent.unwrap_or_else(|error| {
            if !message.is_request() {
                exchange.sink.status(StatusCode::BAD_GATEWAY);
            }
            message.is_request().then(|| event(message.error(INTERNAL_ERROR, &format!("Sayso's proxy: {error}."))))
        })
    }

    fn hold_for(&self) -> Duration {
        *self.hold.get().unwrap_or(&USUAL_HOLD)
    }

    /// Sets the hold by the name of the one client, unless the user has set it.
    fn learn_patience(&self, message: &Message) {
        let info = message.params.get::<Value>("clientInfo");
        let name = info.as_ref().unwrap_or(&message.meta["io.modelcontextprotocol/clientInfo"])["name"].as_str();
        if let Some((_, hold)) = LONGER_HOLDS.iter().find(|(start, _)| name.is_some_and(|name| name.starts_with(start)))
        {
            self.hold.get_or_init(|| *hold);
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
