//! Instants and durations, to the millisecond.

use std::{fmt, ops, str::FromStr};

use jiff::{SpanRelativeTo, Timestamp, fmt::friendly::SpanParser};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{problem::Problem, serde_as_text};

/// An instant, written as RFC 3339 in UTC with three decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema, TS)]
#[schema(value_type = String, format = DateTime)]
#[ts(type = "string")]
pub struct Time(pub i64);

impl Time {
    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::MAX)
    }
}

impl From<std::time::SystemTime> for Time {
    fn from(time: std::time::SystemTime) -> Self {
        Self(Timestamp::try_from(time).map_or(0, Timestamp::as_millisecond))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl FromStr for Time {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        const YEAR_ZERO: i64 = -62_167_219_200_000;
        match text.trim().parse().map(Timestamp::as_millisecond) {
            Ok(millis) if millis >= YEAR_ZERO => Ok(Self(millis)),
            _ => Err(Problem::invalid("expected an RFC 3339 time such as 2027-01-04T10:00:00Z")),
        }
    }
}

serde_as_text!(Time);

/// A length of time such as `90s`, `10m`, `24h` or `30d`, from one second to a hundred years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema, TS)]
#[schema(value_type = String, pattern = "^[1-9][0-9]{0,3}[smhd]$", example = "10m")]
#[ts(type = "string")]
pub struct Duration(pub i64);

impl Duration {
    pub const fn seconds(count: i64) -> Self {
        Self(count * 1000)
    }

    pub const fn minutes(count: i64) -> Self {
        Self::seconds(count * 60)
    }

    pub const fn hours(count: i64) -> Self {
        Self::minutes(count * 60)
    }

    /// As the standard library's type. A negative length becomes zero.
    pub fn to_std(self) -> std::time::Duration {
        std::time::Duration::from_millis(self.0.try_into().unwrap_or(0))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DAY: i64 = Duration::hours(24).0;
        let units = [(DAY, "d"), (Self::hours(1).0, "h"), (Self::minutes(1).0, "m"), (1000, "s")];
        let whole = |(size, _): &(i64, &str)| self.0 % size == 0 && (*size != DAY || self.0 > DAY);
        let (size, unit) = units.into_iter().find(whole).unwrap_or((1, "ms"));
        write!(f, "{}{unit}", self.0 / size)
    }
}

impl FromStr for Duration {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let length = SpanParser::new()
            .parse_span(text.trim().to_ascii_lowercase())
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            .map_err(|_| Problem::invalid("expected a duration such as 90s, 10m, 24h or 30d"))?;
        match i64::try_from(length.as_millis()).map(Self) {
            Ok(length) if (Self::seconds(1)..=Self::hours(24 * 36_525)).contains(&length) => Ok(length),
            _ => Err(Problem::invalid("a duration must be between 1s and 100 years")),
        }
    }
}

serde_as_text!(Duration);

impl ops::Add<Duration> for Time {
    type Output = Time;

    fn add(self, length: Duration) -> Time {
        Time(self.0.saturating_add(length.0))
    }
}

impl ops::Sub<Duration> for Time {
    type Output = Time;

    fn sub(self, length: Duration) -> Time {
        Time(self.0.saturating_sub(length.0))
    }
}

impl ops::Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Time) -> Duration {
        Duration(self.0.saturating_sub(earlier.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        for (typed, tidy) in [("10 min", "10m"), (" 90s ", "90s"), ("1 day", "24h"), ("1H 30M", "90m"), ("2w", "14d")] {
            assert_eq!(typed.parse::<Duration>().unwrap().to_string(), tidy);
        }
        for bad in ["10", "", "-5m", "0s", "soon", "1 month"] {
            assert!(bad.parse::<Duration>().is_err(), "{bad}");
        }
    }

    #[test]
    fn times_are_written_in_utc_with_three_decimals() {
        assert_eq!("2027-01-04T11:00:00+01:00".parse::<Time>().unwrap().to_string(), "2027-01-04T10:00:00.000Z");
    }
}
