//! Whether approvals are working: how often people are asked, how fast they answer, and what nobody saw.

use std::{cmp::Reverse, collections::HashMap};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::{IntoParams, ToSchema};

use crate::{
    ids::{AgentId, MemberId},
    problem::Problem,
    request::Status,
    time::{Duration, Time},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams, TS)]
#[into_params(parameter_in = Query)]
#[ts(optional_fields)]
#[serde(deny_unknown_fields)]
pub struct InsightsFilter {
    /// How many days to cover, today included. 30 unless given.
    #[param(minimum = 1, maximum = 366)]
    pub days: Option<u16>,
    /// An agent's name or id.
    pub agent: Option<String>,
    /// Minutes east of UTC, which sets where days begin.
    #[param(minimum = -1440, maximum = 1440)]
    pub utc_offset: Option<i16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Insights {
    pub from: Time,
    pub to: Time,
    /// The length of each period: an hour for up to two days, and else a day.
    pub period: Duration,
    pub totals: Counts,
    /// Oldest first, empty ones included.
    pub periods: Vec<Period>,
    pub time_to_decide: TimeToDecide,
    /// The ten tools that interrupted people most.
    pub noisiest: Vec<ToolCounts>,
    /// The ten tools with the most requests that proceeded or expired with nobody's answer.
    pub unanswered: Vec<ToolCounts>,
    pub haste: Haste,
}

/// Requests by their present status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Counts {
    pub allowed: u64,
    pub denied: u64,
    pub pending: u64,
    pub approved: u64,
    pub rejected: u64,
    pub answered: u64,
    pub proceeded: u64,
    pub expired: u64,
    pub withdrawn: u64,
    /// All but the allowed and the denied.
    pub interruptions: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Period {
    pub start: Time,
    pub counts: Counts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct ToolCounts {
    pub agent: String,
    /// Null for questions and actions with no tool.
    pub tool: Option<String>,
    pub counts: Counts,
}

/// From a request's submission to the person's decision that ended it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct TimeToDecide {
    pub decided: u64,
    pub median_ms: Option<u64>,
    pub p90_ms: Option<u64>,
    /// Quickest first.
    pub histogram: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Bar {
    /// Such as "10s to 1m".
    pub label: String,
    pub count: u64,
}

/// Approvals made too fast to have been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Haste {
    /// An approval is hasty when its card had been on screen for less than this.
    pub under_ms: u32,
    /// Approvals that came with a reading time.
    pub timed: u64,
    pub hasty: u64,
    /// The most hasty approvals first.
    pub members: Vec<MemberHaste>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct MemberHaste {
    pub email: String,
    pub timed: u64,
    pub hasty: u64,
}

const HASTY_MS: u32 = 2_000;
const TOP: usize = 10;
const BARS: [(Duration, &str); 6] = [
    (Duration::seconds(10), "under 10s"),
    (Duration::minutes(1), "10s to 1m"),
    (Duration::minutes(10), "1m to 10m"),
    (Duration::hours(1), "10m to 1h"),
    (Duration::hours(8), "1h to 8h"),
    (Duration(i64::MAX), "8h or more"),
];

impl Counts {
    fn add(&mut self, status: Status) {
        *match status {
            Status::Allowed => &mut self.allowed,
            Status::Denied => &mut self.denied,
            Status::Pending => &mut self.pending,
            Status::Approved => &mut self.approved,
            Status::Rejected => &mut self.rejected,
            Status::Answered => &mut self.answered,
            Status::Proceeded => &mut self.proceeded,
            Status::Expired => &mut self.expired,
            Status::Withdrawn => &mut self.withdrawn,
        } += 1;
        self.interruptions += u64::from(!matches!(status, Status::Allowed | Status::Denied));
    }
}

/// Adds up requests and approvals, in any order.
pub struct Tally {
    from: Time,
    to: Time,
    period: Duration,
    totals: Counts,
    periods: Vec<Period>,
    waits: Vec<Duration>,
    tools: HashMap<AgentId, HashMap<String, Counts>>,
    /// The timed approvals of each member, and how many of them were hasty.
    approvals: HashMap<MemberId, (u64, u64)>,
}

impl Tally {
    pub fn new(filter: &InsightsFilter, now: Time) -> Result<Self, Problem> {
        const DAY: i64 = Duration::hours(24).0;
        let (days, offset) = (i64::from(filter.days.unwrap_or(30)), i64::from(filter.utc_offset.unwrap_or(0)));
        if !(1..=366).contains(&days) {
            return Err(Problem::invalid("days must be from 1 to the limit of 366"));
        }
        if offset.abs() > 1440 {
            return Err(Problem::invalid("utc_offset must be minutes, from -1440 to 1440"));
        }
        let midnight = now.0 - (now + Duration::minutes(offset)).0.rem_euclid(DAY);
        let from = Time(midnight - (days - 1) * DAY);
        let period = if days <= 2 { Duration::hours(1) } else { Duration(DAY) };
        let starts = (from.0..=now.0).step_by(period.0 as usize);
        Ok(Self {
            from,
            to: now,
            period,
            totals: Counts::default(),
            periods: starts.map(|start| Period { start: Time(start), counts: Counts::default() }).collect(),
            waits: Vec::new(),
            tools: HashMap::new(),
            approvals: HashMap::new(),
        })
    }

    /// Requests made before this are not counted.
    pub fn from(&self) -> Time {
        self.from
    }

    /// `tool` is empty when the request has none.
    pub fn add_request(&mut self, agent: AgentId, tool: &str, status: Status, created: Time, ended: Option<Time>) {
        if created < self.from {
            return;
        }
        // The database's clock may be a little ahead of this node's.
        let index = ((created.min(self.to) - self.from).0 / self.period.0) as usize;
        self.periods[index].counts.add(status);
        self.totals.add(status);
        if matches!(status, Status::Approved | Status::Rejected | Status::Answered) {
            self.waits.extend(ended.map(|ended| (ended - created).max(Duration(0))));
        }
        let tools = self.tools.entry(agent).or_default();
        match tools.get_mut(tool) {
            Some(counts) => counts.add(status),
            None => tools.entry(tool.into()).or_default().add(status),
        }
    }

    pub fn add_approval(&mut self, member: MemberId, read_ms: u64) {
        let (timed, hasty) = self.approvals.entry(member).or_default();
        *timed += 1;
        *hasty += u64::from(read_ms < HASTY_MS.into());
    }

    pub fn finish(mut self, agent_name: impl Fn(AgentId) -> String, email: impl Fn(MemberId) -> String) -> Insights {
        let top = |weigh: fn(&Counts) -> u64| {
            let tools = self.tools.iter().flat_map(|(agent, tools)| tools.iter().map(move |tool| (agent, tool)));
            let mut tools: Vec<_> = tools.filter(|(_, (_, counts))| weigh(counts) > 0).collect();
            tools.sort_by_key(|(agent, (tool, counts))| (Reverse(weigh(counts)), *tool, *agent));
            let described = tools.into_iter().take(TOP).map(|(agent, (tool, counts))| ToolCounts {
                agent: agent_name(*agent),
                tool: Some(tool.clone()).filter(|tool| !tool.is_empty()),
                counts: *counts,
            });
            described.collect()
        };
        let (noisiest, unanswered) =
            (top(|counts| counts.interruptions), top(|counts| counts.proceeded + counts.expired));

        let members =
            self.approvals.iter().map(|(id, &(timed, hasty))| MemberHaste { email: email(*id), timed, hasty });
        let mut members: Vec<_> = members.collect();
        members.sort_by_cached_key(|member| (Reverse(member.hasty), member.email.clone()));
        let (timed, hasty) = self.approvals.values().fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1));

        self.waits.sort_unstable();
        let (waits, mut counted) = (&self.waits, 0);
        let percentile = |rank: usize| Some(waits[(waits.len() * rank).div_ceil(100).checked_sub(1)?].0 as u64);
        let histogram = BARS.map(|(end, label)| {
            let below = waits.partition_point(|wait| *wait < end);
            Bar { label: label.into(), count: (below - std::mem::replace(&mut counted, below)) as u64 }
        });
        Insights {
            from: self.from,
            to: self.to,
            period: self.period,
            totals: self.totals,
            periods: self.periods,
            time_to_decide: TimeToDecide {
                decided: waits.len() as u64,
                median_ms: percentile(50),
                p90_ms: percentile(90),
                histogram: histogram.into(),
            },
            noisiest,
            unanswered,
            haste: Haste { under_ms: HASTY_MS, timed, hasty, members },
        }
    }
}
