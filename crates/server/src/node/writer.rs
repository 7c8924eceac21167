//! The one write path. Commands that are waiting commit together, so a busy server pays one flush for many.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sayso_core::ids::OrganizationId;
use tokio::{
    runtime::Handle,
    sync::{Notify, oneshot},
};

use super::{Node, Tx, blocking, interrupted, transaction::Written, turns::Turns};
use crate::{
    access::Pass,
    ledger::Step,
    store::{Address, Db, Result, intact},
};

/// How many organizations a node writes to at once on PostgreSQL. SQLite takes one writer.
const LANES: usize = 4;
/// A batch is committed on the async thread only if it is this small and flushes have been this quick.
const INLINE_BYTES: usize = 256 << 10;
const INLINE_FLUSH: Duration = Duration::from_millis(2);

/// What kind of command this is.
#[derive(Clone, Copy)]
pub enum Effort {
    /// A step in a request's life, which writes about this many bytes. Whatever it wrote stands even if it refuses.
    Step(usize),
    /// Anything else. It may take long, and a refusal undoes it.
    Change,
}

/// Tells the caller how its command ended, given how the transaction did.
type Reply = Box<dyn FnOnce(&Result<()>) + Send>;
/// Runs a command, or is told why it cannot be run. Also says if the command broke the transaction.
type Run = Box<dyn FnOnce(Result<&mut Tx<'_>>) -> (Reply, Result<()>) + Send>;

struct Command {
    org: OrganizationId,
    run: Run,
}

/// A connection that writes. It is opened when first needed, and again after a failure.
type Lane = Mutex<Option<Box<dyn Db>>>;

pub struct Writer {
    lanes: Vec<Lane>,
    turns: Mutex<Turns<Command>>,
    queued: Notify,
    /// A moving average of how long a commit takes.
    flush: Mutex<Duration>,
}

impl Writer {
    pub fn new(address: &Address, db: Box<dyn Db>) -> Self {
        let mut lanes = vec![Mutex::new(Some(db))];
        if let Address::Postgres(_) = address {
            lanes.resize_with(LANES, Lane::default);
        }
        let turns = Mutex::new(Turns::new(lanes.len()));
        Self { lanes, turns, queued: Notify::new(), flush: Mutex::default() }
    }

    /// The connection, if it is idle and needs no network. Its page cache is warm, unlike a reader's after a commit.
    pub fn lend(&self, address: &Address) -> Option<MappedMutexGuard<'_, Box<dyn Db>>> {
        let Address::Sqlite(_) = address else { return None };
        MutexGuard::try_map(self.lanes[0].try_lock()?, Option::as_mut).ok()
    }

    /// Runs `work` while this node has no transaction open. Blocks.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let _lanes: Vec<_> = self.lanes.iter().map(Mutex::lock).collect();
        work()
    }
}

fn command<T: Send + 'static>(
    pass: Pass,
    effort: Effort,
    apply: impl FnOnce(&mut Tx<'_>) -> Result<T> + Send + 'static,
) -> (Command, oneshot::Receiver<Result<T>>) {
    let (answer, answered) = oneshot::channel();
    let run: Run = Box::new(move |tx| {
        let result = tx.and_then(|tx| {
            tx.caller = tx.check(&pass)?;
            if let Effort::Change = effort { tx.all_or_nothing(apply) } else { apply(tx) }
        });
        let intact = intact(&result);
        let reply: Reply = Box::new(move |committed| drop(answer.send(committed.clone().and(result))));
        (reply, intact)
    });
    (Command { org: pass.org, run }, answered)
}

