//! What waits for this member, in the order of its turn. It keeps no arguments, of which there may be gigabytes.

use std::collections::{BTreeSet, HashMap};

use sayso_core::{
    card::Deadline,
    ids::{MemberId, RequestId},
    request::{Request, Status},
    time::Time,
};

pub struct Queue {
    member: MemberId,
    /// Each request's version and stakes.
    waiting: HashMap<RequestId, (u64, Stakes)>,
    /// Those that were not skipped: first whatever will go ahead by itself soonest, and then the oldest.
    turns: BTreeSet<(Time, RequestId)>,
}

/// What can change on a waiting request's card.
#[derive(Clone, PartialEq)]
pub struct Stakes {
    approvals: usize,
    deadline: Option<Deadline>,
}

impl Stakes {
    fn proceeds_at(&self) -> Time {
        self.deadline.as_ref().filter(|it| it.proceeds).and_then(|it| it.at).unwrap_or(Time(i64::MAX))
    }
}

impl Queue {
    pub fn new(member: MemberId) -> Self {
        Self { member, waiting: HashMap::new(), turns: BTreeSet::new() }
    }

    /// Takes in a request as it stands, and says whether it waits for this member.
    pub fn note(&mut self, request: &Request) -> bool {
        let (id, state) = (request.state.id, &request.state);
        if self.waiting.get(&id).is_some_and(|(version, _)| *version >= state.version) {
            return true;
        }
        let is_skipped = self.waiting.contains_key(&id) && !self.skip(id);
        self.waiting.remove(&id);
        if state.status != Status::Pending || state.approvals.iter().any(|it| it.member_id == Some(self.member)) {
            return false;
        }
        let stakes = Stakes { approvals: state.approvals.len(), deadline: Deadline::of(request) };
        if !is_skipped {
            self.turns.insert((stakes.proceeds_at(), id));
        }
        self.waiting.insert(id, (state.version, stakes));
        true
    }

    pub fn remove(&mut self, id: RequestId) {
        self.skip(id);
        self.waiting.remove(&id);
    }

    /// Says whether it had a turn to give up.
    pub fn skip(&mut self, id: RequestId) -> bool {
        self.waiting.get(&id).is_some_and(|(_, stakes)| self.turns.remove(&(stakes.proceeds_at(), id)))
    }

    pub fn bring_back_skipped(&mut self) {
        self.turns = self.waiting.iter().map(|(id, (_, stakes))| (stakes.proceeds_at(), *id)).collect();
    }

    pub fn next(&self) -> Option<RequestId> {
        self.turns.first().map(|(_, id)| *id)
    }

    pub fn stakes(&self, id: RequestId) -> Option<Stakes> {
        self.waiting.get(&id).map(|(_, stakes)| stakes.clone())
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }
}
