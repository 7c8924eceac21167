//! Checks that entries form an unbroken chain.

use std::io::{self, BufRead, Read};

use super::{Verification, export::COLUMNS};
use crate::{
    digest::Digest,
    ledger::{Cursor, Entry},
    limits::BODY_BYTES,
};

/// Takes entries in order, from any place in a ledger, and remembers only the last.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    first: Option<u64>,
    last: Option<Cursor>,
    known: Option<Digest>,
    known_at: Option<u64>,
}

impl Chain {
    /// `known` is a hash that was noted elsewhere, and that the chain must pass through.
    pub fn new(known: Option<Digest>) -> Self {
        Self { known, ..Self::default() }
    }

    /// Adds the next entry, or says how it breaks the chain.
    pub fn push(&mut self, entry: &Entry) -> Result<(), String> {
        let seq = entry.seq;
        if entry.hash != entry.chained_hash() {
            return Err(format!("entry {seq} was changed: its content does not match its hash"));
        }
        match self.last.or((seq <= 1).then(Cursor::default)) {
            Some(last) if last.seq.checked_add(1) != Some(seq) => {
                return Err(format!("entry {seq} follows entry {}: entries are missing or out of order", last.seq));
            }
            Some(last) if last.hash != entry.prev => {
                return Err(format!("entry {seq} does not continue from the hash before it: history was rewritten"));
            }
            _ => {}
        }
        if self.known == Some(entry.hash) {
            self.known_at = Some(seq);
        }
        self.first.get_or_insert(seq);
        self.last = Some(entry.cursor());
        Ok(())
    }

    /// The result, given the break that ended the reading if there was one.
    pub fn finish(self, broken: Option<String>) -> Verification {
        let span = self.first.zip(self.last.map(|last| last.seq));
        let found = match (broken, span, self.known, self.known_at) {
            (Some(how), ..) => Err(how),
            (None, None, ..) => Err("there are no entries to check".into()),
            (None, Some((first, last)), Some(known), None) => Err(format!(
                "none of entries {first} to {last} has the known hash {known}: the end was cut off, or it was all rewritten"
            )),
            (None, Some((first, last)), _, Some(at)) => {
                Ok(format!("Entries {first} to {last} are intact, and entry {at} has the known hash."))
            }
            (None, Some((first, last)), None, None) => Ok(format!("Entries {first} to {last} are intact.")),
        };
        Verification {
            intact: found.is_ok(),
            summary: found.unwrap_or_else(|how| format!("Not intact: {how}.")),
            entries: span.map_or(0, |(first, last)| last - first + 1),
            first: self.first,
            last: self.last.map(|last| last.seq),
            head: self.last.map(|last| last.hash),
        }
    }
}

/// Checks an export in either format, one entry at a time. It fails only when `export` cannot be read.
pub fn verify(mut export: impl BufRead, known: Option<Digest>) -> io::Result<Verification> {
    let mut start = Vec::new();
    export.by_ref().take(1024).read_to_end(&mut start)?;
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
    let (export, mut chain) = (start.chain(export), Chain::new(known));
    let broken = match start.trim_ascii_start().first() {
        Some(b'{') | None => read_json_lines(export, &mut chain)?,
        // Spreadsheets save with the separator of their locale.
        Some(_) => read_csv(export, *start.iter().find(|byte| b",;\t".contains(byte)).unwrap_or(&b','), &mut chain)?,
    };
    Ok(chain.finish(broken.map(|(line, how)| format!("at line {line}, {how}"))))
}

/// The line at which the chain breaks, and how.
type Break = Option<(u64, String)>;

/// More than any entry takes, in either format.
const LINE_BYTES: u64 = 2 * BODY_BYTES as u64;

fn read_json_lines(mut export: impl BufRead, chain: &mut Chain) -> io::Result<Break> {
    let mut text = Vec::new();
    for line in 1.. {
        text.clear();
        if export.by_ref().take(LINE_BYTES).read_until(b'\n', &mut text)? == 0 {
            break;
        }
        if text.trim_ascii().is_empty() {
            continue;
        }
        if let Err(how) = serde_json::from_slice(&text).map_err(unreadable).and_then(|entry| chain.push(&entry)) {
            return Ok(Some((line, how)));
        }
    }
    Ok(None)
}

