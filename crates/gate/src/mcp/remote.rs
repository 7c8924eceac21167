//! An MCP server that is reached over Streamable HTTP.

use std::{pin::pin, time::Duration};

use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use futures_util::StreamExt;
use parking_lot::Mutex;
use reqwest::{Response, Url};
use sse_stream::{Sse, SseByteStream};
use tokio::time::{sleep, timeout};

use super::{
    exchange::{Exchange, Part, SESSION_HEADER, Sink, event, text},
    message::{CANCELLED, Peek, result_of, with_field},
    mirror::{self, Parameters, VERSION_HEADER},
};
use crate::{Error, Result, gate::clip, json::MESSAGE_BYTES};

/// Headers that describe one connection or one body, and not the message.
const OWN_HEADERS: [&str; 13] = [
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "keep-alive",
    "origin",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub(super) struct Remote {
    http: reqwest::Client,
    url: Url,
    /// What the user gave to go with every call.
    given: HeaderMap,
    /// For a client that speaks stdio: the session and version that its handshake agreed.
    agreed: Mutex<HeaderMap>,
    parameters: Mutex<Parameters>,
}

/// Where a broken stream goes on from.
#[derive(Default)]
struct Position {
    last_id: Option<String>,
    retry: Option<u64>,
}

impl Remote {
    pub fn new(url: &str, headers: &[String]) -> Result<Self> {
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Error::Unusable("the upstream must be an http:// or https:// address".into()))?;
        let header = |line: &String| {
            let (name, value) = line.split_once(':')?;
            Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
        };
        let given = headers.iter().map(header).collect::<Option<_>>();
        let given = given.ok_or_else(|| Error::Unusable("a header must read like \"Name: value\"".into()))?;
        let mut http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10));
        if url.host_str().is_some_and(super::is_loopback) {
            http = http.no_proxy();
        }
        if url.scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(Error::cannot("set up HTTP"))?;
        Ok(Self { http, url, given, agreed: Mutex::default(), parameters: Mutex::default() })
    }

    pub async fn send(&self, exchange: &Exchange) -> Result<Option<Sse>> {
        let Exchange { message, headers: None, sink } = exchange else {
            let (headers, body) = (exchange.headers.clone().unwrap_or_default(), exchange.message.text.clone());
            let response = self.call(Method::POST, headers, Some(body)).await?;
            return relay(response, &exchange.sink, &mut Position::default()).await;
        };
        let mut headers = self.agreed.lock().clone();
        if message.version().is_some() {
            headers = mirror::standard(message);
            headers.extend(self.parameters.lock().headers(message));
        } else if message.method == CANCELLED && headers.is_empty() {
            // In the stateless generation, closing the request's stream has said it.
            return Ok(None);
        }
        let response = self.call(Method::POST, headers, Some(message.text.clone())).await?;
        let (status, session) = (response.status(), response.headers().get(SESSION_HEADER).cloned());
        let mut position = Position::default();
        let mut answer = relay(response, sink, &mut position).await;
        while message.is_request() && !matches!(answer, Ok(Some(_))) && position.last_id.is_some() {
            sleep(position.pause()).await;
            answer = self.stream(sink, &mut position).await;
        }
        let Some(answer) = answer?.filter(|_| message.is_request()) else {
            return if message.is_request() { Err(refused(status, "")) } else { Ok(None) };
        };
        // A server that turns a call away before reading it cannot give its id.
        let answer = match Peek::of(text(&answer)).filter(Peek::is_response) {
            Some(Peek { id: Some(_), .. }) => answer,
            Some(_) => event(with_field(text(&answer), "id", &message.id)),
            None => return Err(refused(status, text(&answer))),
        };
        if message.method == "initialize" {
            let version = result_of(text(&answer)).get::<String>("protocolVersion").and_then(|it| it.parse().ok());
            let mut agreed = self.agreed.lock();
            for (name, value) in [(SESSION_HEADER, session), (VERSION_HEADER, version)] {
                value.map(|value| agreed.insert(name, value));
            }
        } else if message.method == "tools/list" {
            self.parameters.lock().learn(&result_of(text(&answer)));
        }
        Ok(Some(answer))
    }

    /// For a client that speaks stdio: hands on what the server says outside any request, for as long as it will.
    pub async fn listen(&self, sink: &Sink) {
        let mut position = Position::default();
        while self.stream(sink, &mut position).await.is_ok() {
            sleep(position.pause()).await;
        }
    }

    async fn stream(&self, sink: &Sink, position: &mut Position) -> Result<Option<Sse>> {
        let (mut headers, last_id) = (self.agreed.lock().clone(), position.last_id.take());
        last_id.as_ref().and_then(|id| headers.insert("last-event-id", id.parse().ok()?));
        let response = self.call(Method::GET, headers, None).await?;
        if !response.status().is_success() || !streams(&response) {
            return Err(refused(response.status(), ""));
        }
        position.last_id = last_id;
        Ok(relay(response, sink, position).await.unwrap_or(None))
    }

    /// For a client that speaks HTTP: opens its session's own stream, or ends the session.
    pub async fn manage(&self, method: &Method, headers: &HeaderMap, sink: &Sink) -> Result<()> {
        let response = self.call(method.clone(), headers.clone(), None).await?;
        relay(response, sink, &mut Position::default()).await?.into_iter().for_each(|it| sink.send(Part::Response(it)));
        Ok(())
    }

    pub async fn close(&self) {
        let agreed = self.agreed.lock().clone();
        if agreed.contains_key(SESSION_HEADER) {
            let _ = timeout(Duration::from_secs(1), self.call(Method::DELETE, agreed, None)).await;
        }
    }

    async fn call(&self, method: Method, headers: HeaderMap, body: Option<String>) -> Result<Response> {
        let mut headers = end_to_end(headers);
        headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("application/json, text/event-stream"));
        let mut request = self.http.request(method, self.url.clone()).headers(headers).headers(self.given.clone());
        if let Some(body) = body {
            request = request.header(header::CONTENT_TYPE, "application/json").body(body);
        }
        request.send().await.map_err(broken)
    }
}

