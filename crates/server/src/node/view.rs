//! What a node remembers of one organization: the end of its ledger, and who is waiting for what.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
use sayso_core::{digest::Digest, ids::OrganizationId, ledger::Cursor};
use tokio::sync::{Semaphore, oneshot, watch};

use super::{Hub, glances::Glances};
use crate::{
    access::Pass,
    directory::{Directory, policies},
    ledger::{self, Head, Step},
    requests::{self, Stored},
    store::{Db, Result, pos},
};

/// How many desktops are served at once when news wakes them all.
const FOLLOWERS: usize = 8;
const TAIL_STEPS: usize = 512;
const TAIL_BYTES: usize = 512 << 10;

pub struct View {
    pub org: OrganizationId,
    pub readers: Arc<Semaphore>,
    pub(super) glances: Glances,
    pub followers: Semaphore,
    pub policies: policies::Cache,
    /// Marked when the feed has something to say.
    pub news: watch::Sender<()>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    head: Head,
    /// The steps that lead from `base` to `head`, and the latest copies of some of the requests that they changed.
    base: Head,
    tail: VecDeque<Step>,
    latest: HashMap<u64, Arc<Stored>>,
    bytes: usize,
    /// The last request to change of those too large for `latest`.
    large: Option<Arc<Stored>>,
    directory: Option<Arc<Directory>>,
    waiters: HashMap<u64, Vec<Waiter>>,
    tickets: u64,
    tidied_at: Head,
}

/// A claim that is waiting, and can be given the permission in the transaction that grants it.
#[derive(Clone, Copy)]
pub struct Claimant {
    pub pass: Pass,
    pub hash: Digest,
}

/// The ended request with the directory's epoch at the time, or nothing if the waiter must look for itself.
type Ending = Option<(Arc<Stored>, i64)>;

struct Waiter {
    ticket: u64,
    /// The id of the waiting agent or member.
    caller: i64,
    claimant: Option<Claimant>,
    wake: oneshot::Sender<Ending>,
}

/// A place among the waiters, given up when dropped.
pub struct Waiting<'a> {
    view: &'a View,
    request: u64,
    ticket: u64,
    pub ended: oneshot::Receiver<Ending>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        let waiters = &mut self.view.inner.lock().waiters;
        if let Some(others) = waiters.get_mut(&self.request) {
            others.retain(|waiter| waiter.ticket != self.ticket);
            if others.is_empty() {
                waiters.remove(&self.request);
            }
        }
    }
}

impl View {
    pub(super) fn new(org: OrganizationId) -> Self {
        let readers = Arc::new(Semaphore::new(super::READERS / 2));
        Self {
            org,
            readers,
            glances: Glances::default(),
            followers: Semaphore::new(FOLLOWERS),
            policies: policies::Cache::default(),
            news: watch::Sender::new(()),
            inner: Mutex::default(),
        }
    }

    /// Reads the ledger's head, and takes in what other nodes and programs have appended.
    pub fn catch_up(&self, db: &mut dyn Db, hub: &Hub) -> Result<Head> {
        let known = self.head();
        let from = known.cursor.seq;
        let steps = if from > 0 { ledger::steps(db, self.org, from - 1, from + TAIL_STEPS as u64)? } else { vec![] };
        if let [first, later @ ..] = &steps[..]
            && first.head == known
            && later.len() < TAIL_STEPS
        {
            let Some(last) = later.last() else { return Ok(known) };
            let changed: BTreeSet<_> = later.iter().filter_map(|step| Some(pos(self.org, step.request?))).collect();
            let changed = requests::load_some(db, &Vec::from_iter(changed), TAIL_BYTES)?;
            self.publish(later, changed.into_iter().map(Arc::new).collect(), hub);
            return Ok(last.head);
        }
        // The ledger has run far ahead, or has been restored. Either way nothing remembered is of use.
        let head = ledger::head(db, self.org)?;
        let mut inner = self.inner.lock();
        if head != known && (inner.head == known || inner.head.cursor.seq < head.cursor.seq) {
            inner.head = head;
            inner.forget();
            inner.waiters.clear();
            self.announce(hub);
        }
        Ok(head)
    }

    /// The end of the ledger, as this node last knew it.
    pub fn head(&self) -> Head {
        self.inner.lock().head
    }

