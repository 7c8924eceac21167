//! The store on SQLite.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use rusqlite::{
    CachedStatement, Connection, OpenFlags,
    config::DbConfig,
    types::{ToSqlOutput, ValueRef},
};
use sayso_core::{ids::OrganizationId, problem::Code, time::Time};

use super::{Db, Result, Row, Value, params, unavailable};

/// How long to wait for another program's lock.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Sqlite {
    connection: Connection,
    /// Each query in SQLite's spelling, by the address and length of its text.
    spellings: HashMap<(usize, usize), String>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Code::Unavailable.because(format!("cannot open {}: {cause}", path.display()))
        };
        if !path.exists() {
            create_private(path).map_err(|cause| failed(&cause))?;
        }
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(path, flags)?;
            connection.busy_timeout(PATIENCE)?;
            connection.set_prepared_statement_cache_capacity(200);
            // Otherwise a statement is planned again whenever its parameters change.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            connection.execute_batch(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
                 PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 33554432",
            )?;
            Ok(Self { connection, spellings: HashMap::new() })
        };
        open().map_err(|cause: rusqlite::Error| failed(&cause))
    }

    /// Writes a consistent copy to `file`, which must not exist.
    pub fn copy_to(&mut self, file: &Path) -> Result<()> {
        create_private(file)
            .map_err(|cause| Code::Unavailable.because(format!("cannot write {}: {cause}", file.display())))?;
        self.execute("VACUUM INTO $1", params![&*file.to_string_lossy()])
    }

    fn bound(&mut self, sql: &'static str, params: &[Value<'_>]) -> rusqlite::Result<CachedStatement<'_>> {
        let spelling = self.spellings.entry((sql.as_ptr() as usize, sql.len())).or_insert_with(|| {
            // SQLite would number $1 and $2 by first appearance.
            let sql = sql.replace('$', "?");
            (1..=params.len()).fold(sql, |sql, n| {
                sql.replace(&format!("= ANY(?{n})"), &format!("IN (SELECT value FROM json_each(?{n}))"))
            })
        });
        let mut statement = self.connection.prepare_cached(spelling)?;
        for (index, value) in params.iter().enumerate() {
            let value = match *value {
                Value::Null => ToSqlOutput::Borrowed(ValueRef::Null),
                Value::Int(number) => number.into(),
                Value::Text(text) => text.into(),
                Value::Bytes(bytes) => bytes.into(),
                Value::Ints(numbers) => format!("{numbers:?}").into(),
            };
            statement.raw_bind_parameter(index + 1, value)?;
        }
        Ok(statement)
    }
}

/// SQLite gives its other files the permissions of this one.
fn create_private(path: &Path) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).map(drop)
}

impl Db for Sqlite {
    fn execute(&mut self, sql: &'static str, params: &[Value<'_>]) -> Result<()> {
        self.bound(sql, params).and_then(|mut statement| statement.raw_execute()).map(drop).map_err(unavailable)
    }

    fn each(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
        row: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.bound(sql, params).map_err(unavailable)?;
        let mut rows = statement.raw_query();
        while let Some(next) = rows.next().map_err(unavailable)? {
            row(next)?;
        }
        Ok(())
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        // Only this spelling makes a key the table's own row number.
        let sql = sql.replace("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY").replace("BYTEA", "BLOB");
        self.connection.execute_batch(&sql).map_err(unavailable)
    }

    fn begin(&mut self, _: &[OrganizationId]) -> Result<Time> {
        self.execute("BEGIN IMMEDIATE", &[])?;
        self.now()
    }

    fn commit(&mut self, _: &[OrganizationId]) -> Result<()> {
        self.execute("COMMIT", &[])
    }

    fn now(&mut self) -> Result<Time> {
        Ok(SystemTime::now().into())
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.each("PRAGMA wal_checkpoint(PASSIVE)", &[], &mut |_| Ok(()))
    }

    fn scrub(&mut self) -> Result<()> {
        // Writers wait while this does, so it gives way to a long read, and leaves the log to the next time.
        self.connection.busy_timeout(Duration::from_millis(50)).map_err(unavailable)?;
        self.each("PRAGMA wal_checkpoint(TRUNCATE)", &[], &mut |_| Ok(()))?;
        self.connection.busy_timeout(PATIENCE).map_err(unavailable)
    }

    fn tables(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'table'";
        (self as &mut dyn Db).all(sql, &[], |row| row.text(0).map(String::from))
    }
}

impl Row for rusqlite::Row<'_> {
    fn maybe_int(&self, column: usize) -> Result<Option<i64>> {
        self.get(column).map_err(unavailable)
    }

    fn maybe_text(&self, column: usize) -> Result<Option<&str>> {
        self.get_ref(column).map_err(unavailable)?.as_str_or_null().map_err(unavailable)
    }

    fn bytes(&self, column: usize) -> Result<&[u8]> {
        self.get_ref(column).map_err(unavailable)?.as_blob().map_err(unavailable)
    }
}
