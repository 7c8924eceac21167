//! One organization's part of a write transaction: where changes meet the ledger.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use sayso_core::{arguments::Arguments, ids::OrganizationId, ledger::Entry, problem::Code, time::Time};
use serde::Serialize;

use super::{Node, Scope, View};
use crate::{
    directory::Directory,
    ledger::{self, Head, Step},
    requests::Stored,
    store::{Db, Result},
};

pub struct Tx<'a> {
    scope: Scope<'a>,
    /// The organization's heartbeat, as stored.
    pub heartbeat: Option<Time>,
    steps: Vec<Step>,
    /// Each version of a request that was saved, oldest first.
    pub saved: Vec<Arc<Stored>>,
}

/// What a transaction did to an organization, to be published once it has committed.
pub(super) struct Written {
    pub view: Arc<View>,
    pub steps: Vec<Step>,
    pub saved: Vec<Arc<Stored>>,
}

impl<'a> Deref for Tx<'a> {
    type Target = Scope<'a>;

    fn deref(&self) -> &Scope<'a> {
        &self.scope
    }
}

impl DerefMut for Tx<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scope
    }
}

impl<'a> Tx<'a> {
    /// The organization must be locked already.
    pub(super) fn open(node: &'a Node, db: &'a mut dyn Db, org: OrganizationId, now: Time) -> Result<Self> {
        let mut tx =
            Self { scope: Scope::new(node, db, org, now)?, heartbeat: None, steps: Vec::new(), saved: Vec::new() };
        crate::timers::resume_after_outage(&mut tx)?;
        Ok(tx)
    }

    /// The ledger's position before this transaction.
    pub fn began_at(&self) -> u64 {
        self.head.cursor.seq - self.steps.len() as u64
    }

    pub(super) fn close(self) -> Written {
        Written { view: self.scope.view, steps: self.steps, saved: self.saved }
    }

    /// Puts on the record a change to anything but a request, in the caller's name. Call it straight after the
    /// change: it is also what tells every node that its copy of the directory is out of date.
    pub fn record(&mut self, kind: &str, subject: impl ToString, data: &impl Serialize) -> Result<()> {
        self.head.epoch = rand::random();
        self.directory = Arc::new(Directory::new(self.head.epoch));
        let subject = subject.to_string();
        let step = Step { head: self.head, request: None, subject: Some(subject.clone()) };
        self.append(kind.into(), self.caller.actor(), subject, Arguments::of(data)?, step)
    }

    /// Appends an entry. The step's place in the ledger is filled in here.
    pub fn append(
        &mut self,
        kind: String,
        actor: String,
        subject: String,
        data: Arguments,
        mut step: Step,
    ) -> Result<()> {
        let last = self.head.cursor;
        let mut entry =
            Entry { seq: last.seq + 1, at: self.now, kind, actor, subject, data, prev: last.hash, hash: last.hash };
        entry.hash = entry.chained_hash();
        self.head = Head { cursor: entry.cursor(), ..self.head };
        step.head = self.head;
        ledger::append(self.scope.db, self.scope.org, &entry, &step)?;
        self.steps.push(step);
        Ok(())
    }

    /// Runs `change` so that a refusal undoes it, and leaves the rest of the batch standing.
    pub(super) fn all_or_nothing<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = (self.head, self.heartbeat, self.steps.len(), self.saved.len());
        // What this change reads must not reach the copy that others share, in case it is undone.
        let own = Arc::new(Directory::new(self.head.epoch));
        let shared = std::mem::replace(&mut self.directory, own);
        self.db.execute("SAVEPOINT command", &[])?;
        let result = change(self);
        match &result {
            Ok(_) => {}
            Err(problem) if problem.code == Code::Unavailable => return result,
            Err(_) => {
                self.db.execute("ROLLBACK TO command", &[])?;
                (self.head, self.heartbeat) = (before.0, before.1);
                self.steps.truncate(before.2);
                self.saved.truncate(before.3);
            }
        }
        if self.head.epoch == shared.epoch {
            self.directory = shared;
        }
        self.db.execute("RELEASE command", &[])?;
        result
    }
}
