//! Ledger entries as rows of CSV, which a spreadsheet reads as text and which still verify.

use std::borrow::Cow;

use crate::{arguments::Arguments, ledger::Entry, problem::Problem};

pub(super) const COLUMNS: [&str; 8] = ["seq", "at", "type", "actor", "subject", "data", "prev", "hash"];

/// Puts an apostrophe before text that a spreadsheet could take for a formula. Text that starts with an apostrophe
/// gets one too, so that taking one off always gives the text back.
pub fn cell(text: &str) -> Cow<'_, str> {
    let risky = text.starts_with(['\'', '\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if risky { format!("'{text}").into() } else { text.into() }
}

/// Appends one row, with every cell made safe.
pub fn csv_row(out: &mut Vec<u8>, cells: &[&str]) {
    for (index, text) in cells.iter().map(|text| cell(text)).enumerate() {
        if index > 0 {
            out.push(b',');
        }
        // Some spreadsheets also split at semicolons and tabs, which would start a new cell that was not made safe.
        if text.contains([',', '"', '\r', '\n', ';', '\t']) {
            out.push(b'"');
            out.extend(text.replace('"', "\"\"").bytes());
            out.push(b'"');
        } else {
            out.extend(text.bytes());
        }
    }
    out.extend(b"\r\n");
}

/// Appends the first row of an export.
pub fn csv_header(out: &mut Vec<u8>) {
    csv_row(out, &COLUMNS);
}

impl Entry {
    pub fn write_csv(&self, out: &mut Vec<u8>) {
        let [seq, at, prev, hash] =
            [&self.seq as &dyn ToString, &self.at, &self.prev, &self.hash].map(ToString::to_string);
        csv_row(out, &[&seq, &at, &self.kind, &self.actor, &self.subject, self.data.text(), &prev, &hash]);
    }

    pub(super) fn from_cells(cells: [&str; 8]) -> Result<Self, Problem> {
        let [seq, at, kind, actor, subject, data, prev, hash] =
            cells.map(|text| text.strip_prefix('\'').unwrap_or(text));
        Ok(Self {
            seq: seq.trim().parse().map_err(|_| Problem::invalid("seq is not a whole number"))?,
            at: at.parse()?,
            kind: kind.into(),
            actor: actor.into(),
            subject: subject.into(),
            data: Arguments::parse(data)?,
            prev: prev.parse()?,
            hash: hash.parse()?,
        })
    }
}
