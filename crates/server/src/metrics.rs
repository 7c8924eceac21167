//! Prometheus metrics and the log of calls. Both name a route by its pattern, so neither holds ids, queries or tokens.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{Method, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::{EncodeLabelSet, text::encode},
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::Histogram,
    },
    registry::Registry,
};
use sayso_core::time::Time;
use utoipa_axum::routes;

use crate::{
    http::{Reply, Routes, Shared},
    node::Node,
    store::{Db, Result, unavailable},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(metrics))
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Call {
    method: &'static str,
    route: String,
    status: u16,
}

pub struct Metrics {
    calls: Family<Call, Histogram, fn() -> Histogram>,
    open: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let buckets: fn() -> Histogram = || Histogram::new([0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 65.0]);
        Self { calls: Family::new_with_constructor(buckets), open: Gauge::default() }
    }
}

/// Counts a call as open until it is answered or its caller hangs up.
struct Open<'a>(&'a Gauge);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub async fn observe(State(node): State<Arc<Node>>, route: MatchedPath, request: Request, next: Next) -> Response {
    // A made-up method must not make a new series.
    let method = match *request.method() {
        Method::GET => "GET",
        Method::POST => "POST",
        Method::PUT => "PUT",
        Method::PATCH => "PATCH",
        Method::DELETE => "DELETE",
        _ => "other",
    };
    node.metrics.open.inc();
    let (began, _open) = (Instant::now(), Open(&node.metrics.open));
    let response = next.run(request).await;
    let (route, status, seconds) = (route.as_str(), response.status().as_u16(), began.elapsed().as_secs_f64());
    match status {
        500.. => tracing::warn!(method, route, status, seconds, "a call failed"),
        401 | 403 => tracing::info!(method, route, status, seconds, "a call was turned away"),
        _ => tracing::debug!(method, route, status, seconds, "a call was answered"),
    }
    node.metrics.calls.get_or_create(&Call { method, route: route.into(), status }).observe(seconds);
    response
}

/// This node's calls, and totals over the whole database. Nothing in it names an organization.
#[utoipa::path(get, path = "/metrics", tag = "operating", security(()),
    responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
async fn metrics(State(node): Shared) -> Reply<impl IntoResponse> {
    let mut registry = Registry::with_prefix("sayso");
    registry.register(
        "http_call_seconds",
        "Time to answer a call, a long poll's wait included",
        node.metrics.calls.clone(),
    );
    registry.register("http_calls_open", "Calls being answered, most of them long polls", node.metrics.open.clone());
    let clock = node.clone();
    let totals = node.query(move |db| db.now().and_then(|now| totals(db, clock.skewed(now)))).await;
    registry.register("database_up", "Whether the database answers", ConstGauge::new(i64::from(totals.is_ok())));
    for (name, help, value) in totals.into_iter().flatten() {
        registry.register(name, help, ConstGauge::new(value));
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(unavailable)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

fn totals(db: &mut dyn Db, now: Time) -> Result<[(&'static str, &'static str, i64); 3]> {
    // Going by organization keeps both engines on the index of statuses.
    let sql = "SELECT (SELECT COUNT(*) FROM requests WHERE org = o.id AND status = 'pending'),
                      (SELECT created FROM requests WHERE org = o.id AND status = 'pending' ORDER BY seq LIMIT 1)
               FROM organizations o";
    let pending = db.all(sql, &[], |row| Ok((row.int(0)?, row.maybe_int(1)?)))?;
    let oldest = pending.iter().filter_map(|(_, created)| *created).min().map_or(0, |created| (now.0 - created) / 1000);
    let failing = db.number("SELECT COUNT(*) FROM webhooks WHERE failures > 0 AND due IS NOT NULL", &[])?;
    Ok([
        ("requests_pending", "Requests that wait for a person", pending.iter().map(|(count, _)| count).sum()),
        ("oldest_pending_seconds", "How long the oldest of them has waited", oldest),
        ("webhooks_failing", "Webhooks whose last attempt failed", failing.unwrap_or(0)),
    ])
}
