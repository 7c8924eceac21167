//! Requests on their way out. However many callers are being sent a large one, its body is in memory once.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, LazyLock, Weak},
};

use axum::{
    body::Body,
    http::header::CONTENT_LENGTH,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use parking_lot::Mutex;
use sayso_core::{digest::Digest, permissions::Permission, request::Request};
use serde::Serialize;

use super::Stored;
use crate::{access::Caller, http::json_response};

/// Copying a smaller request costs less than sharing it.
const LARGE: usize = 64 << 10;

/// A request as one caller may read it.
pub struct Shown {
    stored: Arc<Stored>,
    whole: bool,
}

impl Shown {
    pub fn new(stored: Arc<Stored>, reader: &Caller) -> Self {
        Self { stored, whole: matches!(reader, Caller::Agent(_)) || reader.may(Permission::Inspect) }
    }

    pub fn with<T>(&self, read: impl FnOnce(&Request) -> T) -> T {
        if self.whole { read(&self.stored.request) } else { read(&self.stored.request.clone().concealed()) }
    }
}

/// An object of `requests` and the fields of `rest`.
pub struct Listing<T> {
    pub requests: Vec<Shown>,
    pub rest: T,
}

impl IntoResponse for Shown {
    fn into_response(self) -> Response {
        let mut out = Pieces::new();
        json_response(out.request(&self).map(|()| out.finish()))
    }
}

impl<T: Serialize> IntoResponse for Listing<T> {
    fn into_response(self) -> Response {
        let mut out = Pieces::new();
        json_response(out.listing(&self).map(|()| out.finish()))
    }
}

/// JSON text, of which some pieces are shared.
struct Pieces {
    closed: Vec<Bytes>,
    open: Vec<u8>,
}

impl Pieces {
    fn new() -> Self {
        Self { closed: Vec::new(), open: Vec::with_capacity(4096) }
    }

    fn listing(&mut self, listing: &Listing<impl Serialize>) -> serde_json::Result<()> {
        self.open.extend(br#"{"requests":["#);
        for (index, shown) in listing.requests.iter().enumerate() {
            self.open.extend((index > 0).then_some(b','));
            self.request(shown)?;
        }
        self.open.push(b']');
        self.end_object_with(&listing.rest)
    }

    fn request(&mut self, shown: &Shown) -> serde_json::Result<()> {
        shown.with(|request| {
            if shown.stored.size < LARGE {
                return serde_json::to_writer(&mut self.open, request);
            }
            let sent = Sent::of(request, shown.stored.size)?;
            self.closed.extend([std::mem::take(&mut self.open).into(), Bytes::from_owner(sent)]);
            self.end_object_with(&request.state)
        })
    }

    /// Adds the fields of `rest` to an object that has some already, and closes it.
    fn end_object_with(&mut self, rest: &impl Serialize) -> serde_json::Result<()> {
        let brace = self.open.len();
        serde_json::to_writer(&mut self.open, rest)?;
        self.open[brace] = b',';
        Ok(())
    }

    fn finish(mut self) -> Response {
        if self.closed.is_empty() {
            return Response::new(self.open.into());
        }
        self.closed.push(self.open.into());
        let length: usize = self.closed.iter().map(Bytes::len).sum();
        let pieces = futures_util::stream::iter(self.closed.into_iter().map(Ok::<_, Infallible>));
        ([(CONTENT_LENGTH, length)], Body::from_stream(pieces)).into_response()
    }
}

/// What an agent sent, as a JSON object that lacks its closing brace.
struct Sent(Arc<Vec<u8>>);

/// A body is fixed by its digest, and by whether part of it is withheld.
type InFlight = HashMap<(Digest, bool), Weak<Vec<u8>>>;

impl Sent {
    fn of(request: &Request, size: usize) -> serde_json::Result<Self> {
        static IN_FLIGHT: LazyLock<Mutex<InFlight>> = LazyLock::new(Mutex::default);
        let (digest, withheld) = (request.state.digest, request.state.withheld.is_some());
        if let Some(text) = IN_FLIGHT.lock().get(&(digest, withheld)).and_then(Weak::upgrade) {
            return Ok(Self(text));
        }
        let mut text = Vec::with_capacity(if withheld { 0 } else { size });
        serde_json::to_writer(&mut text, &request.sent)?;
        text.pop();
        let (text, mut in_flight) = (Arc::new(text), IN_FLIGHT.lock());
        in_flight.retain(|_, text| text.strong_count() > 0);
        in_flight.insert((digest, withheld), Arc::downgrade(&text));
        Ok(Self(text))
    }
}

impl AsRef<[u8]> for Sent {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
