//! Reading and appending to an organization's ledger.

use std::collections::HashMap;

use sayso_core::{
    arguments::Arguments,
    digest::Digest,
    ids::OrganizationId,
    ledger::{Cursor, Entry, LAST_SEQ},
    time::Time,
};

use crate::store::{Db, Result, Row, params, pos, seq_of, unavailable};

/// The last entry, and the epoch of the directory at that entry.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Head {
    pub cursor: Cursor,
    pub epoch: i64,
}

/// An entry as the feed and the waiters need it.
#[derive(Clone, Debug)]
pub struct Step {
    pub head: Head,
    /// The position of the submission of the request that changed. Allowed calls have none.
    pub request: Option<u64>,
    /// The id of whatever else changed.
    pub subject: Option<String>,
}

impl Step {
    /// Whether it is more than an allowed call, which nobody waits for.
    pub fn is_news(&self) -> bool {
        self.request.is_some() || self.subject.is_some()
    }
}

pub fn head(db: &mut dyn Db, org: OrganizationId) -> Result<Head> {
    let sql = "SELECT pos, hash, epoch FROM ledger WHERE pos > $1 AND pos <= $2 ORDER BY pos DESC LIMIT 1";
    let head = db.one(sql, params![pos(org, 0), pos(org, LAST_SEQ)], read_head)?;
    Ok(head.unwrap_or_default())
}

/// The hash of each organization's last entry.
pub fn last_hashes(db: &mut dyn Db, organizations: &[i64]) -> Result<HashMap<OrganizationId, Digest>> {
    let sql =
        "SELECT id, (SELECT hash FROM ledger WHERE pos > o.id * $2 AND pos < (o.id + 1) * $2 ORDER BY pos DESC LIMIT 1)
               FROM organizations o WHERE id = ANY($1)";
    let hashes =
        db.all(sql, params![organizations, LAST_SEQ + 1], |row| Ok((OrganizationId(row.int(0)?), row.digest(1)?)))?;
    Ok(hashes.into_iter().collect())
}

pub fn append(db: &mut dyn Db, org: OrganizationId, entry: &Entry, step: &Step) -> Result<()> {
    let Entry { seq, at, kind, actor, subject, data, hash, .. } = entry;
    let request = step.request.map(|seq| pos(org, seq));
    db.execute(
        "INSERT INTO ledger VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        params![pos(org, *seq), *at, kind, actor, subject, data.text(), hash, request, step.head.epoch],
    )
}

/// The head as it was at a position, if the ledger has got that far.
pub fn head_at(db: &mut dyn Db, org: OrganizationId, seq: u64) -> Result<Option<Head>> {
    match seq {
        0 => Ok(Some(Head::default())),
        _ => db.one("SELECT pos, hash, epoch FROM ledger WHERE pos = $1", params![pos(org, seq)], read_head),
    }
}

fn read_head(row: &dyn Row) -> Result<Head> {
    Ok(Head { cursor: Cursor { seq: seq_of(row.int(0)?), hash: row.digest(1)? }, epoch: row.int(2)? })
}

/// The entries after `after`, up to and including `through`.
pub fn entries(db: &mut dyn Db, org: OrganizationId, after: u64, through: u64) -> Result<Vec<Entry>> {
    let mut prev = head_at(db, org, after)?.unwrap_or_default().cursor.hash;
    let sql = "SELECT pos, at, kind, actor, subject, data, hash FROM ledger WHERE pos > $1 AND pos <= $2 ORDER BY pos";
    db.all(sql, params![pos(org, after), pos(org, through)], |row| {
        let hash = row.digest(6)?;
        Ok(Entry {
            seq: seq_of(row.int(0)?),
            at: Time(row.int(1)?),
            kind: row.text(2)?.into(),
            actor: row.text(3)?.into(),
            subject: row.text(4)?.into(),
            data: Arguments(serde_json::from_str(row.text(5)?).map_err(unavailable)?),
            prev: std::mem::replace(&mut prev, hash),
            hash,
        })
    })
}

/// The steps after `after`, up to and including `through`.
pub fn steps(db: &mut dyn Db, org: OrganizationId, after: u64, through: u64) -> Result<Vec<Step>> {
    let sql = "SELECT pos, hash, epoch, request, CASE WHEN kind NOT LIKE 'request.%' THEN subject END
               FROM ledger WHERE pos > $1 AND pos <= $2 ORDER BY pos";
    db.all(sql, params![pos(org, after), pos(org, through)], |row| {
        Ok(Step {
            head: read_head(row)?,
            request: row.maybe_int(3)?.map(seq_of),
            subject: row.maybe_text(4)?.map(String::from),
        })
    })
}
