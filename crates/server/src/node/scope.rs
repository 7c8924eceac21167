//! One organization's data, as of a ledger position, for a caller who has just been checked.

use std::sync::Arc;

use sayso_core::{
    ids::OrganizationId,
    members::Member,
    problem::{Code, Problem},
    time::Time,
};

use super::{Node, View};
use crate::{
    access::{Caller, Pass},
    directory::Directory,
    ledger::Head,
    store::{Db, Result, params, pos},
};

pub struct Scope<'a> {
    pub node: &'a Node,
    pub db: &'a mut dyn Db,
    pub org: OrganizationId,
    pub head: Head,
    /// The database's time in a transaction; this node's in a read.
    pub now: Time,
    pub caller: Caller,
    pub view: Arc<View>,
    pub directory: Arc<Directory>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(node: &'a Node, db: &'a mut dyn Db, org: OrganizationId, now: Time) -> Result<Self> {
        let view = node.hub.view(org);
        let head = view.catch_up(db, &node.hub)?;
        let directory = view.directory(head.epoch);
        Ok(Self { node, db, org, head, now, caller: Caller::Server, view, directory })
    }

    pub(super) fn for_reading(node: &'a Node, db: &'a mut dyn Db, pass: &Pass) -> Result<Self> {
        let mut scope = Self::new(node, db, pass.org, node.skewed(std::time::SystemTime::now().into()))?;
        scope.caller = scope.check(pass)?;
        Ok(scope)
    }

    /// The position of the last entry before `time`. The ledger is in order of time and has no gaps, so halving it does
    /// the work of an index.
    pub fn last_before(&mut self, time: Time) -> Result<u64> {
        let (mut low, mut high) = (0, self.head.cursor.seq);
        while low < high {
            let middle = high - (high - low) / 2;
            match self.db.number("SELECT at FROM ledger WHERE pos = $1", params![pos(self.org, middle)])? {
                Some(at) if at >= time.0 => high = middle - 1,
                _ => low = middle,
            }
        }
        Ok(low)
    }

    /// The caller, on a route for members.
    pub fn member(&self) -> Result<Arc<Member>, Problem> {
        match &self.caller {
            Caller::Member(member, _) => Ok(member.clone()),
            _ => Err(Code::Forbidden.because("this takes a member's token")),
        }
    }
}
