use sayso_core::time::Duration;

use super::*;

const RUNS: &str = r#"rules = [{ tool = "read_*", mode = "run" }]"#;
const READ: &str = r#"{"tool": "read_file"}"#;

#[test]
fn impact_falls_in_three_bands() {
    let sent = |impact| format!(r#"{{"tool": "deploy", "impact": {impact}}}"#);
    check("", &sent(69), "allowed: impact 69 is below the asking level of 70");
    check("", &sent(70), "pending, proceeds in 10m: impact 70 is at or above the asking level of 70");
    check("", &sent(90), "pending, blocking: impact 90 is at or above the blocking level of 90");
    check(
        "ask_at = 50\nblock_at = 50",
        &sent(50),
        "pending, blocking: impact 50 is at or above the blocking level of 50",
    );
    check("", r#"{"tool": "deploy"}"#, "pending, expires in 24h: no rule matches it, and it has no impact estimate");
}

#[test]
fn an_estimate_only_adds_scrutiny() {
    let holds = r#"rules = [{ tool = "send_*", mode = "hold" }]"#;
    check(holds, r#"{"tool": "SEND_email", "impact": 0}"#, "pending, expires in 24h: rule send_* holds it");
    check(RUNS, READ, "allowed: rule read_* lets it run");
    check(
        RUNS,
        r#"{"tool": "read_file", "impact": 75}"#,
        "pending, proceeds in 10m: impact 75 is at or above the asking level of 70",
    );
    check(
        RUNS,
        r#"{"tool": "READ_file"}"#,
        "pending, expires in 24h: no rule matches it, and it has no impact estimate",
    );
}

#[test]
fn a_held_tool_expires_even_when_it_is_blocking() {
    check(
        r#"rules = [{ tool = "vault_*", mode = "hold", category = "Credentials" }]"#,
        r#"{"tool": "vault_read"}"#,
        "pending, blocking, expires in 24h: rule vault_* holds it; the category credentials always needs a person",
    );
}

#[test]
fn denial_beats_everything() {
    check(
        r#"rules = [{ tool = "*", mode = "run" }, { tool = "drop_*", mode = "hold" }, { tool = "drop_db", mode = "deny" }]"#,
        r#"{"tool": "drop_db"}"#,
        "denied: rule drop_db denies it; rule drop_* holds it",
    );
    check_given(Facts { paused: true, ..Facts::default() }, RUNS, READ, "denied: the agent is paused");
    check(
        "always_ask = []\ndisabled = [\"external-communication\"]",
        r#"{"tool": "mail", "impact": 1, "categories": ["External Communication"]}"#,
        "denied: the category external_communication is disabled",
    );
}

#[test]
fn unlisted_is_not_dodged_by_leaving_out_the_tool_or_missing_a_condition() {
    let denied = "denied: no rule matches it, and unlisted tools are denied";
    check(r#"unlisted = "deny""#, r#"{"title": "Anything", "impact": 0}"#, denied);
    check(
        "unlisted = \"deny\"\nrules = [{ tool = \"pay\", when = \"arguments.amount > 9\", mode = \"hold\" }]",
        r#"{"tool": "pay", "impact": 0, "arguments": {"amount": 1}}"#,
        denied,
    );
    check(
        r#"unlisted = "hold""#,
        r#"{"tool": "new", "impact": 0}"#,
        "pending, expires in 24h: no rule matches it, and unlisted tools are held",
    );
}

#[test]
fn circumstances_hold_a_call_that_a_rule_lets_run() {
    let held = |why| format!("pending, expires in 24h: {why}");
    check(
        RUNS,
        r#"{"tool": "read_log", "source": {"kind": "investigation"}}"#,
        &held("it comes from a security investigation"),
    );
    check(
        RUNS,
        r#"{"tool": "read_log", "categories": ["spendng"]}"#,
        "pending, blocking: the organization does not know the category spendng",
    );
    check_given(
        Facts { same_call_pending: true, ..Facts::default() },
        RUNS,
        READ,
        &held("the same call is already waiting"),
    );
    let rejected = |hours| Facts { same_call_rejected_ago: Some(Duration::hours(hours)), ..Facts::default() };
    check_given(rejected(23), RUNS, READ, &held("the same call was rejected recently"));
    check_given(rejected(25), RUNS, READ, "allowed: rule read_* lets it run");
}

#[test]
fn an_agent_cannot_outrun_its_reviewers() {
    let waiting = |proceeding| Facts { proceeding, ..Facts::default() };
    let (sent, why) = (r#"{"tool": "deploy", "impact": 75}"#, "impact 75 is at or above the asking level of 70");
    check_given(waiting(19), "", sent, &format!("pending, proceeds in 10m: {why}"));
    let held = format!("pending, expires in 24h: 20 of this agent's actions are already waiting to proceed; {why}");
    check_given(waiting(20), "", sent, &held);
    check_given(waiting(20), RUNS, READ, "allowed: rule read_* lets it run");
}

#[test]
fn a_question_is_never_allowed_and_proceeds_only_with_a_fallback() {
    let strict = "unlisted = \"deny\"\nalways_ask = []\ndisabled = [\"spending\"]\napprovals = { spending = 2 }";
    let open = r#"{"title": "Which?", "impact": 0, "categories": ["spending"], "question": {}}"#;
    check(strict, open, "pending, expires in 10m: it is a question");
    let with_fallback = r#"{"title": "Ship?", "question": {"options": ["Yes", "No"], "fallback": "No"}}"#;
    check("", with_fallback, "pending, proceeds in 10m: it is a question");
    check("", open, "pending, blocking: the category spending always needs a person; it is a question");
}

#[test]
fn two_approvals_never_come_by_timeout() {
    check(
        r#"rules = [{ tool = "wire", mode = "hold", approvals = 2 }]"#,
        r#"{"tool": "wire"}"#,
        "pending, expires in 24h, needs 2: rule wire holds it for 2 approvals",
    );
    check(
        "always_ask = []\napprovals = { deletion = 3 }",
        r#"{"tool": "purge", "impact": 0, "categories": ["deletion"]}"#,
        "pending, expires in 24h, needs 3: the category deletion needs 3 approvals",
    );
}

#[test]
fn a_waiver_covers_one_category_so_many_times_a_day() {
    let policy = r#"rules = [{ tool = "refund", when = "arguments.amount <= 50", mode = "run", waive = "spending", per_day = 2 }]"#;
    let small = r#"{"tool": "refund", "arguments": {"amount": 50}}"#;
    let blocked = "pending, blocking: the category spending always needs a person";
    check(policy, small, "allowed: rule refund lets it run; a rule waives the category spending");
    let used = [("spending".parse().unwrap(), 2)];
    let used_up = Facts { waived_today: &used, ..Facts::default() };
    check_given(used_up, policy, small, &format!("{blocked}; the daily waiver for spending is used up (2 a day)"));
    let large = r#"{"tool": "refund", "arguments": {"amount": 51}, "categories": ["spending"]}"#;
    check(policy, large, &format!("{blocked}; no rule for this tool covers this call"));

    let also_deletes = call(r#"{"tool": "refund", "arguments": {"amount": 1}, "categories": ["deletion"]}"#);
    let verdict = judge(&compile(policy), None, &also_deletes, Facts::default());
    assert!(verdict.blocking && verdict.waived.is_empty());
}

#[test]
fn the_stricter_of_policy_and_baseline_wins() {
    let both = |policy, baseline, sent| {
        describe(&judge(&compile(policy), Some(&compile(baseline)), &call(sent), Facts::default()))
    };
    assert_eq!(both(RUNS, "", READ), "allowed: rule read_* lets it run");
    assert_eq!(both("", RUNS, READ), "pending, expires in 24h: no rule matches it, and it has no impact estimate");
    assert_eq!(
        both(RUNS, "hold_timeout = \"1h\"\nrules = [{ tool = \"read_f*\", mode = \"hold\" }]", READ),
        "pending, expires in 1h: rule read_f* holds it (baseline)"
    );
    let risky = r#"{"tool": "read_file", "impact": 75}"#;
    assert_eq!(both(RUNS, "", risky), "pending, proceeds in 10m: impact 75 is at or above the asking level of 70");
    assert!(both("ask_timeout = \"1s\"", "", risky).starts_with("pending, proceeds in 10m"));
    assert_eq!(
        both(
            "always_ask = []\nrules = [{ tool = \"*\", mode = \"run\", category = \"deletion\" }]",
            "always_ask = []\ndisabled = [\"deletion\"]",
            READ
        ),
        "denied: the category deletion is disabled (baseline)"
    );
}

#[test]
fn a_mistake_is_refused_with_its_place_and_cause() {
    assert_eq!(refusal("ask_at = 95"), "ask_at: 95 is above block_at, which is 90");
    assert_eq!(refusal("approvals = { spending = 0 }"), "approvals.spending: expected a number from 1 to 10");
    for (rule, expected) in [
        (r#"tool = "git push", mode = "hold""#, "tool: a tool's name is not empty and has no spaces"),
        (r#"tool = "a[", mode = "hold""#, "tool: unclosed character class"),
        (r#"tool = "a", mode = "run", approvals = 2"#, "approvals: only a hold rule"),
        (r#"tool = "a", mode = "run", waive = "spending", per_day = 1"#, "waive: a waiver needs a when"),
        (r#"tool = "a", mode = "run", when = "true", waive = "spending""#, "per_day: a waiver needs a number"),
        (r#"tool = "a", mode = "run", command = "a && b""#, "command: a pattern is for one command"),
        (r#"tool = "a", mode = "run", command = " ""#, "command: it is empty"),
        (r#"tool = "a", mode = "hold", path = ".env""#, "path: it must start with"),
        (r#"tool = "a", mode = "hold", path = "./../x""#, "path: paths are resolved"),
    ] {
        let refusal = refusal(&format!(r#"rules = [{{ tool = "fine", mode = "run" }}, {{ {rule} }}]"#));
        assert!(refusal.starts_with(&format!("rules[1].{expected}")), "{refusal}");
    }
    let misspelt: Policy = toml::from_str(r#"disabled = ["spendng"]"#).unwrap();
    assert_eq!(
        misspelt.check_categories(&Category::suggested()).unwrap_err().detail,
        "disabled: the organization has no category spendng; the nearest is spending"
    );
}

#[test]
fn null_is_the_starting_value_and_a_file_keeps_its_places() {
    assert_eq!(serde_json::from_str::<Policy>(r#"{"ask_at": null, "always_ask": null}"#).unwrap(), Policy::default());
    let file = "ask_at = 60\nask_timeout = \"soon\"\n";
    assert_eq!(&file[toml::from_str::<Policy>(file).unwrap_err().span().unwrap()], "\"soon\"");
    assert!(toml::from_str::<Policy>("ask = 1").unwrap_err().message().contains("unknown field `ask`"));
}