    /// Takes in committed steps with the requests that they changed, and wakes the waiters concerned.
    pub(super) fn publish(&self, steps: &[Step], changed: Vec<Arc<Stored>>, hub: &Hub) {
        let mut inner = self.inner.lock();
        let known = inner.head.cursor.seq;
        let steps = &steps[steps.partition_point(|step| step.head.cursor.seq <= known)..];
        let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return };
        if first.head.cursor.seq != known + 1 {
            return;
        }
        inner.head = last.head;
        let changed: HashMap<_, _> = changed.into_iter().map(|stored| (stored.state().id.seq, stored)).collect();
        for step in steps {
            if let Some(request) = step.request {
                inner.changed(request, changed.get(&request));
            } else if let Some(subject) = &step.subject {
                inner.recheck(subject);
            }
            inner.tail.push_back(step.clone());
        }
        inner.trim();
        drop(inner);
        if steps.iter().any(Step::is_news) {
            self.announce(hub);
        }
    }

    fn announce(&self, hub: &Hub) {
        self.news.send_replace(());
        let _ = hub.news.send(self.org);
    }

    pub fn directory(&self, epoch: i64) -> Arc<Directory> {
        let directory = &mut self.inner.lock().directory;
        directory.take_if(|directory| directory.epoch != epoch);
        directory.get_or_insert_with(|| Arc::new(Directory::new(epoch))).clone()
    }

    /// The directory as this node last knew it, which may be out of date.
    pub fn last_directory(&self) -> Option<Arc<Directory>> {
        let inner = self.inner.lock();
        inner.directory.clone().filter(|directory| directory.epoch == inner.head.epoch)
    }

    /// A copy of the request that is no older than the ledger position `as_of`.
    pub fn recent(&self, request: u64, as_of: u64) -> Option<Arc<Stored>> {
        let inner = self.inner.lock();
        inner.copy(request).filter(|_| inner.head.cursor.seq >= as_of).cloned()
    }

    /// The requests that changed after `cursor`, with the heads before and after them, if all of it is remembered.
    pub fn since(&self, cursor: Cursor) -> Option<(Vec<Arc<Stored>>, Head, Head)> {
        let inner = self.inner.lock();
        let skip = usize::try_from(cursor.seq.checked_sub(inner.base.cursor.seq)?).ok()?;
        let at = skip.checked_sub(1).map_or(Some(inner.base), |last| inner.tail.get(last).map(|step| step.head))?;
        if at.cursor != cursor {
            return None;
        }
        let mut requests: Vec<_> = inner.tail.range(skip..).filter_map(|step| step.request).collect();
        requests.sort_unstable();
        requests.dedup();
        if requests.len() > sayso_core::limits::PAGE_ROWS {
            return None;
        }
        let changed: Option<_> = requests.iter().map(|request| inner.copy(*request).cloned()).collect();
        Some((changed?, at, inner.head))
    }

    pub fn wait_for(&self, request: u64, caller: i64, claimant: Option<Claimant>) -> Waiting<'_> {
        let (wake, ended) = oneshot::channel();
        let mut inner = self.inner.lock();
        inner.tickets += 1;
        let ticket = inner.tickets;
        inner.waiters.entry(request).or_insert_with(|| Vec::with_capacity(1)).push(Waiter {
            ticket,
            caller,
            claimant,
            wake,
        });
        Waiting { view: self, request, ticket, ended }
    }

    pub fn claimants(&self, request: u64) -> Vec<Claimant> {
        self.inner.lock().waiters.get(&request).into_iter().flatten().filter_map(|waiter| waiter.claimant).collect()
    }

    pub(super) fn forget_if_quiet(&self) -> bool {
        let mut inner = self.inner.lock();
        let head = inner.head;
        let quiet = std::mem::replace(&mut inner.tidied_at, head) == head;
        if quiet {
            inner.forget();
        }
        self.policies.tidy();
        quiet
    }
}

impl Inner {
    fn changed(&mut self, request: u64, stored: Option<&Arc<Stored>>) {
        if stored.is_none_or(|stored| !stored.is_pending()) {
            for waiter in self.waiters.remove(&request).into_iter().flatten() {
                let _ = waiter.wake.send(stored.map(|stored| (stored.clone(), self.head.epoch)));
            }
        }
        self.evict(request);
        self.large.take_if(|large| large.state().id.seq == request);
        match stored {
            Some(stored) if stored.size >= TAIL_BYTES / 2 => self.large = Some(stored.clone()),
            Some(stored) => {
                self.bytes += stored.size;
                self.latest.insert(request, stored.clone());
            }
            None => {}
        }
    }

    fn copy(&self, request: u64) -> Option<&Arc<Stored>> {
        self.latest.get(&request).or(self.large.as_ref().filter(|large| large.state().id.seq == request))
    }

    /// Sends this agent's or member's waiting calls to look again, since they may no longer be permitted.
    fn recheck(&mut self, subject: &str) {
        let id = subject.split_once('_').and_then(|(_, digits)| i64::from_str_radix(digits, 16).ok());
        for waiters in self.waiters.values_mut() {
            waiters.retain(|waiter| Some(waiter.caller) != id);
        }
    }

    fn evict(&mut self, request: u64) {
        self.bytes -= self.latest.remove(&request).map_or(0, |stored| stored.size);
    }

    fn trim(&mut self) {
        while self.tail.len() > TAIL_STEPS || self.bytes > TAIL_BYTES {
            let Some(Step { head, request, .. }) = self.tail.pop_front() else { return self.forget() };
            self.base = head;
            let is_last =
                |request: &u64| self.latest.get(request).is_some_and(|it| it.state().version <= head.cursor.seq);
            if let Some(request) = request.filter(is_last) {
                self.evict(request);
            }
        }
    }

    fn forget(&mut self) {
        (self.base, self.tail, self.latest, self.bytes) = (self.head, VecDeque::new(), HashMap::new(), 0);
        self.large = None;
    }
}
