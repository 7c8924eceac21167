use proptest::{collection::vec, option, prelude::*, sample::select};
use sayso_core::{
    policy::{Mode, Rule, Unlisted, differences, loosenings},
    request::Impact,
    time::Duration,
};

use super::*;

#[test]
fn a_change_is_told_line_by_line() {
    let old = compile(
        r#"always_ask = ["spending"]
        rules = [{ tool = "a", mode = "hold" }, { tool = "b", mode = "run" }, { tool = "c", mode = "hold" }]"#,
    );
    let new = compile(
        r#"ask_at = 60
        always_ask = ["deletion"]
        rules = [{ tool = "c", mode = "hold" }, { tool = "b", mode = "deny" }, { tool = "d", command = "ls *", mode = "run" }]"#,
    );
    let (old, new) = (old.policy(), new.policy());
    let loosened = ["always_ask loses spending", "a rule is removed: hold a", "a rule is added: run d `ls *`"];
    assert_eq!(loosenings(old, new), loosened);
    let others: Vec<_> = differences(old, new).into_iter().filter(|line| !loosened.contains(&line.as_str())).collect();
    assert_eq!(
        others,
        [
            "ask_at goes from 70 to 60",
            "always_ask gains deletion",
            "a rule is removed: run b",
            "a rule is added: deny b"
        ]
    );
}

fn category() -> impl Strategy<Value = Category> {
    select(&["spending", "deletion"][..]).prop_map(|name| name.parse().unwrap())
}

fn rule() -> impl Strategy<Value = Rule> {
    let text = |texts: &'static [&str]| option::weighted(0.25, select(texts).prop_map(String::from));
    let calls =
        (select(&["a", "A", "b", "*"][..]), text(&["ls *", "rm *"]), text(&["/a/**"]), text(&["arguments.n < 5"]));
    let effect = (select(&[Mode::Run, Mode::Hold, Mode::Deny][..]), option::weighted(0.3, category()), any::<bool>());
    (calls, effect).prop_map(|((tool, command, path, when), (mode, category, extra))| {
        let waive = category.clone().filter(|_| extra && mode == Mode::Run && when.is_some());
        let category = category.filter(|_| waive.is_none());
        let (approvals, per_day) = ((extra && mode == Mode::Hold).then_some(2), waive.as_ref().map(|_| 1));
        Rule { tool: tool.into(), command, path, when, mode, category, approvals, waive, per_day }
    })
}

fn policy() -> impl Strategy<Value = Policy> {
    let levels = (40..43u8, 42..45u8, 1..3i64, 1..3i64, any::<bool>());
    let unlisted = select(&[Unlisted::ByImpact, Unlisted::Hold, Unlisted::Deny][..]);
    let categories = (vec(category(), 0..2), vec(category(), 0..2), vec((category(), 1..4u8), 0..2));
    (levels, unlisted, categories, vec(rule(), 0..4)).prop_map(|(levels, unlisted, categories, rules)| Policy {
        ask_at: Impact(levels.0),
        block_at: Impact(levels.1),
        ask_timeout: Duration::minutes(levels.2),
        hold_timeout: Duration::hours(levels.3),
        bar_requester: levels.4,
        unlisted,
        always_ask: categories.0,
        disabled: categories.1,
        approvals: categories.2.into_iter().collect(),
        rules,
    })
}

/// `old` with one thing taken from `other`, as a real edit would be.
fn edit(old: &Policy, other: Policy, part: usize) -> Policy {
    let mut new = old.clone();
    match (part, new.rules.first_mut(), other.rules.first()) {
        (0, ..) => (new.ask_at, new.ask_timeout) = (other.ask_at, other.ask_timeout),
        (1, ..) => (new.block_at, new.hold_timeout) = (other.block_at, other.hold_timeout),
        (2, ..) => (new.unlisted, new.bar_requester) = (other.unlisted, other.bar_requester),
        (3, ..) => new.always_ask = other.always_ask,
        (4, ..) => (new.disabled, new.approvals) = (other.disabled, other.approvals),
        (5..=7, Some(rule), Some(other)) => *rule = Rule { tool: rule.tool.clone(), ..other.clone() },
        (8..=10, Some(rule), Some(other)) => {
            (rule.mode, rule.approvals, rule.waive, rule.per_day) = (other.mode, other.approvals, None, None);
        }
        (11, ..) => drop(new.rules.pop()),
        _ => new.rules.extend(other.rules.into_iter().take(1)),
    }
    new
}

fn calls() -> Vec<Call> {
    let mut calls = vec![call(r#"{"title": "?", "question": {}, "impact": 42, "categories": ["spending"]}"#)];
    for tool in ["a", "A", "b"] {
        for arguments in [
            json!({"n": 1}),
            json!({"n": 9, "command": "ls"}),
            json!({"n": 1, "command": "ls $X"}),
            json!({"command": "rm x"}),
        ] {
            for (impact, category, path) in [
                (None, None, "/a/x"),
                (Some(0), None, "/b"),
                (Some(41), Some("spending"), "/b"),
                (Some(43), None, "/a/x"),
            ] {
                let categories = Vec::from_iter(category);
                let sent = json!({"tool": tool, "arguments": arguments, "impact": impact, "categories": categories, "context": {"paths": [path]}});
                calls.push(call(&sent.to_string()));
            }
        }
    }
    calls
}

#[test]
fn a_change_with_no_loosenings_is_never_easier_on_any_call() {
    let (calls, stricter) = (calls(), std::cell::Cell::new(0));
    proptest!(seeded(1_500), |(old in policy(), other in policy(), part in 0..14usize, baseline in option::of(policy()), rejected in any::<bool>())| {
        let new = edit(&old, other, part);
        if old == new || !loosenings(&old, &new).is_empty() {
            return Ok(());
        }
        stricter.set(stricter.get() + 1);
        let [old, new] = [old, new].map(|policy| Compiled::new(policy).unwrap());
        let baseline = baseline.map(|policy| Compiled::new(policy).unwrap());
        let facts = Facts { same_call_rejected_ago: rejected.then_some(Duration::minutes(90)), ..Facts::default() };
        for call in &calls {
            let [before, after] = [&old, &new].map(|policy| judge(policy, baseline.as_ref(), call, facts));
            let sound = match (Handling::from(&before), Handling::from(&after)) {
                (Handling::Asked, Handling::Asked) => after.timeout >= before.timeout,
                (Handling::Held, Handling::Held) => after.approvals_needed >= before.approvals_needed,
                (before, after) => after >= before,
            };
            prop_assert!(sound && after.bar_requester >= before.bar_requester, "{:?}: {before:?} became {after:?}", call.sent());
        }
    });
    assert!(stricter.get() > 200, "only {} changes were stricter", stricter.get());
}
