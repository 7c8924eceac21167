//! The verdict: what a policy says of one request.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use super::{
    Call, Category, Compiled, Mode, Policy, Rule, Unlisted,
    matcher::{Fit, Matches},
};
use crate::{
    limits::PROCEEDING_PER_AGENT,
    request::{OnTimeout, SourceKind, Status, Submission},
    time::Duration,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Verdict {
    /// `denied`, `pending` or `allowed`.
    pub status: Status,
    /// Every reason that applies, the deciding one first. They never quote arguments or paths.
    pub because: Vec<String>,
    pub blocking: bool,
    /// Whether only a person can let it through.
    pub held: bool,
    pub timeout: Option<Duration>,
    pub on_timeout: Option<OnTimeout>,
    pub approvals_needed: u8,
    pub bar_requester: bool,
    /// The always-ask categories whose daily waiver this call uses.
    pub waived: Vec<Category>,
}

/// What a verdict needs to know of the organization and of the agent's history.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts<'a> {
    pub paused: bool,
    pub known_categories: &'a [Category],
    pub same_call_pending: bool,
    pub same_call_rejected_ago: Option<Duration>,
    /// How many of this agent's actions are waiting to proceed by timeout.
    pub proceeding: usize,
    /// How many of this agent's calls used each waiver in the last 24 hours.
    pub waived_today: &'a [(Category, u32)],
}

/// Judges a call by an agent's policy and the organization's baseline. Every reason that either gives is collected,
/// and the gravest decides.
pub fn verdict(policy: &Compiled, baseline: Option<&Compiled>, call: &Call, facts: &Facts) -> Verdict {
    let sent = &**call.sent();
    let matches = |policy| match sent.question {
        Some(_) => Matches::default(),
        None => Matches::of(&Compiled::rules_for(policy, call), call),
    };
    let own = matches(policy);
    let shared = baseline.map(|baseline| (baseline.policy(), matches(baseline)));

    // A category describes the call, so one that either policy's rules give it counts in both.
    let rules = own.rules.iter().chain(shared.iter().flat_map(|(_, matches)| &matches.rules));
    let mut categories: Vec<_> = rules.flat_map(|(rule, _)| rule.categories()).chain(sent.categories()).collect();
    categories.sort_unstable();
    categories.dedup();

    let mut judge = Judge {
        sent,
        facts,
        categories: &categories,
        policy: policy.policy(),
        is_baseline: false,
        findings: Vec::new(),
        approvals: 1,
        waived: Vec::new(),
    };
    judge.by_policy(&own);
    judge.by_circumstance(&own);
    let mut bar_requester = judge.policy.bar_requester;
    if let Some((baseline, matches)) = &shared {
        (judge.policy, judge.is_baseline) = (baseline, true);
        judge.by_policy(matches);
        bar_requester |= baseline.bar_requester;
    }
    (judge.policy, judge.is_baseline) = (policy.policy(), false);
    judge.conclude(bar_requester)
}

/// The rows of the table in docs/policy.md, gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Row {
    Deny,
    Hold,
    Block,
    Doubt,
    Ask,
    Allow,
}

struct Finding {
    row: Row,
    /// How long the policy that found it would wait.
    timeout: Duration,
    because: String,
}

struct Judge<'a> {
    sent: &'a Submission,
    facts: &'a Facts<'a>,
    categories: &'a [&'a Category],
    policy: &'a Policy,
    is_baseline: bool,
    findings: Vec<Finding>,
    approvals: u8,
    waived: Vec<Category>,
}

