//! Exports, streamed in flat memory.

use std::{io::Write, path::Path};

use reqwest::Method;
use sayso_core::audit::{ExportFilter, ROWS_HEADER};

use crate::{Client, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    /// The ledger's entries, which can be verified.
    Ledger,
    /// One row for each request.
    Report,
    /// The same with arguments and outcome text, for a member who may read them.
    FullReport,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub bytes: u64,
    /// Lines so far, a header included.
    pub rows: u64,
    /// About how many rows there will be, and never fewer than `rows`.
    pub total: u64,
}

impl Client {
    /// Streams an export into `out`. One that was cut short is an error.
    pub async fn export(
        &self,
        export: Export,
        filter: &ExportFilter,
        out: &mut impl Write,
        mut progress: impl FnMut(Progress),
    ) -> Result<Progress> {
        let name = if export == Export::Ledger { "export" } else { "report" };
        let mut response = self
            .route(Method::GET, &[&"audit", &name])?
            .query(filter)
            .query(&[("arguments", (export == Export::FullReport).then_some(true))])
            .send(async |it| Ok(it))
            .await?;
        let total = response.headers().get(ROWS_HEADER).and_then(|rows| rows.to_str().ok()?.parse().ok());
        let mut done =
            Progress { total: total.ok_or_else(|| self.nonsense(200, "it is not an export"))?, bytes: 0, rows: 0 };
        while let Some(chunk) = self.chunk(&mut response).await? {
            let chunk = chunk.as_ref();
            out.write_all(chunk).map_err(Error::Write)?;
            done.bytes += chunk.len() as u64;
            done.rows += chunk.iter().filter(|byte| **byte == b'\n').count() as u64;
            done.total = done.total.max(done.rows);
            progress(done);
        }
        out.flush().map_err(Error::Write)?;
        Ok(done)
    }

    /// Streams an export into a file, which appears or is replaced only once it is whole.
    pub async fn export_to_file(
        &self,
        export: Export,
        filter: &ExportFilter,
        path: &Path,
        progress: impl FnMut(Progress),
    ) -> Result<Progress> {
        let failed = |error: std::io::Error| Error::Setup(format!("cannot write {}: {}", path.display(), error.kind()));
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(failed)?;
        let done = self.export(export, filter, &mut file, progress).await?;
        file.as_file().sync_all().map_err(failed)?;
        file.persist(path).map_err(|refused| failed(refused.error))?;
        Ok(done)
    }
}
