//! `sayso audit`: the record.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sayso_client::{Client, Export, Progress};
use sayso_core::{
    audit::{self, ExportFilter, ExportFormat, Verification},
    digest::Digest,
    ledger::Entry,
    time::Time,
};
use serde_json::json;

use crate::{
    input,
    output::{Marking, Output, joined, local},
    session::as_member,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the latest entries of the ledger
    List {
        /// Start after this position, in place of showing the latest
        #[arg(long, value_name = "SEQ")]
        after: Option<u64>,
        /// The most to show, up to 500; `export` has no limit
        #[arg(long, default_value_t = 50)]
        limit: u64,
    },
    /// Write the ledger's entries, in a form that `verify` can check
    Export(Selection),
    /// Write one row for each request: what, who asked, who decided, why, and the outcome
    Report {
        #[command(flatten)]
        selection: Selection,
        /// Add the arguments and the outcome's text
        #[arg(long)]
        arguments: bool,
    },
    /// Check an export, with no server. Exits 1 at a break
    Verify {
        /// An export in either format, or - for standard input
        file: PathBuf,
        /// A hash noted earlier, which the export must hold. It shows a cut-off or rewritten ledger
        #[arg(long, value_name = "HASH")]
        head: Option<Digest>,
    },
}

#[derive(clap::Args)]
pub struct Selection {
    /// jsonl or csv [default: as the file's name ends, or else jsonl for an export and csv for a report]
    #[arg(long)]
    format: Option<ExportFormat>,
    /// The first day (in UTC), or an exact time
    #[arg(long, value_name = "DATE", value_parser = input::start_of)]
    from: Option<Time>,
    /// The last day (in UTC), or the exact time to stop before
    #[arg(long, value_name = "DATE", value_parser = input::end_of)]
    to: Option<Time>,
    /// Write to a file, which appears only once it is whole
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Command {
    pub fn run(self, output: Output) -> anyhow::Result<ExitCode> {
        match self {
            Self::List { after, limit } => as_member(async |client| list(client, after, limit, output).await)?,
            Self::Export(selection) => as_member(async |client| selection.write(client, Export::Ledger, output).await)?,
            Self::Report { selection, arguments } => {
                let report = if arguments { Export::FullReport } else { Export::Report };
                as_member(async |client| selection.write(client, report, output).await)?
            }
            Self::Verify { file, head } => {
                let found = verify(&file, head)?;
                output.show(&found, |page| {
                    page.line(&found.summary);
                    page.fields([("Last hash", joined(found.head.filter(|_| found.intact)))]);
                })?;
                return Ok(if found.intact { ExitCode::SUCCESS } else { ExitCode::FAILURE });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn list(client: &Client, after: Option<u64>, limit: u64, output: Output) -> anyhow::Result<()> {
    let mut listed = match after {
        Some(after) => client.audit(after, limit).await?,
        None => client.audit_before(0, limit).await?,
    };
    listed.entries.sort_by_key(|entry| entry.seq);
    let row = |it: &Entry| [it.seq.to_string(), local(it.at), it.kind.clone(), it.actor.clone(), it.subject.clone()];
    let rows = listed.entries.iter().map(row);
    output.show(&listed, |page| {
        page.table(["seq", "at", "type", "actor", "subject"], rows, "There are no entries after that.")
    })
}

impl Selection {
    async fn write(self, client: &Client, export: Export, output: Output) -> anyhow::Result<()> {
        ensure!(self.from.zip(self.to).is_none_or(|(from, to)| from < to), "--from must not be later than --to");
        let named = self.output.as_ref().and_then(|path| path.extension()?.to_str()?.parse().ok());
        let format = self.format.or(named).or(output.json.then_some(ExportFormat::Jsonl));
        let filter = ExportFilter { format, from: self.from, to: self.to };

        // Rows that scroll past show progress enough, and a bar would be drawn among them.
        let on_screen = self.output.is_none() && io::stdout().is_terminal();
        let bar = if on_screen { ProgressBar::hidden() } else { bar("{human_pos} of {human_len} rows")? };
        let advance = |done: Progress| {
            bar.set_length(done.total);
            bar.set_position(done.rows);
        };
        let Some(path) = self.output else {
            let out = io::stdout().lock();
            let mut out: Box<dyn io::Write> = if on_screen { Box::new(Marking::new(out)) } else { Box::new(out) };
            client.export(export, &filter, &mut out, advance).await?;
            return Ok(());
        };
        let done = client.export_to_file(export, &filter, &path, advance).await?;
        drop(bar);
        output.show(&json!({ "file": path.to_string_lossy(), "bytes": done.bytes }), |page| {
            page.line(format!("Wrote {} to {}.", indicatif::HumanBytes(done.bytes), path.display()));
        })
    }
}

fn verify(file: &Path, head: Option<Digest>) -> anyhow::Result<Verification> {
    let bar = bar("{bytes} of {total_bytes}")?;
    bar.set_length(file.metadata().map_or(0, |file| file.len()));
    audit::verify(bar.wrap_read(input::open(file)?), head).with_context(|| input::cannot_read(file))
}

/// A bar on standard error, drawn only for a terminal, that clears itself when dropped.
fn bar(count: &str) -> anyhow::Result<ProgressBar> {
    Ok(ProgressBar::new(0).with_style(ProgressStyle::with_template(&format!("{{wide_bar}} {count}, {{eta}} left"))?))
}
