//! Serving clients over Streamable HTTP.

use std::{future::ready, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    middleware::map_request,
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use futures_util::{StreamExt, stream};
use sse_stream::SseBody;
use tokio::{net::TcpListener, sync::mpsc};

use super::{
    Proxy, Upstream,
    admission::{Secret, admit},
    exchange::{Exchange, Part, Sink, text},
    message::{
        HEADER_MISMATCH, INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, Message, Peek, UNSUPPORTED_VERSION, refusal,
    },
    mirror,
};
use crate::{Error, Result, json::MESSAGE_BYTES};

pub(super) async fn serve(
    proxy: &Arc<Proxy>,
    listener: TcpListener,
    secret: Secret,
    stopped: impl Future<Output = ()>,
) -> Result<()> {
    let is_local = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
    // A stranger is turned away before its body is read.
    let door = map_request(move |mut request: Request| {
        ready(match admit(&mut request, &secret, is_local) {
            Ok(()) => Ok(request),
            // A 401 would send clients looking for an OAuth server.
            Err(why) => Err(json(StatusCode::FORBIDDEN, refusal(None, INVALID_REQUEST, why))),
        })
    });
    let routes = Router::new().fallback(answer).layer(DefaultBodyLimit::max(MESSAGE_BYTES)).layer(door);
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, routes.with_state(proxy.clone())).into_future() => {
            served.map_err(Error::cannot("serve HTTP"))
        }
        () = stopped => Ok(()),
    }
}

async fn answer(State(proxy): State<Arc<Proxy>>, method: Method, headers: HeaderMap, body: Bytes) -> Response {
    let (sink, parts) = Sink::new();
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
