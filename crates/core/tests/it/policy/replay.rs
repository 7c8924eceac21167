use sayso_core::{
    ids::{AgentId, RequestId},
    policy::{Past, Replay, Replayer, suggest},
    request::Status,
    time::{Duration, Time},
};

use super::*;

fn refund(amount: &str) -> Call {
    call(&format!(
        r#"{{"tool": "refund", "categories": ["spending"], "arguments": {{"order": 7, "amount": {amount}, "currency": "EUR"}}}}"#
    ))
}

/// Replays refunds, each given by its hour, amount and status.
fn replay(draft: &str, history: &[(i64, &str, Status)]) -> Replay {
    let (known, saved, draft) = (Category::suggested(), compile(""), compile(draft));
    let mut replayer = Replayer::new(&known);
    for (seq, (hour, amount, status)) in (1..).zip(history) {
        let (id, created_at) = (RequestId { seq, nonce: 0 }, Time(0) + Duration::hours(*hour));
        let past = Past { id, agent_id: AgentId(1), created_at, status: *status, call: refund(amount) };
        replayer.add(&past, "billing", (&saved, None), (&draft, None));
    }
    replayer.finish()
}

#[test]
fn a_replay_counts_waivers_by_the_day_and_lists_rejected_calls_first() {
    use Status::{Approved, Rejected};
    let draft = r#"rules = [
        { tool = "refund", when = "arguments.amount <= 50", mode = "run", waive = "spending", per_day = 2 },
        { tool = "refund", when = "arguments.amount > 999", mode = "deny" },
    ]"#;
    let history =
        [(0, "5", Rejected), (1, "5", Approved), (2, "5", Approved), (3, "1000", Approved), (24, "5", Approved)];
    let replayed = replay(draft, &history);
    assert_eq!(
        replayed.summary,
        "4 fewer interruptions; 1 rejected call would have run; 1 more call would have been denied"
    );
    assert_eq!(replayed.changes.iter().map(|change| change.id.seq).collect::<Vec<_>>(), [1, 4, 5, 2]);
    assert_eq!(replay("", &history).summary, "No change to 5 past requests");
}

fn suggested(policy: &str, calls: &[Call]) -> String {
    let approved: Vec<_> = calls[1..].iter().collect();
    suggest(&compile(policy), None, &Category::suggested(), &calls[0], &approved)
        .map_or_else(|why| why, |draft| draft.title)
}

#[test]
fn a_suggested_command_is_as_wide_as_the_approvals_and_no_wider() {
    let of = |lines: &[&str]| {
        let policy = r#"rules = [{ tool = "Bash", command = "head *", mode = "run" }]"#;
        suggested(policy, &lines.iter().map(|line| shell(line)).collect::<Vec<_>>())
    };
    assert_eq!(of(&["cargo test -p a | head -3"]), "Always run Bash `cargo test -p a`");
    assert_eq!(of(&["cargo test -p a", "cargo test -p b c"]), "Always run Bash `cargo test -p *`");
    assert_eq!(of(&["echo 'a b' > out"]), "Always run Bash `echo 'a b'` and Bash `> out`");
    assert_eq!(of(&["python3 a.py", "python3 b.py"]), "Always run Bash `python3 a.py`");
    assert_eq!(of(&["sudo ls", "sudo id"]), "Always run Bash `sudo ls`");
    assert_eq!(
        of(&["bash -c \"$X\""]),
        "Part of this command is known only when it runs, so no narrow rule covers it."
    );
    assert_eq!(of(&["head a"]), "The policy already lets this call run.");
}

#[test]
fn a_suggestion_bounds_amounts_and_folders() {
    assert_eq!(
        suggested("", &[refund("10.50"), refund("42.10")]),
        r#"Always run refund when `arguments.amount >= 0 && arguments.amount <= 42.10 && arguments.currency == "EUR"`"#
    );
    let edit = |path| call(&json!({"tool": "Edit", "context": {"project": "/app", "paths": [path]}}).to_string());
    assert_eq!(suggested("", &[edit("/app/docs/a/b.md"), edit("/app/docs/c.md")]), "Always run Edit on `./docs/**`");
    assert_eq!(suggested("", &[edit("/hosts"), edit("/app/a")]), "Always run Edit on `/hosts`");
}

#[test]
fn no_rule_is_suggested_that_would_not_work() {
    assert_eq!(
        suggested(r#"rules = [{ tool = "Bash", command = "git push *", mode = "hold" }]"#, &[shell("git push")]),
        "Another rule would not let it run, because rule Bash `git push *` holds it."
    );
    assert_eq!(
        suggested("approvals = { spending = 2 }", &[refund("1")]),
        "The policy asks for 2 approvals of this call."
    );
}
