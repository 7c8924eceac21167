//! The ledger as the audit log.

mod export;
mod report;

use axum::extract::State;
use sayso_core::ledger::{Entries, LAST_SEQ};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::{
    access::{Permitted, to},
    http::{Json, Query, Reply, Routes, Shared, page_limit},
    ledger,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_entries))
        .routes(routes!(export::export))
        .routes(routes!(export::verify))
        .routes(routes!(report::report))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Window {
    /// The entries after this position, oldest first.
    after: Option<u64>,
    /// The entries before this position, newest first; 0 is the end of the ledger.
    before: Option<u64>,
    /// 100 unless given.
    #[param(minimum = 1, maximum = 500)]
    limit: Option<usize>,
}

/// List the ledger's entries.
#[utoipa::path(get, path = "/v1/audit", tag = "audit", params(Window), responses((status = 200, body = Entries)))]
async fn list_entries(
    State(node): Shared,
    auditor: Permitted<to::ReadAudit>,
    Query(window): Query<Window>,
) -> Reply<Json<Entries>> {
    let (limit, after) = (page_limit(window.limit)? as u64, window.after.unwrap_or(0).min(LAST_SEQ));
    let entries = node.read(&auditor, move |scope| {
        let Some(before) = window.before else { return ledger::entries(scope.db, scope.org, after, after + limit) };
        let through = before.checked_sub(1).unwrap_or(LAST_SEQ).min(scope.head.cursor.seq);
        let mut entries = ledger::entries(scope.db, scope.org, after.max(through.saturating_sub(limit)), through)?;
        entries.reverse();
        Ok(entries)
    });
    Ok(Json(Entries { entries: entries.await? }))
}
