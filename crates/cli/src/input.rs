//! Files and values as people save and type them.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
    time::SystemTime,
};

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;
use jiff::{civil::Date, tz::TimeZone};
use sayso_core::time::{Duration, Time};

/// A file, or standard input for `-`, as UTF-8. A byte order mark is obeyed, as PowerShell's `>` writes UTF-16.
pub fn open(path: &Path) -> anyhow::Result<impl BufRead + use<>> {
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).with_context(|| cannot_read(path))?),
    };
    Ok(BufReader::with_capacity(
        1 << 16,
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source),
    ))
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub fn now() -> Time {
    Time::from(SystemTime::now())
}

/// The start of a day in UTC, or an exact time.
pub fn start_of(text: &str) -> Result<Time, String> {
    day_or_time(text, Duration(0))
}

/// The end of a day in UTC, so that the day is included, or an exact time.
pub fn end_of(text: &str) -> Result<Time, String> {
    day_or_time(text, Duration::hours(24))
}

fn day_or_time(text: &str, into_day: Duration) -> Result<Time, String> {
    let day = || {
        Date::strptime("%Y-%m-%d", text.trim())
            .ok()
            .filter(|day| day.year() >= 1970)?
            .to_zoned_datetime(TimeZone::UTC)
            .ok()
    };
    let time = text.parse().ok().or_else(|| Some(Time(day()?.timestamp().as_millisecond()) + into_day));
    time.ok_or_else(|| "expected a date such as 2027-01-31, or a time such as 2027-01-31T09:00:00+01:00".into())
}

/// A setting that the word `none` clears.
#[derive(Clone)]
pub struct Clearable<T>(pub Option<T>);

impl<T: std::str::FromStr> std::str::FromStr for Clearable<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        if text.trim().eq_ignore_ascii_case("none") { Ok(Self(None)) } else { text.parse().map(Some).map(Self) }
    }
}

/// The list that replaces a setting, if one was given. `none` gives an empty one.
pub fn replacement<T>(given: Vec<Clearable<T>>) -> Option<Vec<T>> {
    (!given.is_empty()).then(|| given.into_iter().filter_map(|item| item.0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_of_dates_includes_its_last_day() {
        assert_eq!(start_of(" 2027-1-4 ").unwrap().to_string(), "2027-01-04T00:00:00.000Z");
        assert_eq!(end_of("2027-01-31").unwrap().to_string(), "2027-02-01T00:00:00.000Z");
        assert_eq!(end_of("2027-01-31T09:00:00+01:00").unwrap().to_string(), "2027-01-31T08:00:00.000Z");
        for unclear in ["01/02/2027", "01-02-27", "2027-02-30", "2027-01-31 09:00"] {
            assert!(start_of(unclear).is_err(), "{unclear}");
        }
    }
}
