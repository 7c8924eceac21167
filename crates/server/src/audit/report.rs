//! The report: one row for each request, for someone who has never seen Sayso.

use axum::{extract::State, response::Response};
use sayso_core::{
    audit::{ExportFilter, ExportFormat, csv_row},
    limits::{PAGE_BYTES, PAGE_ROWS},
    permissions::Permission,
    request::{Decision, Request, RunPermission, Submission},
    time::Time,
};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::export::{Download, Stretch, json_line};
use crate::{
    access::{Permitted, to},
    http::{Query, Reply, Shared},
    node::Scope,
    requests,
    store::{Result, params, pos},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ReportFilter {
    /// CSV unless given.
    format: Option<ExportFormat>,
    /// The first instant that is included.
    from: Option<Time>,
    /// The first instant that is left out.
    to: Option<Time>,
    /// Adds the arguments and the outcome's text, which takes `approval.inspect`.
    arguments: Option<bool>,
}

type Column = (&'static str, fn(&Request) -> Option<String>);

fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn list(values: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    Some(values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" | "))
        .filter(|list| !list.is_empty())
}

/// Everyone whose word counted: each approver when it took several, and whoever ended it.
fn deciders(request: &Request) -> impl Iterator<Item = &Decision> {
    let state = &request.state;
    state.approvals.iter().filter(|approval| Some(*approval) != state.decision.as_ref()).chain(&state.decision)
}

const COLUMNS: [Column; 24] = [
    ("id", |it| text(it.state.id)),
    ("asked_at", |it| text(it.state.created_at)),
    ("agent", |it| text(&it.state.agent)),
    ("tool", |it| it.sent.tool.clone()),
    ("title", |it| it.sent.title.clone()),
    ("summary", |it| it.sent.summary.clone()),
    ("requested_by", |it| it.sent.requested_by.clone()),
    ("source", |it| it.sent.source.as_ref().and_then(|source| source.url.clone().or(source.id.clone()))),
    ("impact", |it| text(it.sent.impact?.0)),
    ("categories", |it| list(it.sent.categories())),
    ("policy_version", |it| text(it.state.policy_version)),
    ("because", |it| list(&it.state.because)),
    ("status", |it| text(it.state.status)),
    ("decided_by", |it| list(deciders(it).map(|decision| &decision.by))),
    ("role", |it| list(deciders(it).filter_map(|decision| decision.role))),
    ("decided_at", |it| text(it.state.decision.as_ref()?.at)),
    ("reason", |it| list(deciders(it).filter_map(|decision| decision.reason.as_ref()))),
    ("answer", |it| it.state.decision.as_ref()?.answer.clone()),
    ("permission", |it| text(it.state.permission?)),
    ("outcome", |it| match &it.state.outcome {
        Some(outcome) => text(outcome.result),
        None => (it.state.permission == Some(RunPermission::Claimed)).then(|| "unknown".into()),
    }),
    ("outcome_at", |it| text(it.state.outcome.as_ref()?.at)),
    ("digest", |it| text(it.state.digest)),
    ("arguments", |it| text(it.sent.arguments.as_ref()?.text())),
    ("outcome_text", |it| it.state.outcome.as_ref()?.text.clone()),
];
/// How many of the last columns need `approval.inspect`.
const INSPECTED: usize = 2;

struct Row<'a>(&'a [Column], &'a Request);

impl Serialize for Row<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cell)| (name, cell(self.1))))
    }
}

/// One row for each request made in a range of time: what, who asked, who decided, why, and the outcome.
#[utoipa::path(get, path = "/v1/audit/report", tag = "audit", params(ReportFilter),
    responses((status = 200, content((String = "text/csv"), (String = "application/x-ndjson")))))]
pub async fn report(
    State(node): Shared,
    auditor: Permitted<to::ReadAudit>,
    Query(ReportFilter { format, from, to, arguments }): Query<ReportFilter>,
) -> Reply<Response> {
    let (filter, inspects) = (ExportFilter { format, from, to }, arguments == Some(true));
    let columns = &COLUMNS[..COLUMNS.len() - if inspects { 0 } else { INSPECTED }];
    let check = move |scope: &Scope<'_>| if inspects { scope.caller.require(Permission::Inspect) } else { Ok(()) };
    let measured = node.read(&auditor, move |scope| {
        check(scope)?;
        let stretch = Stretch::of(scope, &filter)?;
        let sql = "SELECT COUNT(*) FROM requests WHERE pos > $1 AND pos <= $2";
        Ok((stretch, scope.db.number(sql, params![pos(scope.org, stretch.after), pos(scope.org, stretch.through)])?))
    });
    let (stretch, rows) = measured.await?;
    let (format, mut heading) = (filter.format.unwrap_or(ExportFormat::Csv), Vec::new());
    if format == ExportFormat::Csv {
        csv_row(&mut heading, &columns.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
    let download = Download { name: "report", format, rows: rows.unwrap_or(0) as u64, heading, stretch };
    Ok(download.stream(node, *auditor, move |scope, rest, out| {
        check(scope).and_then(|()| page(scope, rest, columns, format, out))
    }))
}

fn page(
    scope: &mut Scope<'_>,
    rest: Stretch,
    columns: &[Column],
    format: ExportFormat,
    out: &mut Vec<u8>,
) -> Result<u64> {
    let sql = "SELECT pos FROM requests WHERE pos > $1 AND pos <= $2 ORDER BY pos LIMIT $3";
    let bounds = params![pos(scope.org, rest.after), pos(scope.org, rest.through), PAGE_ROWS];
    let positions = scope.db.all(sql, bounds, |row| row.int(0))?;
    let mut reached = rest.through;
    for stored in requests::load_some(scope.db, &positions, PAGE_BYTES)? {
        reached = stored.state().id.seq;
        let visible = scope.can_see(&stored)?;
        let request = if visible { stored.life.request } else { as_in_the_ledger(stored.life.request) };
        match format {
            ExportFormat::Jsonl => json_line(out, &Row(columns, &request))?,
            ExportFormat::Csv => {
                let cells: Vec<_> = columns.iter().map(|(_, cell)| cell(&request).unwrap_or_default()).collect();
                csv_row(out, &cells.iter().map(String::as_str).collect::<Vec<_>>());
            }
        }
    }
    Ok(reached)
}

/// A report must not silently leave out another group's requests, so they keep what the ledger tells anyway.
fn as_in_the_ledger(request: Request) -> Request {
    let (tool, requested_by) = (request.sent.tool.clone(), request.sent.requested_by.clone());
    let title = Some("(limited to a group that the reader is not in)".into());
    Request { sent: Submission { tool, requested_by, title, ..Submission::default() }.into(), ..request.concealed() }
}
