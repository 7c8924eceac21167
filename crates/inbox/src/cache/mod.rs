//! One account's requests, in a file of its own that can always be deleted and fetched again. Every call blocks.

mod history;
mod words;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

pub(crate) use history::Found;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Row};
use sayso_core::{
    card::Glance,
    ids::RequestId,
    request::{Request, State, Status, Withheld},
    time::{Duration, Time},
};
use serde::{Deserialize, Serialize};

use crate::{
    Cause, Result,
    store::{delete_database, open_private},
};

/// A cache of another version is fetched again.
const VERSION: i64 = 1;
/// A longer request also has a brief.
const BRIEF_BYTES: usize = 16 << 10;

const SCHEMA: &str = "
    CREATE TABLE requests (
        seq INTEGER PRIMARY KEY, version INTEGER NOT NULL, pending INTEGER NOT NULL, created_at INTEGER NOT NULL,
        brief TEXT, words TEXT NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX pending ON requests (seq) WHERE pending;
    CREATE INDEX by_time ON requests (created_at);
    CREATE TABLE names (is_agent INTEGER, name TEXT, PRIMARY KEY (is_agent, name)) WITHOUT ROWID;
    CREATE TABLE position (value TEXT NOT NULL);
    INSERT INTO position VALUES ('{}');
    CREATE VIRTUAL TABLE search USING fts5 (
        terms, content = '', detail = none, columnsize = 0, tokenize = \"ascii tokenchars '_'\"
    );
    INSERT INTO search (search, rank) VALUES ('secure-delete', 1), ('automerge', 8);
";

/// How far the cache has been filled. It is saved with the requests that it accounts for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Position {
    /// What the member could read when it was filled.
    pub scope: Option<String>,
    /// Whether all that was pending has been fetched, so that the feed does the rest.
    pub listed: bool,
    pub cursor: Option<String>,
    /// The next page of history.
    pub page: Option<String>,
    pub has_history: bool,
    /// How much history that is.
    pub kept: Option<Duration>,
}

/// A pending request, without its bulk.
#[derive(Debug)]
pub(crate) struct Waiting {
    pub glance: Glance,
    pub state: State,
}

/// Which filling of the cache a write belongs to. What was fetched before a wipe must not be written after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Epoch(u64);

const CLOSED: u64 = u64::MAX;

pub(crate) struct Cache {
    path: PathBuf,
    epoch: AtomicU64,
    // Each is opened when it is first needed, and they are locked in this order.
    reader: Mutex<Option<Connection>>,
    writer: Mutex<Option<Connection>>,
    position: Mutex<Position>,
    waiting: Mutex<BTreeMap<RequestId, Arc<Waiting>>>,
}

impl Cache {
    pub fn at(path: PathBuf) -> Self {
        let (reader, writer, position, waiting) = Default::default();
        Self { path, epoch: AtomicU64::new(0), reader, writer, position, waiting }
    }

    pub fn epoch(&self) -> Epoch {
        Epoch(self.epoch.load(Ordering::SeqCst))
    }

    pub fn position(&self) -> Position {
        self.position.lock().clone()
    }

    pub fn waiting(&self) -> Vec<Arc<Waiting>> {
        self.waiting.lock().values().cloned().collect()
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.lock().len()
    }

    pub fn waiting_one(&self, id: RequestId) -> Option<Arc<Waiting>> {
        self.waiting.lock().get(&id).cloned()
    }

    /// Reads the position and what is pending into memory, unless they are there.
    pub fn load(&self) -> Result<()> {
        self.write(self.epoch(), |_| Ok(()))
    }

    /// Deletes the file. It begins again empty.
    pub fn wipe(&self) -> Result<()> {
        let (mut reader, mut writer) = (self.reader.lock(), self.writer.lock());
        self.epoch.store(self.epoch().0.saturating_add(1), Ordering::SeqCst);
        (*reader, *writer, *self.position.lock()) = (None, None, Position::default());
        self.waiting.lock().clear();
        delete_database(&self.path)
    }

    /// Lets go of the file for good.
    pub fn close(&self) {
        let (mut reader, mut writer) = (self.reader.lock(), self.writer.lock());
        self.epoch.store(CLOSED, Ordering::SeqCst);
        (*reader, *writer) = (None, None);
    }

    /// The request, unless it is missing or still has the version `known`.
    pub fn get(&self, id: RequestId, known: Option<u64>) -> Result<Option<Request>> {
        self.read(|database| {
            let mut select =
                database.prepare_cached("SELECT body FROM requests WHERE seq = ?1 AND version IS NOT ?2")?;
            let mut rows = select.query((id.seq as i64, known.map(|version| version as i64)))?;
            let request: Option<Request> = rows.next()?.map(|row| parse(row, 0)).transpose()?;
            Ok(request.filter(|request| request.state.id == id))
        })
    }

