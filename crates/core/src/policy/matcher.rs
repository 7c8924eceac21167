//! Which rules apply to a call.

use super::{Call, Mode, Rule, compiled::check_approvals};

#[derive(Debug)]
pub(super) struct Matcher {
    pub rule: Rule,
}

#[allow(dead_code)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fit {
    No,
    Part,
    Whole,
    Perhaps(&'static str),
    Unknown(&'static str),
}

impl Matcher {
    pub fn new(rule: &Rule) -> Result<Self, (&'static str, String)> {
        for (field, text) in [("command", &rule.command), ("path", &rule.path), ("when", &rule.when)] {
            if text.is_some() {
                return Err((field, "is not supported".into()));
            }
        }
        rule.approvals.map_or(Ok(()), check_approvals).map_err(|cause| ("approvals", cause))?;
        Ok(Self { rule: rule.clone() })
    }
}

#[derive(Default)]
pub(super) struct Matches<'a> {
    pub rules: Vec<(&'a Rule, Fit)>,
    pub runs: bool,
    pub has_run_rules: bool,
}

impl<'a> Matches<'a> {
    pub fn of(matchers: &[&'a Matcher], _: &Call) -> Self {
        let runs = matchers.iter().any(|matcher| matcher.rule.mode == Mode::Run);
        Self { rules: matchers.iter().map(|matcher| (&matcher.rule, Fit::Whole)).collect(), runs, has_run_rules: runs }
    }
}

impl Matches<'_> {
    pub fn is_unlisted(&self) -> bool {
        !self.has_run_rules && self.rules.iter().all(|(_, fit)| matches!(fit, Fit::Perhaps(_)))
    }
}