impl Position {
    fn pause(&self) -> Duration {
        Duration::from_millis(self.retry.unwrap_or(1000).max(100))
    }
}

/// Hands on a reply up to its response or its plain body, which it returns.
async fn relay(mut response: Response, sink: &Sink, position: &mut Position) -> Result<Option<Sse>> {
    let streams = streams(&response);
    let mut headers = end_to_end(response.headers().clone());
    // A client that followed it would be talking to the server with no gate between.
    headers.remove(header::LOCATION);
    sink.send(Part::Head { status: response.status(), headers, streams });
    if !streams {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            body.extend_from_slice(&chunk);
            if body.len() > MESSAGE_BYTES {
                return Err(Error::Unusable("the MCP server's reply is too long".into()));
            }
        }
        return Ok((!body.is_empty()).then(|| event(String::from_utf8_lossy(&body).into())));
    }
    let mut events = pin!(SseByteStream::new(response.bytes_stream()));
    while let Some(event) = events.next().await {
        let event = event.map_err(Error::cannot("read the MCP server's stream"))?;
        position.last_id = event.id.clone().or(position.last_id.take());
        position.retry = event.retry.or(position.retry);
        if Peek::of(text(&event)).is_some_and(|peek| peek.is_response()) {
            return Ok(Some(event));
        }
        // The transport of 2024 would give the server's own address here.
        if event.event.as_deref() != Some("endpoint") {
            sink.send(Part::Event(event));
        }
    }
    Ok(None)
}

fn streams(response: &Response) -> bool {
    response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    OWN_HEADERS.iter().for_each(|name| drop(headers.remove(*name)));
    headers
}

fn refused(status: StatusCode, body: &str) -> Error {
    Error::Unusable(format!("the MCP server gave HTTP {status} and no response {}", clip(body, 200)).trim_end().into())
}

/// The address may hold a key, so only the cause is told.
fn broken(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    Error::cannot("reach the MCP server")(causes.last().map(ToString::to_string).unwrap_or_default())
}