    /// Stores each request unless the cache has a later copy, and moves the position on with them.
    pub fn put(&self, epoch: Epoch, mut requests: Vec<Request>, advance: impl FnOnce(&mut Position)) -> Result<()> {
        // FTS5 starts a new segment whenever a row id goes down.
        requests.sort_unstable_by_key(|request| request.state.id);
        self.write(epoch, |database| {
            let transaction = database.transaction()?;
            let (mut stored, mut names, mut position) = (Vec::new(), BTreeSet::new(), self.position());
            let mut reworded = Vec::new();
            for request in &requests {
                if put_one(&transaction, request, &mut reworded)? {
                    stored.push(request);
                    names.insert((true, &request.state.agent));
                    names.extend(request.state.decision.iter().map(|decision| (false, &decision.by)));
                }
            }
            // Together, since FTS5 also starts one whenever another statement has come between.
            for (seq, old, new) in reworded {
                if !old.is_empty() {
                    unindex(&transaction, seq, &old)?;
                }
                let mut index = transaction.prepare_cached("INSERT INTO search (rowid, terms) VALUES (?1, ?2)")?;
                index.execute((seq, words::terms(&new)))?;
            }
            for name in names {
                transaction.prepare_cached("INSERT OR IGNORE INTO names VALUES (?1, ?2)")?.execute(name)?;
            }
            advance(&mut position);
            transaction
                .prepare_cached("UPDATE position SET value = ?1")?
                .execute([serde_json::to_string(&position)?])?;
            transaction.commit()?;
            stored.iter().for_each(|request| self.mirror(request));
            *self.position.lock() = position;
            if stored.iter().any(|request| request.state.withheld == Some(Withheld::Erased)) {
                database.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
            }
            Ok(())
        })
    }

    /// Forgets a few of the ended requests from before `cutoff`, and says whether there were any.
    pub fn prune(&self, epoch: Epoch, cutoff: Time) -> Result<bool> {
        self.write(epoch, |database| {
            let transaction = database.transaction()?;
            let mut old: Vec<(i64, String)> = transaction
                .prepare_cached(
                    "DELETE FROM requests WHERE seq IN (SELECT seq FROM requests WHERE created_at < ?1 AND NOT pending LIMIT 100)
                     RETURNING seq, words",
                )?
                .query_map([cutoff.0], |row| row.try_into())?
                .collect::<Result<_, _>>()?;
            old.sort_unstable();
            old.iter().try_for_each(|(seq, words)| unindex(&transaction, *seq, words))?;
            transaction.commit()?;
            Ok(!old.is_empty())
        })
    }

    fn mirror(&self, request: &Request) {
        let state = &request.state;
        if state.status == Status::Pending {
            let waiting = Arc::new(Waiting { glance: Glance::of(request), state: state.clone() });
            self.waiting.lock().insert(state.id, waiting);
        } else {
            self.waiting.lock().remove(&state.id);
        }
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut reader = self.reader.lock();
        let database = match &mut *reader {
            Some(database) => database,
            None => reader.insert(self.load().and_then(|()| open_private(&self.path))?),
        };
        read(database)
    }

    fn write<T>(&self, epoch: Epoch, write: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        if epoch != self.epoch() || epoch.0 == CLOSED {
            return Err(Cause::Cancelled.because("this organization's cache has just been deleted"));
        }
        let database = match &mut *writer {
            Some(database) => database,
            None => writer.insert(self.open()?),
        };
        write(database)
    }

    fn open(&self) -> Result<Connection> {
        let mut database = open_private(&self.path)?;
        if database.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0))? != VERSION {
            drop(database);
            delete_database(&self.path)?;
            database = open_private(&self.path)?;
            database.execute_batch(&format!("BEGIN; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT"))?;
        }
        // A power cut may lose the last commits, but then it loses their position too.
        database.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 4000",
        )?;
        *self.position.lock() = database.query_row_and_then("SELECT value FROM position", [], |row| parse(row, 0))?;
        for request in
            database.prepare("SELECT body FROM requests WHERE pending")?.query_and_then([], |row| parse(row, 0))?
        {
            self.mirror(&request?);
        }
        Ok(database)
    }
}

/// Says whether it was news. If its words have changed, the old and the new are added to `reworded`.
fn put_one(database: &Connection, request: &Request, reworded: &mut Vec<(i64, String, String)>) -> Result<bool> {
    let state = &request.state;
    let (seq, version, pending) = (state.id.seq as i64, state.version as i64, state.status == Status::Pending);
    let mut select = database.prepare_cached("SELECT version, words FROM requests WHERE seq = ?1")?;
    let (old_version, old_words): (i64, String) =
        select.query_row([seq], |row| row.try_into()).optional()?.unwrap_or_default();
    if old_version >= version {
        return Ok(false);
    }
    let words = if pending { String::new() } else { words::of(request) };
    let body = serde_json::to_string(request)?;
    let brief = (body.len() > BRIEF_BYTES).then(|| history::brief(request)).transpose()?;
    let mut replace = database.prepare_cached("REPLACE INTO requests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)")?;
    replace.execute((seq, version, pending, state.created_at.0, brief, &words, body))?;
    if words != old_words {
        reworded.push((seq, old_words, words));
    }
    Ok(true)
}

fn unindex(database: &Connection, seq: i64, words: &str) -> Result<()> {
    let mut delete = database.prepare_cached("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?1, ?2)")?;
    Ok(delete.execute((seq, words::terms(words))).map(drop)?)
}

fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    row.get_ref(column)?.as_str().map_err(|_| Cause::Damaged.because("a record in the cache is not text"))
}

fn parse<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    Ok(serde_json::from_str(text(row, column)?)?)
}
