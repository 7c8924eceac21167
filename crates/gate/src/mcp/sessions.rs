//! The copies of a stdio server that the proxy runs. Such a server knows one client, so each HTTP client that shakes
//! hands gets its own. Stateless clients share one.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use parking_lot::Mutex;
use sayso_client::random_text;
use tokio::time::Instant;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    child::Child,
    exchange::{Exchange, Part, SESSION_HEADER, Sink, session},
};
use crate::{Error, Result};

/// Many clients leave without ending their session.
const IDLE_FOR: Duration = Duration::from_secs(30 * 60);
const SESSIONS: usize = 64;

pub(super) struct Sessions {
    argv: Vec<String>,
    /// By session id, with when each was last used. The one with no session has an empty id.
    children: Mutex<HashMap<String, (Arc<Child>, Instant)>>,
    stopped: CancellationToken,
    tasks: TaskTracker,
}

impl Sessions {
    pub fn new(argv: Vec<String>) -> Self {
        Self { argv, children: Mutex::default(), stopped: CancellationToken::new(), tasks: TaskTracker::new() }
    }

    pub fn start(&self, id: &str, is_shared: bool) -> Result<Arc<Child>> {
        let mut children = self.children.lock();
        let idle = |(child, used): &&(Arc<Child>, Instant)| child.is_idle() && used.elapsed() > Duration::from_secs(1);
        let oldest = children.values().filter(idle).map(|(_, used)| *used).min().filter(|_| children.len() >= SESSIONS);
        for (child, used) in children.values().filter(idle) {
            if used.elapsed() > IDLE_FOR || Some(*used) == oldest {
                child.stopped.cancel();
            }
        }
        children.retain(|_, (child, _)| !child.stopped.is_cancelled());
        if children.len() >= SESSIONS {
            return Err(Error::Unusable(format!("the limit of {SESSIONS} MCP sessions is reached")));
        }
        let child = Child::start(&self.argv, is_shared, self.stopped.child_token(), &self.tasks)?;
        children.insert(id.into(), (child.clone(), Instant::now()));
        Ok(child)
    }

    pub fn find(&self, id: &str) -> Option<Arc<Child>> {
        let mut children = self.children.lock();
        let (child, used) = children.get_mut(id).filter(|(child, _)| !child.stopped.is_cancelled())?;
        *used = Instant::now();
        Some(child.clone())
    }

    pub async fn send(&self, exchange: &Exchange) -> Result<Option<String>> {
        let Exchange { message, headers, sink } = exchange;
        let mut head = HeaderMap::new();
        let child = match self.find(exchange.session()) {
            _ if headers.is_some() && message.method == "initialize" => {
                let id = random_text();
                head.extend(HeaderValue::try_from(&id).map(|id| (HeaderName::from_static(SESSION_HEADER), id)));
                self.start(&id, false)?
            }
            Some(child) => child,
            None if headers.is_some() && exchange.session().is_empty() => self.start("", true)?,
            None => {
                sink.status(StatusCode::NOT_FOUND);
                return Err(Error::Unusable("this session's MCP server has stopped".into()));
            }
        };
        // The stateless generation tells some errors by their status, so its head waits for the response.
        if message.is_request() && message.version().is_none() {
            sink.send(Part::Head { status: StatusCode::OK, headers: head, streams: true });
        }
        child.send(message, sink).await
    }

    /// Opens a session's own stream, or ends the session.
    pub async fn manage(&self, method: &Method, headers: &HeaderMap, sink: &Sink) {
        match self.find(session(headers)) {
            _ if session(headers).is_empty() => sink.status(StatusCode::METHOD_NOT_ALLOWED),
            None => sink.status(StatusCode::NOT_FOUND),
            Some(child) if method == Method::DELETE => {
                child.stopped.cancel();
                sink.status(StatusCode::OK);
            }
            Some(child) => {
                sink.send(Part::Head { status: StatusCode::OK, headers: HeaderMap::new(), streams: true });
                let (own, mut parts) = Sink::new();
                child.listen(own);
                while let Some(Some(part)) = child.stopped.run_until_cancelled(parts.recv()).await {
                    sink.send(part);
                }
            }
        }
    }

    pub async fn close(&self) {
        self.stopped.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}
