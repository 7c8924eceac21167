//! Each case is a policy, a request, and the verdict in a line.

#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod against_bash;
mod changes;
mod commands;
mod conditions;
mod paths;
mod replay;
mod table;

use std::sync::Arc;

use sayso_core::{
    policy::{Call, Category, Compiled, Facts, Handling, Policy, Verdict, verdict},
    request::OnTimeout,
};
use serde_json::json;

fn compile(policy: &str) -> Compiled {
    Compiled::new(toml::from_str(policy).unwrap()).unwrap()
}

fn refusal(policy: &str) -> String {
    Compiled::new(toml::from_str::<Policy>(policy).unwrap()).unwrap_err().detail
}

fn call(sent: &str) -> Call {
    Call::new(Arc::new(serde_json::from_str(sent).unwrap()))
}

fn shell(line: &str) -> Call {
    call(&json!({"tool": "Bash", "arguments": {"command": line}}).to_string())
}

fn judge(policy: &Compiled, baseline: Option<&Compiled>, call: &Call, facts: Facts) -> Verdict {
    verdict(policy, baseline, call, &Facts { known_categories: &Category::suggested(), ..facts })
}

fn handling(policy: &Compiled, call: &Call) -> Handling {
    Handling::from(&judge(policy, None, call, Facts::default()))
}

fn describe(verdict: &Verdict) -> String {
    let mut parts = vec![verdict.status.to_string()];
    parts.extend(verdict.blocking.then(|| "blocking".into()));
    parts.extend(verdict.timeout.map(|timeout| match verdict.on_timeout.unwrap() {
        OnTimeout::Proceed => format!("proceeds in {timeout}"),
        OnTimeout::Expire => format!("expires in {timeout}"),
    }));
    parts.extend((verdict.approvals_needed > 1).then(|| format!("needs {}", verdict.approvals_needed)));
    format!("{}: {}", parts.join(", "), verdict.because.join("; "))
}

#[track_caller]
fn check(policy: &str, sent: &str, expected: &str) {
    check_given(Facts::default(), policy, sent, expected);
}

#[track_caller]
fn check_given(facts: Facts, policy: &str, sent: &str, expected: &str) {
    assert_eq!(describe(&judge(&compile(policy), None, &call(sent), facts)), expected);
}

/// Checks many lines of shell, and reports every one that is handled otherwise.
#[track_caller]
fn check_lines(policy: &str, expected: Handling, lines: &[&str]) {
    let policy = compile(policy);
    let verdicts = lines.iter().map(|line| (line, judge(&policy, None, &shell(line), Facts::default())));
    let wrong = verdicts.filter(|(_, verdict)| Handling::from(verdict) != expected);
    let wrong: Vec<_> = wrong.map(|(line, verdict)| format!("{line:?} is {}", describe(&verdict))).collect();
    assert!(wrong.is_empty(), "expected {expected}, but\n{}", wrong.join("\n"));
}

/// A seeded configuration for property tests. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or different run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed, contextualize_config};
    contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(7296),
        failure_persistence: None,
        ..Config::default()
    })
}
