//! Whether approvals are working: how often people are asked, how fast they answer, and what nobody saw.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::{IntoParams, ToSchema};

use crate::time::{Duration, Time};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams, TS)]
#[into_params(parameter_in = Query)]
#[ts(optional_fields)]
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
