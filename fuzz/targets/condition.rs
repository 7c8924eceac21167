//! A condition, then a line break and the arguments. `X` and `!(X)` must never both let a call run.

#![no_main]

use std::sync::Arc;

use sayso_core::{
    arguments::Arguments,
    policy::{Call, Compiled, Facts, Mode, Policy, Rule, verdict},
    request::{Status, Submission},
};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((when, arguments)) = input.split_once('\n') else { return };
    let sent =
        Submission { tool: Some("a".into()), arguments: Arguments::parse(arguments).ok(), ..Submission::default() };
    let call = Call::new(Arc::new(sent));
    let runs = |when: String| {
        let rules = vec![Rule { tool: "a".into(), when: Some(when), mode: Mode::Run, ..Rule::default() }];
        let policy = Compiled::new(Policy { rules, ..Policy::default() });
        policy.is_ok_and(|policy| verdict(&policy, None, &call, &Facts::default()).status == Status::Allowed)
    };
    assert!(!(runs(when.into()) && runs(format!("!({when}\n)"))));
});
