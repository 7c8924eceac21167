//! The ledger as a stream, read a page at a time so that memory stays flat and no connection is held for long.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use sayso_core::{
    audit::{self, Chain, ExportFilter, ExportFormat, ROWS_HEADER, Verification},
    problem::Problem,
};

use crate::{
    access::{Pass, Permitted, to},
    http::{Json, Query, Reply, Shared},
    ledger,
    node::{Node, Scope},
    store::{Result, unavailable},
};

const PAGE_ENTRIES: u64 = 1000;

/// The ledger positions after `after`, up to and including `through`.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub after: u64,
    pub through: u64,
}

impl Stretch {
    /// Times become positions first, so that what is exported has no gaps and verifies.
    pub fn of(scope: &mut Scope<'_>, filter: &ExportFilter) -> Result<Self> {
        if filter.from.zip(filter.to).is_some_and(|(from, to)| from > to) {
            return Err(Problem::invalid("from must not be later than to"));
        }
        let after = filter.from.map_or(Ok(0), |from| scope.last_before(from))?;
        let through = filter.to.map_or(Ok(scope.head.cursor.seq), |to| scope.last_before(to))?;
        Ok(Self { after, through: through.max(after) })
    }

    fn page_end(self) -> u64 {
        self.through.min(self.after + PAGE_ENTRIES)
    }
}

/// An answer that is written as it is read.
pub struct Download {
    pub name: &'static str,
    pub format: ExportFormat,
    pub rows: u64,
    pub heading: Vec<u8>,
    pub stretch: Stretch,
}

impl Download {
    /// `page` writes the start of a stretch and says how far it got. The pass is checked again for each page.
    pub fn stream(
        self,
        node: Arc<Node>,
        pass: Pass,
        page: impl Fn(&mut Scope<'_>, Stretch, &mut Vec<u8>) -> Result<u64> + Copy + Send + Sync + 'static,
    ) -> Response {
        let pages = stream::try_unfold(self.stretch, move |rest| {
            let node = node.clone();
            async move {
                if rest.after >= rest.through {
                    return Ok(None);
                }
                let read = node.read(&pass, move |scope| {
                    let mut out = Vec::new();
                    let after = page(scope, rest, &mut out)?;
                    Ok(Some((out, Stretch { after, ..rest })))
                });
                read.await
            }
        });
        let media = if self.format == ExportFormat::Csv { "text/csv; charset=utf-8" } else { "application/x-ndjson" };
        let headers = [
            (header::CONTENT_TYPE.as_str(), media.to_owned()),
            (
                header::CONTENT_DISPOSITION.as_str(),
                format!("attachment; filename=\"sayso-{}.{}\"", self.name, self.format),
            ),
            (header::CACHE_CONTROL.as_str(), "no-store".into()),
            (ROWS_HEADER, self.rows.to_string()),
        ];
        (headers, Body::from_stream(stream::iter([Ok(self.heading)]).chain(pages))).into_response()
    }
}

/// Export the ledger, or the part of it in a range of time, in a form that verifies offline.
#[utoipa::path(get, path = "/v1/audit/export", tag = "audit", params(ExportFilter),
    responses((status = 200, content((String = "application/x-ndjson"), (String = "text/csv")))))]
pub async fn export(
    State(node): Shared,
    auditor: Permitted<to::ReadAudit>,
    Query(filter): Query<ExportFilter>,
) -> Reply<Response> {
    let stretch = node.read(&auditor, move |scope| Stretch::of(scope, &filter)).await?;
    let (format, mut heading) = (filter.format.unwrap_or(ExportFormat::Jsonl), Vec::new());
    if format == ExportFormat::Csv {
        audit::csv_header(&mut heading);
    }
    let download = Download { name: "ledger", format, rows: stretch.through - stretch.after, heading, stretch };
    Ok(download.stream(node, *auditor, move |scope, rest, out| {
        for entry in ledger::entries(scope.db, scope.org, rest.after, rest.page_end())? {
            match format {
                ExportFormat::Csv => entry.write_csv(out),
                ExportFormat::Jsonl => json_line(out, &entry)?,
            }
        }
        Ok(rest.page_end())
    }))
}

pub fn json_line(out: &mut Vec<u8>, value: &impl serde::Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, value).map_err(unavailable)?;
    out.push(b'\n');
    Ok(())
}

/// Check the stored ledger from its first entry. To trust no server, verify an export instead.
#[utoipa::path(get, path = "/v1/audit/verify", tag = "audit", responses((status = 200, body = Verification)))]
pub async fn verify(State(node): Shared, auditor: Permitted<to::ReadAudit>) -> Reply<Json<Verification>> {
    let through = node.glance(&auditor, |scope| Ok(scope.head.cursor.seq)).await?;
    let (mut rest, mut chain, mut broken) = (Stretch { after: 0, through }, Chain::new(None), None);
    while rest.after < rest.through && broken.is_none() {
        let checked = node.read(&auditor, move |scope| {
            let entries = ledger::entries(scope.db, scope.org, rest.after, rest.page_end())?;
            let broken = entries.iter().find_map(|entry| chain.push(entry).err());
            Ok((chain, broken))
        });
        (chain, broken) = checked.await?;
        rest.after = rest.page_end();
    }
    Ok(Json(chain.finish(broken)))
}
