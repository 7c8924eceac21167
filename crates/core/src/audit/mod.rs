//! The record as files: exports of the ledger, their verification, and the report.

mod export;
mod verify;

pub use export::{cell, csv_header, csv_row};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::{IntoParams, ToSchema};
pub use verify::{Chain, verify};

use crate::{digest::Digest, time::Time};

/// The header of an export that says about how many rows will follow.
pub const ROWS_HEADER: &str = "sayso-rows";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams, TS)]
#[into_params(parameter_in = Query)]
#[ts(optional_fields)]
#[serde(deny_unknown_fields)]
pub struct ExportFilter {
    /// JSON Lines for an export and CSV for a report, unless given.
    pub format: Option<ExportFormat>,
    /// The first instant that is included.
    pub from: Option<Time>,
    /// The first instant that is left out.
    pub to: Option<Time>,
}

/// What checking a chain of entries found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Verification {
    pub intact: bool,
    /// A sentence that says what was checked, or where the chain breaks and how.
    pub summary: String,
    /// How many entries held, up to any break.
    pub entries: u64,
    /// The positions of the first and last of those.
    pub first: Option<u64>,
    pub last: Option<u64>,
    /// The hash of the last.
    pub head: Option<Digest>,
}

crate::display_as_wire_name!(ExportFormat);
