//! What a draft policy would have done to past requests.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use super::{Call, Category, Compiled, Facts, Verdict, verdict};
use crate::{
    ids::{AgentId, RequestId},
    request::Status,
    time::{Duration, Time},
};

const LISTED: usize = 200;

/// A draft beside the saved policy, over the most recent requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Replay {
    /// Such as "212 fewer interruptions; 3 rejected calls would have run".
    pub summary: String,
    /// How many requests were replayed.
    pub requests: u64,
    /// How many more were left out because their arguments are erased.
    pub erased: u64,
    /// When the oldest of them was made.
    pub since: Option<Time>,
    /// How many wait for a person under the saved policy.
    pub interruptions_before: u64,
    /// How many would under the draft.
    pub interruptions_after: u64,
    /// Rejected calls that the draft, unlike the saved policy, lets run without a person.
    pub rejected_would_run: u64,
    /// Calls that only the draft denies.
    pub newly_denied: u64,
    /// How many are handled differently.
    pub changed: u64,
    /// Up to 200 of those: rejected calls that would run, then new denials, then the rest, each newest first.
    pub changes: Vec<Replayed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Replayed {
    pub id: RequestId,
    pub agent: String,
    /// The title, or else the tool.
    pub heading: String,
    /// A line of what it would run.
    pub preview: Option<String>,
    pub created_at: Time,
    /// What really became of it.
    pub status: Status,
    pub before: Handling,
    pub after: Handling,
    /// The draft's deciding reason.
    pub because: String,
}

/// What a verdict does with a call, from loosest to strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Allowed,
    /// It waits in the middle band.
    Asked,
    Held,
    Denied,
}

crate::display_as_wire_name!(Handling);

impl From<&Verdict> for Handling {
    fn from(verdict: &Verdict) -> Self {
        match verdict.status {
            Status::Allowed => Self::Allowed,
            Status::Pending if verdict.held => Self::Held,
            Status::Pending => Self::Asked,
            _ => Self::Denied,
        }
    }
}

impl Handling {
    fn interrupts(self) -> bool {
        matches!(self, Self::Asked | Self::Held)
    }
}

/// A request as it was made, and what became of it.
#[derive(Debug)]
pub struct Past {
    pub id: RequestId,
    pub agent_id: AgentId,
    pub created_at: Time,
    pub status: Status,
    pub call: Call,
}

/// An agent's policy, and the baseline beside it.
pub type Policies<'a> = (&'a Compiled, Option<&'a Compiled>);

/// Judges past requests twice over. Waivers are counted as they would have been. What turns on people's answers (a
/// repeated call, a full middle band) is left out of both judgements, since those answers would have differed.
#[derive(Default)]
pub struct Replayer<'a> {
    known_categories: &'a [Category],
    before: Waivers,
    after: Waivers,
    replay: Replay,
    /// The newest changes of each kind, gravest kind first.
    listed: [VecDeque<Replayed>; 3],
}

impl<'a> Replayer<'a> {
    pub fn new(known_categories: &'a [Category]) -> Self {
        Self { known_categories, ..Self::default() }
    }

    /// Requests must be added oldest first.
    pub fn add(&mut self, past: &Past, agent: &str, saved: Policies, draft: Policies) {
        let before = Handling::from(&self.before.judge(past, saved, self.known_categories));
        let drafted = self.after.judge(past, draft, self.known_categories);
        let after = Handling::from(&drafted);
        let replay = &mut self.replay;
        replay.requests += 1;
        replay.since.get_or_insert(past.created_at);
        replay.interruptions_before += u64::from(before.interrupts());
        replay.interruptions_after += u64::from(after.interrupts());
        if before == after {
            return;
        }
        replay.changed += 1;
        let is_action = past.call.sent().question.is_none();
        let [unsafely, denied, rest] = &mut self.listed;
        let list = if past.status == Status::Rejected && is_action && after < before.min(Handling::Held) {
            replay.rejected_would_run += 1;
            unsafely
        } else if after == Handling::Denied {
            replay.newly_denied += 1;
            denied
        } else {
            rest
        };
        list.truncate(LISTED - 1);
        list.push_front(Replayed {
            id: past.id,
            agent: agent.into(),
            heading: past.call.sent().heading().into(),
            preview: None,
            created_at: past.created_at,
            status: past.status,
            before,
            after,
            because: drafted.because.into_iter().next().unwrap_or_default(),
        });
    }

    /// Counts a request whose arguments are gone, and which so cannot be judged again.
    pub fn add_erased(&mut self) {
        self.replay.erased += 1;
    }

    pub fn finish(self) -> Replay {
        let changes = self.listed.into_iter().flatten().take(LISTED).collect();
        Replay { summary: self.replay.summarize(), changes, ..self.replay }
    }
}

impl Replay {
    fn summarize(&self) -> String {
        let count = |count: u64, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let (before, after) = (self.interruptions_before, self.interruptions_after);
        let mut parts = vec![match () {
            () if self.requests == 0 => "There are no past requests to replay".into(),
            () if self.changed == 0 => format!("No change to {}", count(self.requests, "past request")),
            () if after < before => count(before - after, "fewer interruption"),
            () if after > before => count(after - before, "more interruption"),
            () => format!("As many interruptions, with {} handled differently", count(self.changed, "request")),
        }];
        if self.rejected_would_run > 0 {
            parts.push(format!("{} would have run", count(self.rejected_would_run, "rejected call")));
        }
        if self.newly_denied > 0 {
            parts.push(format!("{} would have been denied", count(self.newly_denied, "more call")));
        }
        parts.join("; ")
    }
}

/// When each agent's waivers were used, oldest first.
#[derive(Default)]
struct Waivers(HashMap<AgentId, HashMap<Category, VecDeque<Time>>>);

impl Waivers {
    fn judge(&mut self, past: &Past, (policy, baseline): Policies, known_categories: &[Category]) -> Verdict {
        let mut waived_today = Vec::new();
        for (category, uses) in self.0.get_mut(&past.agent_id).into_iter().flatten() {
            while uses.pop_front_if(|used| past.created_at - *used >= Duration::hours(24)).is_some() {}
            waived_today.push((category.clone(), uses.len() as u32));
        }
        let facts = Facts { known_categories, waived_today: &waived_today, ..Facts::default() };
        let verdict = verdict(policy, baseline, &past.call, &facts);
        for category in &verdict.waived {
            self.0.entry(past.agent_id).or_default().entry(category.clone()).or_default().push_back(past.created_at);
        }
        verdict
    }
}
