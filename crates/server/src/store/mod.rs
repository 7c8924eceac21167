//! The one small trait that SQLite and PostgreSQL both implement. Queries are written once, in PostgreSQL's spelling.

mod postgres;
mod schema;
mod sqlite;
mod values;

use std::path::PathBuf;

pub use postgres::Postgres;
use sayso_core::{
    ids::OrganizationId,
    ledger::LAST_SEQ,
    problem::{Code, Problem},
    time::Time,
};
pub use schema::{prepare, set_restored, was_restored};
pub use sqlite::Sqlite;
pub use values::{Row, Value, json};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// The parameters of a query.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::store::Value::from($value)),*] };
}
pub(crate) use params;

pub trait Db: Send {
    /// Runs a statement inside a transaction. An engine may send it with the next one, and report its failure there.
    fn execute(&mut self, sql: &'static str, params: &[Value<'_>]) -> Result<()>;
    /// Hands over each row as it arrives.
    fn each(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
        row: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()>;
    /// Runs several statements that take no parameters.
    fn script(&mut self, sql: &str) -> Result<()>;
    /// Begins a write transaction that excludes other writers to these organizations, which must be in order.
    /// Returns the database's time once they are locked.
    fn begin(&mut self, organizations: &[OrganizationId]) -> Result<Time>;
    /// Commits durably, and hints to other nodes that these organizations have news.
    fn commit(&mut self, changed: &[OrganizationId]) -> Result<()>;
    fn now(&mut self) -> Result<Time>;
    fn tables(&mut self) -> Result<Vec<String>>;
    /// Does the upkeep that would otherwise fall on some unlucky commit.
    fn checkpoint(&mut self) -> Result<()> {
        Ok(())
    }
    /// Removes old copies of overwritten rows from the disk, where an engine leaves that to its user.
    fn scrub(&mut self) -> Result<()> {
        Ok(())
    }
}

impl dyn Db + '_ {
    pub fn all<T>(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
        mut read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, params, &mut |row| read(row).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    /// The row of a query that gives at most one.
    pub fn one<T>(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
        mut read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut found = None;
        self.each(sql, params, &mut |row| read(row).map(|row| found = Some(row)))?;
        Ok(found)
    }

    /// The first column of a query that gives at most one row.
    pub fn number(&mut self, sql: &'static str, params: &[Value<'_>]) -> Result<Option<i64>> {
        Ok(self.one(sql, params, |row| row.maybe_int(0))?.flatten())
    }
}

/// The key of an organization's row at a ledger position.
pub fn pos(org: OrganizationId, seq: u64) -> i64 {
    org.0 << LAST_SEQ.count_ones() | seq.min(LAST_SEQ) as i64
}

pub fn seq_of(pos: i64) -> u64 {
    pos as u64 & LAST_SEQ
}

/// How many rows of these sizes to take. The last is the one that takes them past `bytes`.
pub fn how_many_fit(sizes: impl IntoIterator<Item = usize>, bytes: usize) -> usize {
    let taken_before = sizes.into_iter().scan(0, |taken, size| Some(std::mem::replace(taken, *taken + size)));
    taken_before.take_while(|taken| *taken < bytes).count()
}

pub fn unavailable(cause: impl std::fmt::Display) -> Problem {
    Code::Unavailable.because(format!("the database failed: {cause}"))
}

/// Fails only if the database did: a refusal leaves the connection fit for use.
pub fn intact<T>(result: &Result<T>) -> Result<()> {
    result.as_ref().err().filter(|problem| problem.code == Code::Unavailable).cloned().map_or(Ok(()), Err)
}

/// Where the data is.
pub enum Address {
    Sqlite(PathBuf),
    Postgres(Box<postgres::Target>),
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        match url.trim().split_once("://") {
            Some(("sqlite", path)) if !path.is_empty() && path != ":memory:" => Ok(Self::Sqlite(path.into())),
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(Box::new(postgres::Target::parse(url.trim())?))),
            _ => Err(Problem::invalid("the database must be sqlite://PATH or postgres://USER@HOST/NAME")),
        }
    }

    /// Blocks, and must not be called on an async thread.
    pub fn connect(&self) -> Result<Box<dyn Db>> {
        Ok(match self {
            Self::Sqlite(path) => Box::new(Sqlite::open(path)?),
            Self::Postgres(target) => Box::new(Postgres::connect(target)?),
        })
    }
}
