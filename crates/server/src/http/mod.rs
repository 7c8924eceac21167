//! HTTP: the routes, and how their input is read and their answers are written.

mod input;
mod listener;
mod openapi;

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
pub use input::{Json, Path, Query, Text, Wait, page_limit};
pub use listener::{bind, serve};
pub use openapi::openapi;
use sayso_core::problem::{Code, Problem};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{audit, directory, node::Node, requests};

pub type Routes = OpenApiRouter<Arc<Node>>;
pub type Shared = State<Arc<Node>>;
pub type Reply<T> = Result<T, Refusal>;

fn routes() -> Routes {
    Routes::new()
        .routes(routes!(health))
        .merge(requests::routes())
        .merge(directory::routes())
        .merge(crate::hindsight::routes())
        .merge(audit::routes())
        .merge(crate::webhooks::routes())
        .merge(crate::sso::routes())
        .merge(crate::join::routes())
        .merge(crate::metrics::routes())
}

fn router(node: Arc<Node>) -> Router {
    Router::from(routes())
        .route("/openapi.json", axum::routing::get(async || Json(openapi())))
        .route_layer(axum::middleware::from_fn_with_state(node.clone(), crate::metrics::observe))
        .fallback(no_such_route)
        .method_not_allowed_fallback(async || {
            Refusal(Code::MethodNotAllowed.because("this route does not take that method"))
        })
        .with_state(node)
}

async fn no_such_route(uri: axum::http::Uri) -> Refusal {
    Refusal(Problem::not_found(match uri.path() {
        path if path.starts_with("/v1/v1/") => "route: leave /v1 off the server's address",
        path if path.contains("/v1/") && !path.starts_with("/v1/") => "route: a proxy must strip its path prefix",
        _ => "route: /openapi.json lists this Sayso server's",
    }))
}

/// Whether the server and its database answer.
#[utoipa::path(get, path = "/healthz", tag = "operating", security(()), responses((status = 200, body = String)))]
async fn health(State(node): Shared) -> Reply<&'static str> {
    node.query(|db| db.now()).await?;
    Ok("ok")
}

/// A problem on its way out.
pub struct Refusal(pub Problem);

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::SERVICE_UNAVAILABLE);
        let mut response = (status, Json(self.0)).into_response();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl<T: serde::Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let mut body = Vec::with_capacity(4096);
        json_response(serde_json::to_writer(&mut body, &self.0).map(|()| Response::new(body.into())))
    }
}

/// Marks a response as JSON that nothing may cache.
pub fn json_response(written: serde_json::Result<Response>) -> Response {
    let Ok(mut response) = written else { return StatusCode::SERVICE_UNAVAILABLE.into_response() };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
