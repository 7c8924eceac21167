//! Whose commands are written next. Organizations take turns, so that a noisy one cannot starve another.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Bound,
};

use sayso_core::ids::OrganizationId;

/// A batch is closed at this many commands, or this many bytes.
const BATCH_COMMANDS: usize = 128;
const BATCH_BYTES: usize = 4 << 20;

pub struct Turns<T> {
    /// Commands with their sizes. No queue is empty.
    queues: BTreeMap<OrganizationId, VecDeque<(usize, T)>>,
    /// The organization that each lane has to itself. With one lane, a batch mixes them to share its flush.
    held: Vec<Option<OrganizationId>>,
    last_served: OrganizationId,
}

pub struct Batch<T> {
    pub commands: Vec<T>,
    pub bytes: usize,
    /// Whether commands are left that an idle lane could take.
    pub more: bool,
}

impl<T> Turns<T> {
    pub fn new(lanes: usize) -> Self {
        Self { queues: BTreeMap::new(), held: vec![None; lanes], last_served: OrganizationId(0) }
    }

    /// Queues a command, and says whether an idle lane could take it.
    pub fn push(&mut self, org: OrganizationId, bytes: usize, command: T) -> bool {
        self.queues.entry(org).or_default().push_back((bytes, command));
        !self.held.contains(&Some(org))
    }

    /// The next batch for a lane that has finished its last one.
    pub fn next(&mut self, lane: usize) -> Batch<T> {
        self.held[lane] = None;
        let (mut commands, mut bytes) = (Vec::new(), 0);
        while commands.len() < BATCH_COMMANDS && bytes < BATCH_BYTES {
            let Some(org) = self.held[lane].or_else(|| self.in_turn()) else { break };
            let Some((size, command)) = self.pop(org) else { break };
            (self.last_served, self.held[lane]) = (org, (self.held.len() > 1).then_some(org));
            commands.push(command);
            bytes += size;
        }
        Batch { commands, bytes, more: self.in_turn().is_some() }
    }

    fn in_turn(&self) -> Option<OrganizationId> {
        let later = self.queues.range((Bound::Excluded(self.last_served), Bound::Unbounded));
        later.chain(&self.queues).map(|(org, _)| *org).find(|org| !self.held.contains(&Some(*org)))
    }

    fn pop(&mut self, org: OrganizationId) -> Option<(usize, T)> {
        let queue = self.queues.get_mut(&org)?;
        let first = queue.pop_front();
        if queue.is_empty() {
            self.queues.remove(&org);
        }
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Organization 1 has queued 200 commands, and then 2 and 3 one each. A command is its organization's number.
    fn crowded(lanes: usize) -> Turns<i64> {
        let mut turns = Turns::new(lanes);
        for org in [1; 200].into_iter().chain([2, 3]) {
            turns.push(OrganizationId(org), 0, org);
        }
        turns
    }

    #[test]
    fn one_lane_serves_everyone_in_its_first_batch() {
        let mut turns = crowded(1);
        let batch = turns.next(0);
        assert_eq!((&batch.commands[..5], batch.commands.len(), batch.more), (&[1, 2, 3, 1, 1][..], 128, true));
        assert_eq!(turns.next(0).commands, [1; 74]);
    }

    #[test]
    fn an_organization_is_in_one_lane_at_a_time_and_has_it_to_itself() {
        let mut turns = crowded(2);
        assert_eq!(turns.next(0).commands, [1; 128]);
        assert_eq!([turns.next(1).commands, turns.next(1).commands, turns.next(1).commands], [&[2][..], &[3], &[]]);
        assert!(!turns.push(OrganizationId(1), 0, 1));
        assert_eq!(turns.next(0).commands, [1; 73]);
    }

    #[test]
    fn a_large_command_closes_its_batch() {
        let mut turns = Turns::new(1);
        for (bytes, command) in [(1, 'a'), (BATCH_BYTES, 'b'), (1, 'c')] {
            turns.push(OrganizationId(1), bytes, command);
        }
        assert_eq!([turns.next(0).commands, turns.next(0).commands], [&['a', 'b'][..], &['c']]);
    }
}
