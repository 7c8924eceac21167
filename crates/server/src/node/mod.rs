//! One running copy of the server: its connections, and the three ways in which a handler reaches the data.
//!
//! A node holds no truth. All that it remembers is checked against the ledger's head each time it is used.

mod glances;
mod hub;
mod scope;
mod transaction;
mod turns;
mod view;
mod writer;

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicI64, Ordering},
};

pub use hub::Hub;
use parking_lot::Mutex;
use sayso_core::{
    problem::Code,
    time::{Duration, Time},
};
pub use scope::Scope;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
pub use transaction::Tx;
pub use view::{Claimant, View};
pub use writer::Effort;

use crate::{
    Config,
    access::Pass,
    store::{self, Address, Db, Result, params},
};

const READERS: usize = 8;

pub struct Node {
    pub config: Config,
    pub address: Address,
    pub hub: Hub,
    pub metrics: crate::metrics::Metrics,
    pub outbound: crate::outbound::Outbound,
    /// Cancelled when the server starts to shut down. Long polls then answer at once.
    pub stopping: CancellationToken,
    /// The address that it listens on, once it does.
    pub local_url: OnceLock<String>,
    writer: writer::Writer,
    idle_readers: Mutex<Vec<Box<dyn Db>>>,
    readers: Arc<Semaphore>,
    /// Milliseconds that tests have moved the clock on.
    skew: AtomicI64,
}

impl Node {
    /// Connects, and brings the database to this release's format. Blocks.
    pub fn open(config: Config) -> Result<Arc<Self>> {
        let address = Address::parse(&config.database)?;
        let mut db = address.connect()?;
        store::prepare(&mut *db)?;
        if let Address::Sqlite(_) = address {
            db.script("PRAGMA journal_mode = WAL")?;
        }
        Ok(Arc::new(Self {
            metrics: Default::default(),
            outbound: crate::outbound::Outbound::new(&config),
            writer: writer::Writer::new(&address, db),
            config,
            address,
            hub: Hub::default(),
            stopping: CancellationToken::new(),
            local_url: OnceLock::new(),
            idle_readers: Mutex::default(),
            readers: Arc::new(Semaphore::new(READERS)),
            skew: AtomicI64::new(0),
        }))
    }

    /// Where people reach this server, with no slash at the end.
    pub fn public_url(&self) -> String {
        let known = self.config.public_url.as_ref().or(self.local_url.get());
        known.map_or_else(|| format!("http://{}", self.config.listen), |url| url.trim().trim_end_matches('/').into())
    }

    /// Turns the database's time, or the system's, into the server's.
    pub fn skewed(&self, time: Time) -> Time {
        time + Duration(self.skew.load(Ordering::Relaxed))
    }

    /// For tests: moves the clock on by `length`, of which the service was up for `awake`. Blocks.
    pub fn move_clock(&self, db: &mut dyn Db, length: Duration, awake: Duration) -> Result<()> {
        self.writer.paused(|| {
            self.skew.fetch_add(length.0, Ordering::Relaxed);
            db.begin(&[])?;
            db.execute("UPDATE organizations SET heartbeat = heartbeat + $1", params![awake])?;
            db.commit(&[])
        })
    }

    /// Reads an organization's data on a thread of its own, once the pass has been checked.
    pub async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        pass: &Pass,
        read: impl FnOnce(&mut Scope<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        // An organization gets only its share of the connections.
        let _share = self.hub.view(pass.org).readers.clone().acquire_owned().await;
        let (node, pass) = (self.clone(), *pass);
        self.query(move |db| read(&mut Scope::for_reading(&node, db, &pass)?)).await
    }

    /// Reads outside any organization: to find whose token this is, or which organizations have work due.
    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&mut dyn Db) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (node, turn) = (self.clone(), self.readers.clone().acquire_owned().await);
        blocking(move || {
            let _turn = turn;
            node.query_blocking(query)
        })
        .await
    }

    pub fn query_blocking<T>(&self, query: impl FnOnce(&mut dyn Db) -> Result<T>) -> Result<T> {
        let idle = self.idle_readers.lock().pop();
        let mut db = idle.map_or_else(|| self.address.connect(), Ok)?;
        let result = query(&mut *db);
        match store::intact(&result) {
            Ok(()) => self.idle_readers.lock().push(db),
            // If the database restarted, the idle connections are dead too.
            Err(_) => self.idle_readers.lock().clear(),
        }
        result
    }
}

/// Runs work that blocks or takes long off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(interrupted()))
}

fn interrupted() -> sayso_core::problem::Problem {
    Code::Unavailable.because("the server could not finish this call; try again")
}
