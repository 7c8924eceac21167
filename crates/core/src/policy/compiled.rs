//! A policy that has been checked and made ready to judge calls.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Call, Category, Mode, Policy, matcher::Matcher};
use crate::{
    limits::{APPROVALS, CHOICES, RULES},
    problem::Problem,
};

/// Build it once for each version of a policy, and share it.
#[derive(Debug)]
pub struct Compiled {
    policy: Policy,
    /// In the order of the policy's rules.
    matchers: Vec<Matcher>,
    run: ByTool,
    /// The `hold` and `deny` rules, in lower case.
    restrict: ByTool,
}

impl Compiled {
    /// Refuses a policy that cannot mean what its author intended, naming the setting and the cause.
    pub fn new(policy: Policy) -> Result<Self, Problem> {
        check_settings(&policy).map_err(Problem::invalid)?;
        let matchers = policy.rules.iter().enumerate().map(|(index, rule)| {
            Matcher::new(rule).map_err(|(field, cause)| Problem::invalid(format!("rules[{index}].{field}: {cause}")))
        });
        Ok(Self {
            matchers: matchers.collect::<Result<_, _>>()?,
            run: ByTool::new(&policy, true)?,
            restrict: ByTool::new(&policy, false)?,
            policy,
        })
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The rules whose `tool` matches. An action with no tool meets only a `hold` or `deny` rule for every tool.
    pub(super) fn rules_for(&self, call: &Call) -> Vec<&Matcher> {
        let tool = call.sent().tool.as_deref();
        let mut found = Vec::new();
        if let Some(tool) = tool {
            self.run.find(tool, &mut found);
        }
        if !self.restrict.rules.is_empty() {
            self.restrict.find(&tool.unwrap_or_default().to_lowercase(), &mut found);
        }
        found.into_iter().map(|index| &self.matchers[index]).collect()
    }
}

#[derive(Debug)]
struct ByTool {
    globs: GlobSet,
    /// For each glob, the positions of the rules that have it.
    rules: Vec<Vec<usize>>,
}

impl ByTool {
    fn new(policy: &Policy, run: bool) -> Result<Self, Problem> {
        let mut by_glob = std::collections::BTreeMap::<String, Vec<usize>>::new();
        for (index, rule) in policy.rules.iter().enumerate().filter(|(_, rule)| (rule.mode == Mode::Run) == run) {
            let tool = rule.tool.trim();
            by_glob.entry(if run { tool.into() } else { tool.to_lowercase() }).or_default().push(index);
        }
        let mut globs = GlobSetBuilder::new();
        for (tool, rules) in &by_glob {
            let glob = GlobBuilder::new(tool).backslash_escape(true).build();
            globs.add(glob.map_err(|error| Problem::invalid(format!("rules[{}].tool: {}", rules[0], error.kind())))?);
        }
        let globs = globs.build().map_err(|error| Problem::invalid(format!("rules: {}", error.kind())))?;
        Ok(Self { globs, rules: by_glob.into_values().collect() })
    }

    fn find(&self, tool: &str, found: &mut Vec<usize>) {
        found.extend(self.globs.matches(tool).into_iter().flat_map(|glob| &self.rules[glob]));
    }
}

fn check_settings(policy: &Policy) -> Result<(), String> {
    let Policy { ask_at, block_at, .. } = policy;
    if block_at.0 > 100 {
        return Err("block_at: expected a whole number from 0 to 100".into());
    }
    if ask_at > block_at {
        return Err(format!("ask_at: {} is above block_at, which is {}", ask_at.0, block_at.0));
    }
    for (setting, count, most) in [
        ("rules", policy.rules.len(), RULES),
        ("always_ask", policy.always_ask.len(), CHOICES),
        ("disabled", policy.disabled.len(), CHOICES),
        ("approvals", policy.approvals.len(), CHOICES),
    ] {
        if count > most {
            return Err(format!("{setting}: there are {count}, which is more than the limit of {most}"));
        }
    }
    for (category, count) in &policy.approvals {
        check_approvals(*count).map_err(|cause| format!("approvals.{category}: {cause}"))?;
    }
    Ok(())
}

pub(super) fn check_approvals(count: u8) -> Result<(), String> {
    if (1..=APPROVALS).contains(&count) { Ok(()) } else { Err(format!("expected a number from 1 to {APPROVALS}")) }
}

impl Policy {
    /// Refuses a category that the organization does not have: a misspelt one would protect nothing.
    pub fn check_categories(&self, known: &[Category]) -> Result<(), Problem> {
        let check = |place: &dyn Fn() -> String, category: &Category| {
            if known.contains(category) {
                return Ok(());
            }
            let nearest = known.iter().min_by_key(|name| strsim::damerau_levenshtein(name.as_str(), category.as_str()));
            let hint = nearest.map(|name| format!("; the nearest is {name}")).unwrap_or_default();
            Err(Problem::invalid(format!("{}: the organization has no category {category}{hint}", place())))
        };
        self.always_ask.iter().try_for_each(|category| check(&|| "always_ask".into(), category))?;
        self.disabled.iter().try_for_each(|category| check(&|| "disabled".into(), category))?;
        self.approvals.keys().try_for_each(|category| check(&|| "approvals".into(), category))?;
        for (index, rule) in self.rules.iter().enumerate() {
            for (field, category) in [("category", &rule.category), ("waive", &rule.waive)] {
                category.iter().try_for_each(|category| check(&|| format!("rules[{index}].{field}"), category))?;
            }
        }
        Ok(())
    }

    /// The most members that any one call can need.
    pub fn most_approvals(&self) -> u8 {
        let of_rules = self.rules.iter().filter_map(|rule| rule.approvals);
        of_rules.chain(self.approvals.values().copied()).fold(1, u8::max)
    }

    /// Whether a verdict can depend on `Facts::waived_today`.
    pub fn has_waivers(&self) -> bool {
        self.rules.iter().any(|rule| rule.waive.is_some())
    }
}
