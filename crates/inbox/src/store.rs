//! The one small database, for what cannot be fetched again. Each change is on disk before it can be seen.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::{Mutex, MutexGuard};
use rusqlite::Connection;
use sayso_client::Address;
use sayso_core::ids::OrganizationId;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Cause, Result,
    account::Record,
    api::{Draft, Settings, Target},
    inbox::blocking,
    outbox::Unsent,
};

/// The format of the records. A later version's might not parse, and must not be taken for damage.
const VERSION: i64 = 1;

pub(crate) struct Store {
    pub accounts: Shelf<OrganizationId, Record>,
    pub outbox: Shelf<Target, Unsent>,
    pub drafts: Shelf<Target, Draft>,
    /// How many reminders each pending request had had when it was last notified.
    pub notified: Shelf<Target, usize>,
    pub settings: Shelf<(), Settings>,
    /// Where this computer's server last ran. Profiles lead there, so it outlives the account.
    pub local_server: Shelf<(), Address>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let database = open_private(path)?;
        let version: i64 = database.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        if version > VERSION {
            let message =
                format!("{} was written by a later version of Sayso. Install that version again", path.display());
            return Err(Cause::System.because(message));
        }
        database.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
             CREATE TABLE IF NOT EXISTS records (
                 shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (shelf, key)
             ) WITHOUT ROWID",
        )?;
        if version < VERSION {
            database.pragma_update(None, "user_version", VERSION)?;
        }
        let database = Arc::new(Mutex::new(database));
        Ok(Self {
            accounts: Shelf::load(&database, "accounts")?,
            outbox: Shelf::load(&database, "outbox")?,
            drafts: Shelf::load(&database, "drafts")?,
            notified: Shelf::load(&database, "notified")?,
            settings: Shelf::load(&database, "settings")?,
            local_server: Shelf::load(&database, "local_server")?,
        })
    }
}

/// A map that is read from memory and written through to the database.
pub(crate) struct Shelf<K, V> {
    name: &'static str,
    database: Arc<Mutex<Connection>>,
    mirror: Arc<Mutex<BTreeMap<K, V>>>,
}

/// New values, or none for a key that is to be removed.
pub(crate) type Edits<K, V> = Vec<(K, Option<V>)>;

impl<K, V> Shelf<K, V>
where
    K: Copy + Ord + Serialize + DeserializeOwned + Send + 'static,
    V: Clone + PartialEq + Serialize + DeserializeOwned + Send + 'static,
{
    fn load(database: &Arc<Mutex<Connection>>, name: &'static str) -> Result<Self> {
        let mut mirror = BTreeMap::new();
        let connection = database.lock();
        let mut select = connection.prepare("SELECT key, value FROM records WHERE shelf = ?1")?;
        for row in select.query_map([name], |row| <(String, String)>::try_from(row))? {
            let (key, value) = row?;
            mirror.insert(serde_json::from_str(&key)?, serde_json::from_str(&value)?);
        }
        Ok(Self { name, database: database.clone(), mirror: Arc::new(Mutex::new(mirror)) })
    }

    pub fn all(&self) -> MutexGuard<'_, BTreeMap<K, V>> {
        self.mirror.lock()
    }

    pub fn get(&self, key: K) -> Option<V> {
        self.all().get(&key).cloned()
    }

    /// Makes the edits that `decide` works out, all or none, with no other change in between.
    pub async fn change(
        &self,
        decide: impl FnOnce(&BTreeMap<K, V>) -> Result<Edits<K, V>> + Send + 'static,
    ) -> Result<()> {
        let (name, database, mirror) = (self.name, self.database.clone(), self.mirror.clone());
        blocking(move || {
            let mut database = database.lock();
            let mut edits = decide(&mirror.lock())?;
            edits.retain(|(key, value)| mirror.lock().get(key) != value.as_ref());
            let transaction = database.transaction()?;
            for (key, value) in &edits {
                let key = serde_json::to_string(key)?;
                match value.as_ref().map(serde_json::to_string).transpose()? {
                    Some(value) => transaction.execute("REPLACE INTO records VALUES (?1, ?2, ?3)", (name, key, value)),
                    None => transaction.execute("DELETE FROM records WHERE shelf = ?1 AND key = ?2", (name, key)),
                }?;
            }
            transaction.commit()?;
            let mut mirror = mirror.lock();
            for (key, value) in edits {
                match value {
                    Some(value) => mirror.insert(key, value),
                    None => mirror.remove(&key),
                };
            }
            Ok(())
        })
        .await
    }

    pub async fn put(&self, key: K, value: Option<V>) -> Result<()> {
        self.change(move |_| Ok(vec![(key, value)])).await
    }

    pub async fn remove_where(&self, unwanted: impl Fn(&K) -> bool + Send + 'static) -> Result<()> {
        self.change(move |all| Ok(all.keys().filter(|key| unwanted(key)).map(|key| (*key, None)).collect())).await
    }

    /// Overwrites the log too, in which removed text would linger.
    pub async fn scrub(&self) -> Result<()> {
        let database = self.database.clone();
        blocking(move || Ok(database.lock().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)).await
    }
}

/// Opens a database that only its owner can read. SQLite gives its log the same permissions.
pub(crate) fn open_private(path: &Path) -> Result<Connection> {
    if !path.exists() {
        let (mut folder, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        folder.recursive(true).create(path.parent().unwrap_or(path))?;
        file.create(true).append(true).open(path)?;
    }
    let database = Connection::open(path)?;
    database
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = MEMORY")?;
    Ok(database)
}

pub(crate) fn delete_database(path: &Path) -> Result<()> {
    for suffix in ["-wal", "-shm", ""] {
        match fs::remove_file(beside(path, suffix)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(())
}

pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_versions_file_is_refused_and_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("inbox.db");
        let later = "PRAGMA user_version = 2; INSERT INTO records VALUES ('accounts', 'new', 'shape')";
        Store::open(&path).unwrap().drafts.database.lock().execute_batch(later).unwrap();
        let before = fs::read(&path).unwrap();
        let failure = Store::open(&path).err().unwrap();
        assert!(failure.code != Cause::Damaged && failure.message.contains("a later version of Sayso"));
        assert_eq!(fs::read(&path).unwrap(), before);
    }

    #[tokio::test]
    async fn a_full_disk_is_named_and_nothing_is_half_saved() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("inbox.db")).unwrap();
        let target =
            |seq| Target { organization: OrganizationId(1), request: sayso_core::ids::RequestId { seq, nonce: 0 } };
        let edits =
            [10, 100_000].map(|size| (target(size), Some(Draft { note: "x".repeat(size as _), ..Draft::default() })));

        store.drafts.database.lock().execute_batch("PRAGMA max_page_count = 4").unwrap();
        let both = edits.to_vec();
        let failure = store.drafts.change(|_| Ok(both)).await.unwrap_err();
        assert_eq!(failure.code, Cause::DiskFull);
        assert_eq!(failure.message, "The disk is full, so nothing new can be saved. Free some space and try again.");
        assert!(store.drafts.all().is_empty());

        store.drafts.database.lock().execute_batch("PRAGMA max_page_count = 1000").unwrap();
        store.drafts.change(move |_| Ok(edits.into())).await.unwrap();
        assert_eq!(Store::open(&folder.path().join("inbox.db")).unwrap().drafts.all().len(), 2);
    }
}