impl Node {
    /// Changes an organization's data, once the pass has been checked under its lock. Returns when that is on disk.
    pub fn write<T: Send + 'static, F: FnOnce(&mut Tx<'_>) -> Result<T> + Send + 'static>(
        &self,
        pass: &Pass,
        apply: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        self.enqueue(pass, Effort::Change, apply)
    }

    /// The command is queued by this call, and is applied whether or not anyone waits for the answer.
    pub fn enqueue<T: Send + 'static, F: FnOnce(&mut Tx<'_>) -> Result<T> + Send + 'static>(
        &self,
        pass: &Pass,
        effort: Effort,
        apply: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let (command, answered) = command(*pass, effort, apply);
        let bytes = if let Effort::Step(bytes) = effort { bytes } else { INLINE_BYTES };
        if self.writer.turns.lock().push(pass.org, bytes, command) {
            self.writer.queued.notify_one();
        }
        async { answered.await.unwrap_or_else(|_| Err(interrupted())) }
    }

    /// As `write`, where no runtime is draining the queue. Blocks.
    pub fn write_blocking<T: Send + 'static>(
        &self,
        pass: &Pass,
        apply: impl FnOnce(&mut Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (command, mut answered) = command(*pass, Effort::Change, apply);
        self.commit(0, vec![command]);
        answered.try_recv().unwrap_or_else(|_| Err(interrupted()))
    }

    /// Drains the queue for as long as the server runs.
    pub fn start_writing(self: &Arc<Self>, runtime: &Handle) {
        for lane in 0..self.writer.lanes.len() {
            runtime.spawn(self.clone().keep_writing(lane));
        }
    }

    async fn keep_writing(self: Arc<Self>, lane: usize) {
        loop {
            let batch = self.writer.turns.lock().next(lane);
            if batch.commands.is_empty() {
                self.writer.queued.notified().await;
                continue;
            }
            if batch.more {
                self.writer.queued.notify_one();
            }
            // Two thread switches cost as much as a flush on a quick disk, but a slow disk must not stall reads.
            if batch.bytes < INLINE_BYTES
                && *self.writer.flush.lock() < INLINE_FLUSH
                && self.writer.lend(&self.address).is_some()
            {
                self.commit(lane, batch.commands);
                if batch.more {
                    tokio::task::yield_now().await;
                }
            } else {
                let node = self.clone();
                let _ = blocking(move || {
                    node.commit(lane, batch.commands);
                    Ok(())
                })
                .await;
            }
        }
    }

    fn commit(&self, lane: usize, mut batch: Vec<Command>) {
        batch.sort_by_key(|command| command.org);
        let (mut batch, mut replies) = (VecDeque::from(batch), Vec::new());
        let mut db = self.writer.lanes[lane].lock();
        let attempt = catch_unwind(AssertUnwindSafe(|| self.transact(&mut db, &mut batch, &mut replies)));
        let committed = attempt.unwrap_or_else(|_| Err(interrupted())).map(|written| {
            for Written { view, steps, saved } in written {
                view.publish(&steps, saved, &self.hub);
            }
        });
        if let Err(problem) = &committed {
            tracing::error!(cause = %problem, "a transaction failed");
            // Closing the connection rolls it back.
            *db = None;
            replies.extend(batch.into_iter().map(|command| (command.run)(Err(problem.clone())).0));
        }
        drop(db);
        for reply in replies {
            reply(&committed);
        }
    }

    fn transact(
        &self,
        connection: &mut Option<Box<dyn Db>>,
        batch: &mut VecDeque<Command>,
        replies: &mut Vec<Reply>,
    ) -> Result<Vec<Written>> {
        let mut organizations: Vec<_> = batch.iter().map(|command| command.org).collect();
        organizations.dedup();
        // A connection may have died while it was idle. Nothing has run yet, so a new one can take its place.
        let (db, now) = match connection.take().map(|mut db| db.begin(&organizations).map(|now| (db, now))) {
            Some(Ok(begun)) => begun,
            _ => self.address.connect().and_then(|mut db| db.begin(&organizations).map(|now| (db, now)))?,
        };
        let db = &mut **connection.insert(db);

        let mut written = Vec::new();
        for org in organizations {
            let mut tx = Tx::open(self, db, org, self.skewed(now))?;
            while let Some(command) = batch.pop_front_if(|command| command.org == org) {
                let (reply, intact) = (command.run)(Ok(&mut tx));
                replies.push(reply);
                intact?;
            }
            written.push(tx.close());
        }

        let changed: Vec<_> =
            written.iter().filter(|it| it.steps.iter().any(Step::is_news)).map(|it| it.view.org).collect();
        let began = Instant::now();
        db.commit(&changed)?;
        let mut flush = self.writer.flush.lock();
        *flush = (*flush * 15 + began.elapsed()) / 16;
        Ok(written)
    }
}