fn read_csv(export: impl Read, delimiter: u8, chain: &mut Chain) -> io::Result<Break> {
    let mut rows = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(export.take(LINE_BYTES));
    let header = rows.byte_headers()?.clone();
    let place = |name: &str| header.iter().position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name.as_bytes()));
    if let Some(missing) = COLUMNS.into_iter().find(|name| place(name).is_none()) {
        return Ok(Some((
            1,
            format!("this is not an export in UTF-8: it is not JSON Lines, and has no column {missing}"),
        )));
    }
    let places = COLUMNS.map(|name| place(name).unwrap_or_default());
    let mut row = csv::ByteRecord::new();
    while rows.read_byte_record(&mut row)? || rows.get_ref().limit() == 0 {
        let line = row.position().map_or(0, csv::Position::record) + 1;
        // The reader takes the limit for the file's end, which would leave the rest unchecked.
        if rows.get_ref().limit() == 0 {
            return Ok(Some((line, unreadable("it is far longer than any entry"))));
        }
        rows.get_mut().set_limit(LINE_BYTES);
        if row.as_slice().trim_ascii().is_empty() {
            continue;
        }
        let cells = places.map(|place| String::from_utf8_lossy(row.get(place).unwrap_or_default()));
        let entry = Entry::from_cells(cells.each_ref().map(|cell| &**cell));
        if let Err(how) = entry.map_err(unreadable).and_then(|entry| chain.push(&entry)) {
            return Ok(Some((line, how)));
        }
    }
    Ok(None)
}

fn unreadable(error: impl ToString) -> String {
    format!("the entry cannot be read ({})", error.to_string().replace("line 1 ", ""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{arguments::Arguments, audit::csv_header, time::Time};

    fn ledger() -> Vec<Entry> {
        let mut prev = Digest::default();
        let entry = |(actor, seq): (&str, u64)| {
            let data = Arguments::parse(r#"{"reason":"a, \"b\"; =c","amount":10.50}"#).unwrap();
            let (kind, subject) = ("request.rejected".into(), "req_1".into());
            let mut entry = Entry { seq, at: Time(0), kind, actor: actor.into(), subject, data, prev, hash: prev };
            entry.hash = entry.chained_hash();
            prev = entry.hash;
            entry
        };
        ["=1+1@example.com", "'quoted@example.com", "-x@example.com", "zoë@example.com"]
            .into_iter()
            .zip(1..)
            .map(entry)
            .collect()
    }

    fn files(entries: &[Entry]) -> [String; 2] {
        let mut csv = Vec::new();
        csv_header(&mut csv);
        entries.iter().for_each(|entry| entry.write_csv(&mut csv));
        let lines = entries.iter().map(|entry| serde_json::to_string(entry).unwrap() + "\n");
        [lines.collect(), String::from_utf8(csv).unwrap()]
    }

    fn check(entries: &[Entry], known: Option<Digest>, expected: &str) {
        for file in files(entries) {
            for saved in [format!("\u{feff}{file}\r\n\r\n"), file] {
                let found = verify(io::BufReader::with_capacity(1, saved.as_bytes()), known).unwrap();
                assert!(found.summary.contains(expected), "{}", found.summary);
                assert_eq!(found.intact, expected.contains("are intact"));
            }
        }
    }

    #[test]
    fn a_whole_ledger_and_any_range_of_it_verify() {
        check(&ledger(), None, "Entries 1 to 4 are intact.");
        check(&ledger()[1..3], Some(ledger()[1].hash), "Entries 2 to 3 are intact, and entry 2 has the known hash");
    }

    #[test]
    fn every_kind_of_tampering_is_named() {
        let mut changed = ledger();
        changed[1].actor = "eve@example.com".into();
        check(&changed, None, "entry 2 was changed");
        changed[1].hash = changed[1].chained_hash();
        check(&changed, None, "entry 3 does not continue");
        changed.remove(1);
        check(&changed, None, "entry 3 follows entry 1");
        check(&ledger()[..3], Some(ledger()[3].hash), "the end was cut off");
        check(&[], None, "no entries");
    }

    #[test]
    fn a_spreadsheets_own_separator_is_read_and_a_break_has_its_line() {
        let [lines, csv] = files(&ledger());
        let mut saved = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes()).records() {
            saved.write_record(&row.unwrap()).unwrap();
        }
        let saved = String::from_utf8(saved.into_inner().unwrap()).unwrap();
        for (file, line) in [(lines, 4), (csv, 5), (saved, 5)] {
            let found = verify(io::BufReader::with_capacity(1, file.replace("zoë", "eve").as_bytes()), None).unwrap();
            assert!(found.summary.contains(&format!("at line {line}, entry 4 was changed")), "{}", found.summary);
        }
    }

    #[test]
    fn a_row_that_never_ends_is_a_break() {
        let [_, csv] = files(&ledger());
        for (start, line) in [("", 1), (&format!("{},", csv.trim_end()), 5), (&format!("{csv}\""), 6)] {
            let found = verify(io::BufReader::new(start.as_bytes().chain(io::repeat(b'x'))), None).unwrap();
            assert!(found.summary.starts_with(&format!("Not intact: at line {line},")), "{}", found.summary);
        }
    }

    #[test]
    fn no_cell_is_a_formula() {
        let [_, csv] = files(&ledger());
        assert!(csv.contains(",'=1+1@example.com,") && csv.contains(",''quoted@") && csv.contains(",'-x@"), "{csv}");
    }
}
