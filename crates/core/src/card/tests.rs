use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

const NOW: Time = Time(0);

/// A pending request: `sent` is a submission's text, and `state` overrides what the server adds.
fn request_with(sent: &str, state: serde_json::Value) -> Request {
    let mut all = json!({
        "id": RequestId { seq: 1, nonce: 1 }, "agent": "billing", "agent_id": AgentId(1), "status": "pending", "because": [],
        "blocking": false, "bands": [70, 90], "policy_version": 1, "digest": Digest::default(), "created_at": NOW,
        "deadline": Time(452_000), "on_timeout": "proceed", "approvals_needed": 1, "approvals": [], "timeline": [],
        "version": 1,
    });
    all.as_object_mut().unwrap().extend(state.as_object().unwrap().clone());
    Request { sent: serde_json::from_str(sent).unwrap(), state: serde_json::from_value(all).unwrap() }
}

fn call(arguments: impl std::fmt::Display) -> Request {
    request_with(&format!(r#"{{"tool": "t", "arguments": {arguments}}}"#), json!({}))
}

fn card(request: &Request) -> Card {
    Card::of(request, &Sheet::of(request))
}

#[track_caller]
fn check(arguments: impl std::fmt::Display, rows: &[&str]) {
    assert_eq!(Sheet::of(&call(arguments)).iter().map(|row| row.to_string()).collect::<Vec<_>>(), rows);
}

#[test]
fn disguises_become_marks() {
    assert_eq!(safe("invoice\u{202e}fdp.exe"), "invoice⟨U+202E⟩fdp.exe");
    assert_eq!(safe("a\u{200b}b\u{200d}c\x1b[2K\0\u{9b}"), "a⟨U+200B⟩b⟨U+200D⟩c⟨ESC⟩[2K⟨NUL⟩⟨U+009B⟩");
    assert_eq!(safe("rm\u{a0}-rf \u{3164}\u{2800}"), "rm⟨U+00A0⟩-rf ⟨U+3164⟩⟨U+2800⟩");
    assert_eq!(safe("🏴\u{e0068}\u{e0069}\u{e007f}"), "🏴⟨U+E0068⟩⟨U+E0069⟩⟨U+E007F⟩");
    assert_eq!(safe("😀\u{fe0f}\u{fe0f}"), "😀\u{fe0f}⟨U+FE0F⟩");
    assert_eq!(safe("p\u{430}ypal.example"), "p⟨U+0430⟩ypal.example");
    assert_eq!(safe_line("a\nb"), "a⟨↵⟩b");
    assert!(Text::of("safe\rrm").warns() && !Text::of("one\r\ntwo").warns());
}

#[test]
fn ordinary_writing_reads_normally() {
    let wales = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
    for text in [
        "مرحبا بالعالم",
        "می\u{200c}خواهم",
        "שָׁלוֹם",
        "Привет, API: 5 μs",
        "你好\u{3000}世界",
        "👩🏽\u{200d}💻 ❤\u{fe0f} 1\u{fe0f}\u{20e3}",
        wales,
        "<b>\ta\nb",
    ] {
        assert_eq!(safe(text), text);
    }
}

#[test]
fn every_digit_is_shown_and_strings_do_not_pose_as_numbers() {
    check(
        r#"{"order": 9007199254740993, "amount": 10.50, "code": "10", "pad": "a ", "to": ["x", {"y": null}], "none": {}}"#,
        &[
            "order: 9007199254740993",
            "amount: 10.50",
            "code: \"10\"",
            "pad: \"a \"",
            "to:",
            "  1: x",
            "  2:",
            "    y: null",
            "none: {}",
        ],
    );
}

#[test]
fn a_hidden_tail_comes_into_sight() {
    let command = format!("echo ok{}rm -rf ~{}; reboot", "\n".repeat(301), " ".repeat(200));
    check(
        json!({"command": command}),
        &["command:", "  $ echo ok", "  (300 blank lines)", "  $ rm -rf ~⟨200 spaces⟩; reboot"],
    );
}

#[test]
fn an_argument_list_reads_as_the_command_it_is() {
    check(json!({"argv": ["git", "commit", "-m", "a b"]}), &["argv:", "  $ git commit -m 'a b'"]);
    check(json!({"argv": ["sh", "-c", "a\nb"]}), &["argv:", "  $ sh -c 'a⟨↵⟩", "  ↪ b'"]);
    check(json!({"argv": ["sleep", 1]}), &["argv:", "  1: sleep", "  2: 1"]);
}

#[test]
fn edits_and_patches_are_diffs() {
    check(
        r#"{"new_string": "a\nc", "all": true, "old_string": "a\nb"}"#,
        &["old_string → new_string:", "  │ a", "  - b", "  + c", "all: true"],
    );
    check(r#"{"old_string": "a", "new_string": 1}"#, &["old_string: a", "new_string: 1"]);
    check(json!({"patch": "@@\n-old\n+new"}), &["patch:", "  │ @@", "  - old", "  + new"]);
}

#[test]
fn a_policy_change_is_a_diff() {
    let sent = json!({"tool": crate::request::POLICY_CHANGE_TOOL, "arguments": {"agent": "a", "before": {}, "after": {"ask_at": 80}}});
    let rows: Vec<_> =
        Sheet::of(&request_with(&sent.to_string(), json!({}))).iter().map(|row| row.to_string()).collect();
    for row in ["  │ ask_at goes from 70 to 80", "  - ask_at = 70", "  + ask_at = 80"] {
        assert!(rows.iter().any(|shown| shown == row), "{row} is not in {rows:?}");
    }
}

#[test]
fn a_long_summary_moves_to_the_sheet_whole() {
    let request =
        request_with(&json!({"title": "t", "summary": "x".repeat(5000) + "\u{202e}end"}).to_string(), json!({}));
    assert!(card(&request).summary.unwrap().to_string().ends_with("…⟨in full below⟩"));
    assert!(card(&request).disguised);
    assert!(Sheet::of(&request).iter().last().unwrap().to_string().ends_with("x⟨U+202E⟩end"));
}

#[test]
fn markdown_has_no_html_and_only_web_links() {
    let blocks = markdown::blocks("<img src=x>\n\n- [bank](https://bаnk.example/a) ![i](javascript:go) &#x202e;");
    let text = |block: &Block| block.runs.iter().map(|run| run.text.to_string()).collect::<String>();
    assert_eq!(text(&blocks[0]), "<img src=x>\n");
    assert_eq!(
        (text(&blocks[1]).as_str(), blocks[1].bullet.as_deref()),
        ("bank i (javascript:go) ⟨U+202E⟩", Some("•"))
    );
    let hosts: Vec<_> = blocks[1].runs.iter().filter_map(|run| Some(&run.link.as_ref()?.host)).collect();
    assert_eq!(hosts, ["xn--bnk-6cd.example"]);
}

#[test]
fn a_preview_says_when_it_is_partial() {
    let preview = |arguments: serde_json::Value| Glance::of(&call(arguments)).preview.unwrap().to_string();
    assert_eq!(preview(json!({"command": "git push"})), "git push");
    assert_eq!(preview(json!({"content": "x", "file_path": "a.rs"})), "a.rs …");
    assert_eq!(preview(json!({"command": "ls", "description": "Lists"})), "ls");
    assert_eq!(preview(json!({"argv": ["ls"], "cwd": "/elsewhere"})), "ls …");
    assert_eq!(preview(json!({"a": 1, "b": "c"})), "a: 1, b: c");
    assert!(preview(json!({"a": "x".repeat(500)})).ends_with("x …"));
}

#[test]
fn a_deadline_reads_as_its_consequence() {
    let words = |sent, state| Deadline::of(&request_with(sent, state)).unwrap().sentence(NOW);
    let action = r#"{"tool": "t"}"#;
    assert_eq!(words(action, json!({})), "Goes ahead by itself in 7:32");
    assert_eq!(words(action, json!({"on_timeout": "expire", "deadline": Time(86_000_000)})), "Expires unrun in 23 h");
    assert_eq!(words(action, json!({"on_timeout": null, "deadline": null})), "Waits until someone decides");
    assert_eq!(
        words(r#"{"title": "?", "question": {"options": ["Wait"], "fallback": "Wait"}}"#, json!({})),
        "Picks “Wait” in 7:32"
    );
    assert_eq!(
        words(r#"{"tool": "t", "gives_up_at": "1970-01-01T00:01:00Z"}"#, json!({})),
        "The agent stops waiting in 1:00"
    );
}

#[test]
fn a_notification_offers_approval_only_when_it_shows_everything() {
    let push = call(json!({"command": "git push"}));
    let at_ten = |_| "at 10:00".to_owned();
    let shown = Notice::of(&push, true, at_ten);
    assert_eq!((shown.approvable, shown.body.as_str()), (true, "t\n$ git push\nGoes ahead by itself at 10:00"));
    let context = json!({"cwd": "/etc/prod", "host": "db", "branch": "main"});
    let remove = json!({"tool": "t", "title": "Tidy", "arguments": {"command": "rm -rf *"}, "context": context});
    let remove = request_with(&remove.to_string(), json!({"deadline": null}));
    let body = |show_arguments| Notice::of(&remove, show_arguments, at_ten).body;
    assert_eq!(body(true), "Tidy (t)\n$ rm -rf *\nin /etc/prod, on db, branch main\nWaits until someone decides");
    assert_eq!(body(false), "Tidy (t)\nWaits until someone decides");
    let private = Notice::of(&push, false, at_ten);
    assert!(!private.approvable && !private.body.contains("git"));
    for request in [
        call(json!({"command": "x".repeat(300)})),
        call(json!({"path": "a\u{200b}"})),
        request_with(r#"{"tool": "t"}"#, json!({"blocking": true})),
        request_with(r#"{"tool": "t", "details": "more"}"#, json!({})),
        push.concealed(),
    ] {
        assert!(!Notice::of(&request, true, at_ten).approvable, "{request:?}");
    }
    let question = request_with(r#"{"title": "Ship?", "question": {"options": ["Yes", "No"]}}"#, json!({}));
    assert_eq!(Notice::of(&question, false, at_ten).options, ["Yes", "No"]);
}

#[test]
fn search_matches_arguments_only_for_those_who_may_read_them() {
    let request = call(r#"{"password": "Hunter\u0032\u0000", "id": 9007199254740993}"#);
    assert_eq!(search_text(&request), "billing\nt\npassword\nhunter2 \nid\n9007199254740993\n");
    assert_eq!(search_text(&request.concealed()), "billing\nt\n");
}

#[test]
fn one_long_line_is_split_and_kept_whole() {
    let line = "é".repeat(100_000);
    let sheet = Sheet::of(&call(json!({"blob": line})));
    assert_eq!(sheet.rows(1..usize::MAX).iter().map(|row| row.text.to_string()).collect::<String>(), line);
    assert!(sheet.len() > 300 && sheet.rows(2..3)[0].continues);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_control_character_reaches_a_terminal(key in any::<String>(), value in "(\\PC|[\\x00-\\x1f\u{202e}\u{2066}]){0,80}") {
        let request = call(json!({&key: value, "patch": value, "old_str": key, "new_str": value}));
        for sheet in [Sheet::of(&request), Sheet::raw(&request)] {
            let shown: String = sheet.iter().map(|row| row.to_string()).collect();
            let is_dangerous = |it: char| it != '\t' && it.is_control() || matches!(it, '\u{202e}' | '\u{2066}');
            prop_assert!(!shown.contains(is_dangerous));
            prop_assert_eq!(sheet.warns(), sheet.iter().any(|row| row.text.warns() || row.key.is_some_and(|key| key.warns())));
        }
    }
}

#[test]
fn only_telling_paths_follow_the_arguments() {
    let rows = |arguments: serde_json::Value, paths: &[&str]| {
        let sent = json!({"tool": "t", "arguments": arguments, "context": {"project": "/p", "paths": paths}});
        Sheet::of(&request_with(&sent.to_string(), json!({}))).iter().last().unwrap().to_string()
    };
    assert_eq!(rows(json!({"command": "git push"}), &["/p/push"]), "  $ git push");
    assert_eq!(rows(json!({"command": "cat link x"}), &["/private/key", "/p/x"]), "  │ /private/key");
    assert_eq!(rows(json!({"path": "/p/a"}), &["/p/a"]), "path: /p/a");
    assert_eq!(rows(json!({"path": "/p/link"}), &["/p/.git/config"]), "  │ /p/.git/config");
}

#[test]
fn precedent_says_what_the_earlier_calls_had_in_common() {
    let last = json!({ "request": RequestId { seq: 1, nonce: 1 }, "by": "ben", "at": NOW, "reason": "No", "same_call": false });
    let state = json!({ "precedent": { "approved": 3, "rejected": 1, "last_rejection": last } });
    for (sent, all, another) in [
        (r#"{"tool": "pay", "arguments": {"amount": 5}}"#, "Calls of pay, with any arguments", "call of pay"),
        (
            r#"{"tool": "Bash", "arguments": {"command": "git push -f"}}"#,
            "Calls of git push, with any arguments",
            "call of git push",
        ),
        (r#"{"title": "Ship?"}"#, "Requests with this title", "request with this title"),
    ] {
        let card = card(&request_with(sent, state.clone()));
        assert_eq!(card.precedent.unwrap().to_string(), format!("{all}: 3 approved, 1 rejected"));
        assert_eq!(card.last_rejection.unwrap().to_string(), format!("ben rejected another {another}: “No”"));
    }
}
