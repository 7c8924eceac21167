//! Saving the history, the ledger or the server's report as a file.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use sayso_client::Export;
use sayso_core::{
    audit::{ExportFilter, ExportFormat, csv_row},
    card::{Glance, safe},
    ids::OrganizationId,
    request::{Request, Status},
};

use crate::{
    Failure, Inbox, Result,
    api::{Exportable, Exported, HistoryFilter, Progress},
    inbox::blocking,
};

const HISTORY_COLUMNS: [&str; 13] = [
    "organization",
    "id",
    "created_at",
    "agent",
    "tool",
    "title",
    "requested_by",
    "status",
    "decided_by",
    "decided_at",
    "reason",
    "answer",
    "outcome",
];

impl Inbox {
    pub async fn export(&self, what: Exportable) -> Result<Option<Exported>> {
        let (kind, format) = match &what {
            Exportable::History { filter } if filter.status == Some(Status::Allowed) => {
                return Err(Failure::invalid(
                    "allowed calls are not kept on this computer. Export them from the Audit page",
                ));
            }
            Exportable::History { .. } => ("history", ExportFormat::Csv),
            Exportable::Ledger { filter, .. } => ("ledger", filter.format.unwrap_or(ExportFormat::Jsonl)),
            Exportable::Report { filter, .. } => ("report", filter.format.unwrap_or(ExportFormat::Csv)),
        };
        let today = jiff::tz::TimeZone::system().to_datetime(self.shell.desktop.now().timestamp()).date();
        let name = format!("sayso-{kind}-{today}.{format}");
        let Some(path) = self.with_shell(move |shell| shell.desktop.save_as(&name)).await? else { return Ok(None) };
        self.set_exporting(Some(Progress::default()));
        let rows = match what {
            Exportable::History { filter } => self.export_history(filter, path.clone()).await,
            Exportable::Ledger { organization, filter } => {
                self.download(organization, Export::Ledger, filter, format, &path).await
            }
            Exportable::Report { organization, filter } => {
                self.download(organization, Export::Report, filter, format, &path).await
            }
        };
        self.set_exporting(None);
        Ok(Some(Exported { path: path.display().to_string(), rows: rows? }))
    }

    fn set_exporting(&self, progress: Option<Progress>) {
        self.state.lock().exporting = progress;
        self.changed();
    }

    async fn download(
        &self,
        id: OrganizationId,
        export: Export,
        filter: ExportFilter,
        format: ExportFormat,
        path: &Path,
    ) -> Result<u64> {
        let progress =
            |it: sayso_client::Progress| self.set_exporting(Some(Progress { done: it.rows, total: it.total }));
        let done = self.account(id)?.client()?.export_to_file(export, &filter, path, progress).await?;
        Ok(done.rows.saturating_sub((format == ExportFormat::Csv).into()))
    }

    async fn export_history(&self, filter: HistoryFilter, path: PathBuf) -> Result<u64> {
        let inbox = self.clone();
        blocking(move || {
            let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?);
            let (mut text, mut rows) = (Vec::new(), 0);
            csv_row(&mut text, &HISTORY_COLUMNS);
            for account in inbox.accounts_in(filter.organization) {
                let (organization, mut before) = (account.name(), None);
                while let found @ [.., last] = &account.cache.find(&filter, before, 1000)?[..] {
                    for (glance, request) in found
                        .iter()
                        .map(|it| account.cache.glance(it.seq))
                        .collect::<Result<Vec<_>>>()?
                        .iter()
                        .flatten()
                    {
                        history_row(&mut text, &organization, glance, request);
                        rows += 1;
                    }
                    file.write_all(&std::mem::take(&mut text))?;
                    before = Some(last.seq);
                }
            }
            file.write_all(&text)?;
            let file = file.into_inner().map_err(|error| error.into_error())?;
            file.as_file().sync_all()?;
            file.persist(path).map_err(|refused| refused.error)?;
            Ok(rows)
        })
        .await
    }
}

fn history_row(out: &mut Vec<u8>, organization: &str, glance: &Glance, Request { sent, state }: &Request) {
    let text = |text: Option<&String>| text.map(|text| safe(text)).unwrap_or_default();
    let decision = state.decision.as_ref();
    let cells: [String; HISTORY_COLUMNS.len()] = [
        organization.into(),
        state.id.to_string(),
        state.created_at.to_string(),
        glance.agent.to_string(),
        text(sent.tool.as_ref()),
        text(sent.title.as_ref()),
        text(sent.requested_by.as_ref()),
        state.status.to_string(),
        text(decision.map(|it| &it.by)),
        decision.map(|it| it.at.to_string()).unwrap_or_default(),
        text(decision.and_then(|it| it.reason.as_ref())),
        text(decision.and_then(|it| it.answer.as_ref())),
        glance.standing.run.unwrap_or_default().to_lowercase(),
    ];
    csv_row(out, &cells.each_ref().map(String::as_str));
}