impl Judge<'_> {
    fn find(&mut self, row: Row, because: impl Into<String>) {
        let timeout = if row == Row::Ask { self.policy.ask_timeout } else { self.policy.hold_timeout };
        let mut because = because.into();
        if self.is_baseline {
            // The agent's own policy often says the same, and once is enough.
            let said = self.findings.iter().any(|found| found.timeout == timeout && found.because == because);
            if said || row == Row::Allow {
                return;
            }
            because.push_str(" (baseline)");
        }
        self.findings.push(Finding { row, timeout, because });
    }

    fn by_policy(&mut self, matches: &Matches) {
        if self.sent.question.is_none() {
            self.by_rules(matches);
        }
        self.by_categories(matches);
        let Policy { ask_at, block_at, hold_timeout, .. } = *self.policy;
        match self.sent.impact {
            Some(impact) if impact >= block_at => {
                self.find(
                    Row::Block,
                    format!("impact {} is at or above the blocking level of {}", impact.0, block_at.0),
                );
            }
            Some(impact) if impact >= ask_at => {
                self.find(Row::Ask, format!("impact {} is at or above the asking level of {}", impact.0, ask_at.0));
            }
            _ => {}
        }
        if self.facts.same_call_rejected_ago.is_some_and(|ago| ago <= hold_timeout) {
            self.find(Row::Doubt, "the same call was rejected recently");
        }
    }

    fn by_rules(&mut self, matches: &Matches) {
        for (rule, fit) in &matches.rules {
            let approvals = rule.approvals.unwrap_or(1);
            self.approvals = self.approvals.max(approvals);
            match (rule.mode, fit) {
                (Mode::Deny, Fit::Unknown(why)) => self.find(Row::Deny, format!("rule {rule} may deny it, and {why}")),
                (_, Fit::Unknown(why) | Fit::Perhaps(why)) => {
                    self.find(Row::Hold, format!("rule {rule} cannot be checked: {why}"));
                }
                (Mode::Deny, _) => self.find(Row::Deny, format!("rule {rule} denies it")),
                (Mode::Hold, _) if approvals > 1 => {
                    self.find(Row::Hold, format!("rule {rule} holds it for {approvals} approvals"));
                }
                (Mode::Hold, _) => self.find(Row::Hold, format!("rule {rule} holds it")),
                (Mode::Run, _) => {}
            }
        }
        if let Some(why) = matches.uncovered {
            self.find(Row::Doubt, why);
        }
        if matches.is_unlisted() {
            match self.policy.unlisted {
                Unlisted::Deny => self.find(Row::Deny, "no rule matches it, and unlisted tools are denied"),
                Unlisted::Hold => self.find(Row::Hold, "no rule matches it, and unlisted tools are held"),
                Unlisted::ByImpact => {}
            }
        }
    }

    fn by_categories(&mut self, matches: &Matches) {
        let is_action = self.sent.question.is_none();
        for category in self.categories.iter().copied() {
            if is_action && self.policy.disabled.contains(category) {
                self.find(Row::Deny, format!("the category {category} is disabled"));
            }
            let always_asks = self.policy.always_ask.contains(category);
            let approvals = self.policy.approvals.get(category).copied().filter(|count| is_action && *count > 1);
            if !always_asks && approvals.is_none() {
                continue;
            }
            let waivers =
                matches.rules.iter().filter(|(rule, fit)| *fit == Fit::Whole && rule.waive.as_ref() == Some(category));
            let allowance = waivers.filter_map(|(rule, _)| rule.per_day).max();
            let used = self.facts.waived_today.iter().find(|(name, _)| name == category).map_or(0, |(_, used)| *used);
            if allowance.is_some_and(|allowance| used < allowance) {
                self.waived.push(category.clone());
                continue;
            }
            if always_asks {
                self.find(Row::Block, format!("the category {category} always needs a person"));
            }
            if let Some(count) = approvals {
                self.approvals = self.approvals.max(count);
                self.find(Row::Doubt, format!("the category {category} needs {count} approvals"));
            }
            if let Some(allowance) = allowance {
                self.find(Row::Doubt, format!("the daily waiver for {category} is used up ({allowance} a day)"));
            }
        }
    }

    /// What holds whatever the settings say. It is judged once, so a baseline needs no rule for a tool that the
    /// agent's own policy lets run.
    fn by_circumstance(&mut self, matches: &Matches) {
        if self.facts.paused {
            self.find(Row::Deny, "the agent is paused");
        }
        for category in self.categories.iter().filter(|category| !self.facts.known_categories.contains(category)) {
            self.find(Row::Block, format!("the organization does not know the category {category}"));
        }
        if self.facts.same_call_pending {
            self.find(Row::Doubt, "the same call is already waiting");
        }
        if self.sent.question.is_some() {
            return self.find(Row::Ask, "it is a question");
        }
        if self.sent.source.as_ref().is_some_and(|source| source.kind == SourceKind::Investigation) {
            self.find(Row::Hold, "it comes from a security investigation");
        }
        let running = matches.rules.iter().find(|(rule, _)| matches.runs && rule.mode == Mode::Run);
        match (running, self.sent.impact) {
            // Only the tool is named: a narrow rule's pattern would give the arguments away.
            (Some((Rule { tool, .. }, _)), _) => self.find(Row::Allow, ["rule ", tool.trim(), " lets it run"].concat()),
            (None, Some(impact)) => {
                let level = self.policy.ask_at.0;
                self.find(Row::Allow, format!("impact {} is below the asking level of {level}", impact.0));
            }
            (None, None) if matches.is_unlisted() => {
                self.find(Row::Doubt, "no rule matches it, and it has no impact estimate");
            }
            (None, None) => {}
        }
    }

    fn conclude(mut self, bar_requester: bool) -> Verdict {
        let gravest = |findings: &[Finding]| findings.iter().map(|found| found.row).min().unwrap_or(Row::Doubt);
        let question = self.sent.question.as_ref();
        if gravest(&self.findings) == Row::Ask && question.is_none() && self.facts.proceeding >= PROCEEDING_PER_AGENT {
            self.find(
                Row::Doubt,
                format!("{PROCEEDING_PER_AGENT} of this agent's actions are already waiting to proceed"),
            );
        }
        let row = gravest(&self.findings);
        let timeouts = self.findings.iter().filter(|found| found.row == row).map(|found| found.timeout);
        let proceeds = question.is_none_or(|question| question.fallback.is_some());
        let (status, timeout, on_timeout) = match row {
            Row::Deny => (Status::Denied, None, None),
            Row::Hold | Row::Doubt => (Status::Pending, timeouts.min(), Some(OnTimeout::Expire)),
            Row::Block => (Status::Pending, None, None),
            Row::Ask if proceeds => (Status::Pending, timeouts.max(), Some(OnTimeout::Proceed)),
            Row::Ask => (Status::Pending, timeouts.max(), Some(OnTimeout::Expire)),
            Row::Allow => (Status::Allowed, None, None),
        };
        let pending = status == Status::Pending;
        let blocking = pending && self.findings.iter().any(|found| found.row == Row::Block);

        // A call that waits for a person anyway spends none of its waiver.
        self.waived.retain(|_| row >= Row::Ask);
        self.waived.sort_unstable();
        self.waived.dedup();
        self.findings.retain(|found| found.row != Row::Allow || row == Row::Allow);
        self.findings.sort_by_key(|found| found.row);
        let mut because: Vec<_> = self.findings.into_iter().map(|found| found.because).collect();
        because.dedup();
        because.extend(self.waived.iter().map(|category| format!("a rule waives the category {category}")));
        Verdict {
            status,
            because,
            blocking,
            held: pending && row != Row::Ask,
            timeout,
            on_timeout,
            approvals_needed: if pending { self.approvals } else { 1 },
            bar_requester,
            waived: self.waived,
        }
    }
}
