//! What differs between two policies, and whether any of it loosens.

use std::collections::{BTreeSet, HashSet};

use super::{Category, Mode, Policy, Rule, Unlisted};

/// One line for each difference. The order of rules and of categories is none.
pub fn differences(old: &Policy, new: &Policy) -> Vec<String> {
    changes(old, new).into_iter().map(|change| change.what).collect()
}

/// The differences that could let a call through more easily. Empty only when `new` is plainly stricter or equal.
pub fn loosenings(old: &Policy, new: &Policy) -> Vec<String> {
    changes(old, new).into_iter().filter(|change| change.loosens).map(|change| change.what).collect()
}

struct Change {
    what: String,
    loosens: bool,
}

fn changes(old: &Policy, new: &Policy) -> Vec<Change> {
    // Naming every setting here makes a new one a compile error until it is compared.
    let Policy {
        ask_at,
        block_at,
        ask_timeout,
        hold_timeout,
        always_ask,
        disabled,
        unlisted,
        bar_requester,
        approvals,
        rules,
    } = new;
    let mut changes = Vec::new();
    let mut setting = |name: &str, from: &dyn ToString, to: &dyn ToString, loosens| {
        let (from, to) = (from.to_string(), to.to_string());
        if from != to {
            changes.push(Change { what: format!("{name} goes from {from} to {to}"), loosens });
        }
    };
    setting("ask_at", &old.ask_at.0, &ask_at.0, *ask_at > old.ask_at);
    setting("block_at", &old.block_at.0, &block_at.0, *block_at > old.block_at);
    setting("ask_timeout", &old.ask_timeout, ask_timeout, *ask_timeout < old.ask_timeout);
    // It is also how long a rejection is remembered.
    setting("hold_timeout", &old.hold_timeout, hold_timeout, *hold_timeout < old.hold_timeout);
    setting("unlisted", &old.unlisted, unlisted, *unlisted < old.unlisted);
    setting("bar_requester", &old.bar_requester, bar_requester, !bar_requester);
    for category in old.approvals.keys().chain(approvals.keys()).collect::<BTreeSet<_>>() {
        let [from, to] = [&old.approvals, approvals].map(|counts| counts.get(category).copied().unwrap_or(1));
        setting(&format!("approvals.{category}"), &from, &to, to < from);
    }
    for (name, from, to) in [("always_ask", &old.always_ask, always_ask), ("disabled", &old.disabled, disabled)] {
        let [from, to] = [from, to].map(|list| list.iter().collect::<BTreeSet<&Category>>());
        changes.extend(to.difference(&from).map(|it| Change { what: format!("{name} gains {it}"), loosens: false }));
        changes.extend(from.difference(&to).map(|it| Change { what: format!("{name} loses {it}"), loosens: true }));
    }
    changes.extend(missing_from(rules, &old.rules).map(|rule| Change {
        what: format!("a rule is removed: {}", in_full(rule)),
        loosens: !rules.iter().any(|other| supersedes(other, rule)),
    }));
    changes.extend(missing_from(&old.rules, rules).map(|rule| Change {
        what: format!("a rule is added: {}", in_full(rule)),
        loosens: match rule.mode {
            Mode::Run => true,
            // It lists a tool that was denied for being unlisted, unless the tool was listed already.
            Mode::Hold => old.unlisted == Unlisted::Deny && !old.rules.iter().any(|other| same_calls(other, rule)),
            Mode::Deny => false,
        },
    }));
    changes
}

fn missing_from<'a>(these: &'a [Rule], rules: &'a [Rule]) -> impl Iterator<Item = &'a Rule> {
    let mut seen: HashSet<_> = these.iter().collect();
    rules.iter().filter(move |rule| seen.insert(rule))
}

/// Whether `hold` lists no call that `other` did not. A `run` rule matches one letter case only, so it lists fewer.
fn same_calls(other: &Rule, hold: &Rule) -> bool {
    other.mode != Mode::Run
        && (&other.tool, &other.command, &other.path, &other.when)
            == (&hold.tool, &hold.command, &hold.path, &hold.when)
}

/// Whether `new` is at least as strict on every call that `old` had a say in. Even a `run` rule has one: without it
/// its tool may go by the agent's own estimate, and loses the rule's category.
fn supersedes(new: &Rule, old: &Rule) -> bool {
    let covers = new.tool == old.tool && !new.is_conditional() || old.mode != Mode::Run && same_calls(new, old);
    // A path rule that cannot see every path only holds, so even a denial keeps its predecessor's category and count.
    let keeps =
        old.categories().all(|category| new.category.as_ref() == Some(category)) && new.approvals >= old.approvals;
    covers && (new.mode == Mode::Deny && !new.is_conditional() || new.mode >= old.mode.max(Mode::Hold) && keeps)
}

fn in_full(rule: &Rule) -> String {
    let extras = [
        rule.category.as_ref().map(|category| format!(", category {category}")),
        rule.approvals.map(|count| format!(", {count} approvals")),
        rule.waive.as_ref().map(|category| format!(", waiving {category}")),
        rule.per_day.map(|count| format!(" for {count} calls a day")),
    ];
    format!("{} {rule}{}", rule.mode, extras.into_iter().flatten().collect::<String>())
}
