//! One message from a client and all that comes back for it. Each transport, on either side, is translated to this.

use axum::http::{HeaderMap, StatusCode};
use sse_stream::Sse;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt},
    sync::mpsc,
};

use super::message::Message;
use crate::json::MESSAGE_BYTES;

pub(super) const SESSION_HEADER: &str = "mcp-session-id";

#[derive(Clone)]
pub(super) struct Exchange {
    pub message: Message,
    /// What the client sent with it, if it speaks HTTP.
    pub headers: Option<HeaderMap>,
    pub sink: Sink,
}

impl Exchange {
    pub fn session(&self) -> &str {
        self.headers.as_ref().map_or("", session)
    }
}

pub(super) fn session(headers: &HeaderMap) -> &str {
    headers.get(SESSION_HEADER).and_then(|id| id.to_str().ok()).unwrap_or_default()
}

/// What goes back to a client. One that speaks stdio hears only the messages.
pub(super) enum Part {
    /// It counts only if it comes first. `streams` says whether events follow, or at most one body.
    Head {
        status: StatusCode,
        headers: HeaderMap,
        streams: bool,
    },
    /// Whatever comes ahead of the response.
    Event(Sse),
    Response(Sse),
}

#[derive(Clone)]
pub(super) struct Sink(mpsc::UnboundedSender<Part>);

impl Sink {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Part>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    /// A client that has gone is noticed through `closed`.
    pub fn send(&self, part: Part) {
        let _ = self.0.send(part);
    }

    pub fn status(&self, status: StatusCode) {
        self.send(Part::Head { status, headers: HeaderMap::new(), streams: false });
    }

    pub fn message(&self, text: String) {
        self.send(Part::Event(event(text)));
    }

    pub fn respond(&self, text: String) {
        self.send(Part::Response(event(text)));
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    pub async fn closed(&self) {
        self.0.closed().await;
    }
}

pub(super) fn event(text: String) -> Sse {
    Sse::default().data(text)
}

pub(super) fn text(event: &Sse) -> &str {
    event.data.as_deref().unwrap_or_default()
}

pub(super) enum Line {
    Whole(Vec<u8>),
    TooLong,
}

/// The next line that is not blank, or `None` at the end.
pub(super) async fn next_line(reader: &mut (impl AsyncBufRead + Unpin)) -> Option<Line> {
    let mut too_long = false;
    loop {
        let mut line = Vec::new();
        let length =
            reader.take(MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await.ok().filter(|read| *read > 0)?;
        if length == MESSAGE_BYTES && !line.ends_with(b"\n") {
            too_long = true;
        } else if too_long {
            return Some(Line::TooLong);
        } else if !line.trim_ascii().is_empty() {
            return Some(Line::Whole(line));
        }
    }
}
