//! The one write path. Commands that are waiting commit together, so a busy server pays one flush for many.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Bound,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sayso_core::{ids::OrganizationId, problem::Code};
use tokio::sync::{Notify, oneshot};

use super::{Node, Tx, blocking, interrupted, transaction::Written};
use crate::{
    access::Pass,
    ledger::Step,
    store::{Address, Db, Result},
};

/// A batch is closed at this many commands, or this many bytes.
const BATCH_COMMANDS: usize = 128;
const BATCH_BYTES: usize = 4 << 20;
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
    bytes: usize,
    run: Run,
}

pub struct Writer {
    db: Mutex<Option<Box<dyn Db>>>,
    queues: Mutex<BTreeMap<OrganizationId, VecDeque<Command>>>,
    queued: Notify,
    /// A moving average of how long a commit takes.
    flush: Mutex<Duration>,
}

impl Writer {
    pub fn new(db: Box<dyn Db>) -> Self {
        Self { db: Mutex::new(Some(db)), queues: Mutex::default(), queued: Notify::new(), flush: Mutex::default() }
    }

    /// The connection, if it is idle and needs no network. Its page cache is warm, unlike a reader's after a commit.
    pub fn lend(&self, address: &Address) -> Option<MappedMutexGuard<'_, Box<dyn Db>>> {
        let Address::Sqlite(_) = address else { return None };
        MutexGuard::try_map(self.db.try_lock()?, Option::as_mut).ok()
    }

    /// Takes one command from each organization in turn, so that a noisy one cannot starve another.
    fn next_batch(&self, last_served: &mut OrganizationId) -> (Vec<Command>, usize) {
        let mut queues = self.queues.lock();
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH_COMMANDS && bytes < BATCH_BYTES {
            let mut in_turn = queues.range((Bound::Excluded(*last_served), Bound::Unbounded)).chain(queues.iter());
            let Some((&org, _)) = in_turn.next() else { break };
            *last_served = org;
            match queues.get_mut(&org).and_then(VecDeque::pop_front) {
                Some(command) => {
                    bytes += command.bytes;
                    batch.push(command);
                }
                None => drop(queues.remove(&org)),
            }
        }
        (batch, bytes)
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
        let broken = result.as_ref().err().filter(|problem| problem.code == Code::Unavailable).cloned();
        let reply: Reply = Box::new(move |committed| drop(answer.send(committed.clone().and(result))));
        (reply, broken.map_or(Ok(()), Err))
    });
    let bytes = if let Effort::Step(bytes) = effort { bytes } else { INLINE_BYTES };
    (Command { org: pass.org, bytes, run }, answered)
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
        self.writer.queues.lock().entry(pass.org).or_default().push_back(command);
        self.writer.queued.notify_one();
        async { answered.await.unwrap_or_else(|_| Err(interrupted())) }
    }

    /// As `write`, where no runtime is draining the queue. Blocks.
    pub fn write_blocking<T: Send + 'static>(
        &self,
        pass: &Pass,
        apply: impl FnOnce(&mut Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (command, mut answered) = command(*pass, Effort::Change, apply);
        self.commit(vec![command]);
        answered.try_recv().unwrap_or_else(|_| Err(interrupted()))
    }

    /// Drains the queue for as long as the server runs.
    pub async fn keep_writing(self: Arc<Self>) {
        let mut last_served = OrganizationId(0);
        loop {
            let (batch, bytes) = self.writer.next_batch(&mut last_served);
            if batch.is_empty() {
                self.writer.queued.notified().await;
                continue;
            }
            // Two thread switches cost as much as a flush on a quick disk, but a slow disk must not stall reads.
            if bytes < INLINE_BYTES
                && *self.writer.flush.lock() < INLINE_FLUSH
                && self.writer.lend(&self.address).is_some()
            {
                let full = batch.len() == BATCH_COMMANDS;
                self.commit(batch);
                if full {
                    tokio::task::yield_now().await;
                }
            } else {
                let node = self.clone();
                let _ = blocking(move || {
                    node.commit(batch);
                    Ok(())
                })
                .await;
            }
        }
    }

    fn commit(&self, mut batch: Vec<Command>) {
        batch.sort_by_key(|command| command.org);
        let (mut batch, mut replies) = (VecDeque::from(batch), Vec::new());
        let mut db = self.writer.db.lock();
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
