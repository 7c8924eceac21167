//! Serving clients over Streamable HTTP, at any path.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use futures_util::{StreamExt, stream};
use reqwest::Url;
use sse_stream::SseBody;
use tokio::{net::TcpListener, sync::mpsc};

use super::{
    Proxy, Upstream,
    exchange::{Exchange, Part, Sink, text},
    is_loopback,
    message::{
        HEADER_MISMATCH, INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, Message, Peek, UNSUPPORTED_VERSION, refusal,
    },
    mirror,
};
use crate::{Error, Result, json::MESSAGE_BYTES};

#[derive(Clone)]
struct Site {
    proxy: Arc<Proxy>,
    is_local: bool,
}

pub(super) async fn serve(proxy: &Arc<Proxy>, listener: TcpListener, stopped: impl Future<Output = ()>) -> Result<()> {
    let is_local = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
    let routes = Router::new().fallback(answer).layer(DefaultBodyLimit::max(MESSAGE_BYTES));
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, routes.with_state(Site { proxy: proxy.clone(), is_local })).into_future() => {
            served.map_err(Error::cannot("serve HTTP"))
        }
        () = stopped => Ok(()),
    }
}

async fn answer(State(site): State<Site>, method: Method, headers: HeaderMap, body: Bytes) -> Response {
    if !is_from_here(&headers, site.is_local) {
        return json(StatusCode::FORBIDDEN, refusal(None, INVALID_REQUEST, "it comes from another site"));
    }
    let ((sink, parts), proxy) = (Sink::new(), site.proxy);
    let mut is_stateless = false;
    match method {
        Method::POST => {
            let message = match Message::parse(&body) {
                Ok(message) => message,
                Err(refusal) => return json(StatusCode::BAD_REQUEST, refusal),
            };
            if let Some(name) = mirror::mismatch(&message, &headers) {
                let why = format!("the header {name} does not match the body");
                return json(StatusCode::BAD_REQUEST, refusal(message.id.as_deref(), HEADER_MISMATCH, &why));
            }
            is_stateless = message.version().is_some();
            tokio::spawn(proxy.handle(Exchange { message, headers: Some(headers), sink }));
        }
        Method::GET | Method::DELETE => drop(tokio::spawn(manage(proxy, method, headers, sink))),
        _ => return StatusCode::METHOD_NOT_ALLOWED.into_response(),
    }
    respond(parts, is_stateless).await
}

/// A web page can make a browser call this computer, under the page's own name if need be.
fn is_from_here(headers: &HeaderMap, is_local: bool) -> bool {
    let names_loopback = |value: &HeaderValue, scheme: &str| {
        let url = value.to_str().ok().and_then(|value| Url::parse(&format!("{scheme}{value}")).ok());
        url.is_some_and(|url| url.host_str().is_some_and(is_loopback))
    };
    headers.get_all(header::ORIGIN).iter().all(|origin| names_loopback(origin, ""))
        && (!is_local || headers.get(header::HOST).is_some_and(|host| names_loopback(host, "http://")))
}

async fn manage(proxy: Arc<Proxy>, method: Method, headers: HeaderMap, sink: Sink) {
    let managed = async {
        match &proxy.upstream {
            Upstream::Own => sink.status(StatusCode::METHOD_NOT_ALLOWED),
            Upstream::Command(sessions) => sessions.manage(&method, &headers, &sink).await,
            Upstream::Remote(remote) => {
                if let Err(error) = remote.manage(&method, &headers, &sink).await {
                    sink.status(StatusCode::BAD_GATEWAY);
                    sink.respond(refusal(None, INTERNAL_ERROR, &error.to_string()));
                }
            }
        }
    };
    tokio::select! {
        () = managed => {}
        () = sink.closed() => {}
    }
}

/// The first part decides between one JSON body and a stream.
async fn respond(mut parts: mpsc::UnboundedReceiver<Part>, is_stateless: bool) -> Response {
    // Clients give up on a server that sends no headers for five minutes.
    let first = tokio::time::timeout(Duration::from_secs(10), parts.recv()).await;
    let (status, headers, first) = match first {
        Ok(None) => return StatusCode::ACCEPTED.into_response(),
        Ok(Some(Part::Response(response))) => {
            let status = if is_stateless { status_of(text(&response)) } else { StatusCode::OK };
            return json(status, response.data.unwrap_or_default());
        }
        Ok(Some(Part::Head { status, headers, streams: false })) => {
            while let Some(part) = parts.recv().await {
                if let Part::Response(response) = part {
                    return (headers, json(status, response.data.unwrap_or_default())).into_response();
                }
            }
            return (status, headers).into_response();
        }
        Ok(Some(Part::Head { status, headers, .. })) => (status, headers, None),
        Ok(Some(event)) => (StatusCode::OK, HeaderMap::new(), Some(event)),
        Err(_) => (StatusCode::OK, HeaderMap::new(), None),
    };
    let parts = stream::iter(first).chain(stream::poll_fn(move |context| parts.poll_recv(context)));
    let events = parts.filter_map(async |part| match part {
        Part::Event(event) | Part::Response(event) => Some(Ok::<_, std::convert::Infallible>(event)),
        Part::Head { .. } => None,
    });
    let streaming = [("content-type", "text/event-stream"), ("cache-control", "no-cache"), ("x-accel-buffering", "no")];
    (status, headers, streaming, Body::new(SseBody::new(events))).into_response()
}

/// The status that the stateless generation gives a response. A stdio server knows nothing of that.
fn status_of(response: &str) -> StatusCode {
    const MISSING_CAPABILITY: i32 = -32021;
    let code = Peek::of(response).and_then(|peek| i32::try_from(peek.error?["code"].as_i64()?).ok());
    match code {
        Some(METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Some(HEADER_MISMATCH | MISSING_CAPABILITY | UNSUPPORTED_VERSION) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}

fn json(status: StatusCode, body: String) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}
