//! An MCP server that the proxy starts, and speaks to over its standard input and output.

use std::{
    collections::BTreeMap,
    process::Stdio,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use sayso_client::random_text;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    io::{AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    exchange::{Line, Sink, next_line},
    message::{CANCELLED, Message, PROGRESS, Peek, key, notification, with_field},
};
use crate::{
    Error, Result,
    json::Object,
    process::{command, terminate},
};

/// How long a server has to end by itself, and then again once it is told to.
const GRACE: Duration = Duration::from_secs(1);
const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

pub(super) struct Child {
    input: mpsc::UnboundedSender<String>,
    routes: Mutex<Routes>,
    /// Cancelled to stop the server, and when it has stopped.
    pub stopped: CancellationToken,
}

#[derive(Default)]
struct Routes {
    /// The requests that it has not answered, by the id that it was given.
    open: BTreeMap<String, Route>,
    /// The client's stream for what belongs to no request.
    listener: Option<Sink>,
    /// Whether it serves clients that know nothing of each other.
    is_shared: bool,
}

struct Route {
    /// The client's own id, if another client had the same one in flight.
    own_id: Option<Box<RawValue>>,
    progress_token: Value,
    sink: Sink,
    response: oneshot::Sender<String>,
}

impl Child {
    pub fn start(
        argv: &[String],
        is_shared: bool,
        stopped: CancellationToken,
        tasks: &TaskTracker,
    ) -> Result<Arc<Self>> {
        let started = command(argv)?.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn();
        let mut process = started.map_err(Error::cannot(format!("start the MCP server {:?}", argv[0])))?;
        let (input, lines) = mpsc::unbounded_channel();
        let child = Arc::new(Self { input, routes: Mutex::new(Routes { is_shared, ..Routes::default() }), stopped });
        let (weak, stopped) = (Arc::downgrade(&child), child.stopped.clone());
        tasks.spawn(async move {
            if let (Some(stdin), Some(stdout)) = (process.stdin.take(), process.stdout.take()) {
                let writing =
                    async { tokio::join!(stopped.run_until_cancelled(write(stdin, lines)), stopped.cancelled()) };
                tokio::select! {
                    _ = writing => {}
                    () = read(stdout, weak) => {}
                }
            }
            stopped.cancel();
            if timeout(GRACE, process.wait()).await.is_err() {
                terminate(&mut process);
                let _ = timeout(GRACE, process.wait()).await;
            }
        });
        Ok(child)
    }

    pub fn listen(&self, sink: Sink) {
        self.routes.lock().listener = Some(sink);
    }

    pub fn is_idle(&self) -> bool {
        let routes = self.routes.lock();
        routes.open.is_empty() && routes.listener.as_ref().is_none_or(Sink::is_closed)
    }

    /// Gives the response, if the message is a request. Dropping this cancels the request.
    pub async fn send(&self, message: &Message, sink: &Sink) -> Result<Option<String>> {
        let Some(id) = message.id.as_deref().filter(|_| message.is_request()) else {
            // A cancellation has already dropped its request, which told the server under the right id.
            if message.method != CANCELLED {
                let _ = self.input.send(message.text.clone());
            }
            return Ok(None);
        };
        let (response, answered) = oneshot::channel();
        let mut route =
            Route { own_id: None, progress_token: message.meta["progressToken"].clone(), sink: sink.clone(), response };
        let open = {
            let (mut routes, mut wire_id, mut text) = (self.routes.lock(), key(id), message.text.clone());
            if routes.open.contains_key(&wire_id) {
                let fresh = Value::from(random_text());
                (route.own_id, wire_id, text) =
                    (Some(id.to_owned()), fresh.to_string(), with_field(&text, "id", &fresh));
            }
            routes.open.insert(wire_id.clone(), route);
            let _ = self.input.send(text);
            Open { child: self, wire_id, answered }
        };
        open.response().await.map(Some)
    }

    fn deliver(&self, text: &str) {
        let Some(peek) = Peek::of(text) else {
            // Servers print stray lines, which would break the client's parser.
            return eprintln!("{}", sayso_core::card::safe(text));
        };
        let mut routes = self.routes.lock();
        if let Some(route) = peek.id.filter(|_| peek.method.is_none()).and_then(|id| routes.open.remove(&key(id))) {
            let _ = route.response.send(route.own_id.map_or_else(|| text.into(), |id| with_field(text, "id", &id)));
            return;
        }
        let params = peek.params.and_then(|params| Object::parse(params.get())).unwrap_or_default();
        let meta: Object = params.get("_meta").unwrap_or_default();
        if let Some(route) = meta.raw(SUBSCRIPTION).and_then(|id| routes.open.get(&key(id))) {
            let restored = |id| with_field(text, "params", &params.with("_meta", &meta.with(SUBSCRIPTION, id)));
            return route.sink.message(route.own_id.as_ref().map_or_else(|| text.into(), restored));
        }
        let token = params.get::<Value>("progressToken").filter(|_| peek.method.as_deref() == Some(PROGRESS));
        let mut concerned =
            routes.open.values().filter(|route| token.iter().all(|token| route.progress_token == *token));
        let listener = routes.listener.as_ref().filter(|listener| !listener.is_closed());
        // Stdio does not say which request a message belongs to. One client's must never reach another.
        let sink = match (concerned.next(), concerned.next()) {
            (Some(only), None) if !only.sink.is_closed() => Some(&only.sink),
            (_, Some(_)) if routes.is_shared => None,
            (route, _) => listener.or(route.map(|route| &route.sink)),
        };
        sink.into_iter().for_each(|sink| sink.message(text.into()));
    }
}

/// A request that the server has been sent.
struct Open<'a> {
    child: &'a Child,
    wire_id: String,
    answered: oneshot::Receiver<String>,
}

impl Open<'_> {
    async fn response(mut self) -> Result<String> {
        tokio::select! {
            biased;
            Ok(response) = &mut self.answered => Ok(response),
            () = self.child.stopped.cancelled() => Err(Error::Unusable("the MCP server has stopped".into())),
        }
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        // Once this request is answered, its id may be another's.
        self.answered.close();
        let mut routes = self.child.routes.lock();
        if routes.open.get(&self.wire_id).is_some_and(|route| route.response.is_closed()) {
            routes.open.remove(&self.wire_id);
            let id: Value = self.wire_id.parse().unwrap_or_default();
            let _ = self.child.input.send(notification(CANCELLED, &json!({"requestId": id})));
        }
    }
}

async fn write(mut stdin: ChildStdin, mut lines: mpsc::UnboundedReceiver<String>) -> Option<()> {
    loop {
        let line = lines.recv().await? + "\n";
        stdin.write_all(line.as_bytes()).await.ok()?;
    }
}

async fn read(stdout: ChildStdout, child: Weak<Child>) {
    let mut stdout = BufReader::with_capacity(1 << 16, stdout);
    // After a line that was too long, its request could never be answered.
    while let (Some(Line::Whole(line)), Some(child)) = (next_line(&mut stdout).await, child.upgrade()) {
        child.deliver(String::from_utf8_lossy(&line).trim());
    }
}
