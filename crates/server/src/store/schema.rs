//! Creating and upgrading the tables.

use sayso_core::{ids::OrganizationId, problem::Problem};

use super::{Db, Result, params};

/// Step N takes a database from format N to format N + 1. A released step never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// Brings the database to this release's format. One from a newer release is refused, untouched.
pub fn prepare(db: &mut dyn Db) -> Result<()> {
    if format(db)? == MIGRATIONS.len() {
        return Ok(());
    }
    // No organization has id 0, so its lock serves for nodes that start together.
    db.begin(&[OrganizationId(0)])?;
    for migration in &MIGRATIONS[format(db)?..] {
        db.script(migration)?;
    }
    set(db, "format", MIGRATIONS.len() as i64)?;
    db.commit(&[])
}

fn format(db: &mut dyn Db) -> Result<usize> {
    let tables = db.tables()?;
    if !["meta", "ledger"].iter().all(|ours| tables.iter().any(|table| table == ours)) {
        return match tables.first() {
            Some(table) => Err(Problem::invalid(format!("this is not a Sayso database: it holds a table {table:?}"))),
            None => Ok(0),
        };
    }
    match get(db, "format")? as usize {
        format if format <= MIGRATIONS.len() => Ok(format),
        format => Err(Problem::invalid(format!(
            "this database is from a newer release (format {format}; this one reads up to {}): upgrade Sayso",
            MIGRATIONS.len()
        ))),
    }
}

/// Whether this is a backup that has not been recovered yet.
pub fn was_restored(db: &mut dyn Db) -> Result<bool> {
    Ok(get(db, "restored")? != 0)
}

pub fn set_restored(db: &mut dyn Db, restored: bool) -> Result<()> {
    db.begin(&[])?;
    set(db, "restored", restored.into())?;
    db.commit(&[])
}

fn get(db: &mut dyn Db, name: &str) -> Result<i64> {
    Ok(db.number("SELECT value FROM meta WHERE name = $1", params![name])?.unwrap_or(0))
}

fn set(db: &mut dyn Db, name: &str, value: i64) -> Result<()> {
    db.execute("INSERT INTO meta VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2", params![name, value])
}
