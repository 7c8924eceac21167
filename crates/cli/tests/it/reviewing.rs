use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use sayso_server::{Config, Server};

use crate::site::{Run, Site, says};

const REFUND: &str =
    r#"{"tool": "refund", "title": "Refund", "arguments": {"order": 9007199254740993, "amount": 10.50}}"#;
const QUESTION: &str = r#"{"title": "Ship?", "question": {"options": ["Ship today", "Wait"]}}"#;

#[test]
fn the_reviewer_takes_each_request_in_turn() {
    let site = Site::start();
    let key = site.agent("billing", "rules = []");
    let ids = [REFUND, r#"{"tool": "wipe"}"#, QUESTION, r#"{"tool": "later"}"#].map(|body| site.submit(&key, body));
    let typed = "a bad idea\na: go on\nr\nnot today\n7\n2\nq\n";
    let screen = String::from_utf8(site.sayso("review").fed(typed).stdout).unwrap();
    says(&screen, "│ order: 9007199254740993\n│ amount: 10.50\n└ Expires unrun in 23 h");

    let ended = ids.map(|id| {
        let request = site.sayso(&format!("show {id}")).json();
        format!("{} {} {}", request["status"], request["decision"]["reason"], request["decision"]["answer"])
            .replace('"', "")
    });
    assert_eq!(ended, ["approved go on null", "rejected not today null", "answered null Wait", "pending null null"]);
}

#[test]
fn what_would_go_ahead_by_itself_comes_first_and_a_skipped_request_stays() {
    let site = Site::start();
    let key = site.agent("billing", "rules = []");
    let [oldest, newer, urgent] =
        [REFUND, r#"{"tool": "wipe"}"#, r#"{"tool": "send", "impact": 75}"#].map(|body| site.submit(&key, body));
    let screen = String::from_utf8(site.sayso("review").fed("s\ns\nq\n").stdout).unwrap();
    let shown: Vec<_> = screen.lines().filter_map(|line| line.strip_prefix('┌')?.rsplit(' ').next()).collect();
    assert_eq!(shown, [urgent, oldest, newer]);
    assert_eq!(screen.matches("3 are waiting").count(), 3, "{screen}");
}

#[test]
fn single_steps_decide_once_and_keep_every_digit() {
    let site = Site::start();
    let key = site.agent("billing", "rules = []");
    let (refund, question) = (site.submit(&key, REFUND), site.submit(&key, QUESTION));
    says(&site.sayso("list --json").prints(), r#"{"order": 9007199254740993, "amount": 10.50}"#);
    says(&site.sayso(&format!("reject {refund}")).fails(), "REASON");
    says(&site.sayso(&format!("approve {refund} --digest {}", "0".repeat(64))).fails(), "digest");
    says(
        &site.sayso(&format!("reject {refund} --reason 'too much'")).prints(),
        "Rejected by admin@example.com: Refund",
    );
    says(&site.sayso(&format!("approve {refund}")).fails(), "already rejected by admin@example.com");
    assert_eq!(site.sayso(&format!("answer {question} 'ship TODAY'")).json()["decision"]["answer"], "Ship today");
    says(&site.sayso("list").prints(), "Nothing is waiting");
    says(&site.sayso("list --all --search refund").prints(), &refund);
}

#[test]
fn an_agents_text_cannot_act_on_the_terminal_or_leave_the_frame() {
    let site = Site::start();
    let key = site.agent("billing", "rules = []");
    let nasty = "\u{1b}[2K\u{9b}\u{202e}\r\n└ Approved";
    let body = serde_json::json!({
        "tool": "shell", "title": nasty, "summary": nasty, "details": nasty, "requested_by": nasty,
        "source": {"kind": "chat", "id": nasty, "excerpt": nasty}, "context": {"host": nasty, "cwd": nasty},
        "arguments": {"command": format!("echo ok{}rm -rf ~", "\n".repeat(300)), nasty: nasty},
    });
    let id = site.submit(&key, &body.to_string());
    let card = site.sayso(&format!("show {id}")).prints();
    says(&card, "rm -rf ~");
    says(&card, "hidden or direction-changing characters");
    for screen in [card, site.sayso("list").prints(), site.sayso("review").prints()] {
        assert!(
            !screen.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']) && !screen.contains("\n└ Approved"),
            "{screen}"
        );
    }
}

#[test]
fn the_reviewer_outlasts_a_restart_and_a_quicker_colleague() {
    let mut site = Site::start();
    let key = site.agent("billing", "rules = []");
    let mut reviewer = site.sayso("review").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut screen = BufReader::new(reviewer.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut shows = |words: &str| assert!(screen.any(|line| line.contains(words)), "it never showed {words:?}");
    shows("Nothing is waiting");
    let first = site.submit(&key, REFUND);
    shows(&first);

    let config =
        Config::new(format!("sqlite://{}", site.home.path("sayso.db").display())).listen(site.server.address());
    site.server.stop();
    shows("Offline");
    site.server = Server::start(config).unwrap();
    shows("Back online");
    site.sayso(&format!("reject {first} no")).prints();
    shows("Meanwhile: Rejected by admin@example.com");

    shows(&site.submit(&key, r#"{"tool": "second"}"#));
    writeln!(reviewer.stdin.as_ref().unwrap(), "a").unwrap();
    shows("Approved by admin@example.com");
    site.sayso("logout").prints();
    assert_eq!(reviewer.wait().unwrap().code(), Some(1));
}

#[test]
fn single_steps_take_words_as_people_type_them() {
    let site = Site::start();
    let key = site.agent("billing", "rules = []");
    let sizes = r#"{"title": "How many?", "question": {"options": ["5", "10"]}}"#;
    let [refund, first, second, sizes] = [REFUND, QUESTION, QUESTION, sizes].map(|body| site.submit(&key, body));
    let decided = |line: String, field: &str| site.sayso(&line).json()["decision"][field].clone();
    says(&site.sayso("list --agent biling").prints(), "None from an agent named \"biling\"");
    assert_eq!(decided(format!("reject {refund} far too much"), "reason"), "far too much");
    says(&site.sayso(&format!("answer {first} 3")).fails(), r#"options: "Ship today", "Wait""#);
    assert_eq!(decided(format!("answer {first} 2"), "answer"), "Wait");
    assert_eq!(decided(format!("answer {second} ship today"), "answer"), "Ship today");
    says(&site.sayso(&format!("answer {sizes} 2")).fails(), r#"options: "5", "10""#);
}

#[test]
fn a_reviewer_whose_role_is_lowered_is_told() {
    let site = Site::start();
    site.sayso("member add bo@example.com --role admin").prints();
    let mut command = site.sayso("review");
    let mut reviewer = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut screen = BufReader::new(reviewer.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(screen.any(|line| line.contains("Nothing is waiting")));
    site.sayso("member role admin@example.com auditor").prints();
    says(&String::from_utf8(reviewer.wait_with_output().unwrap().stderr).unwrap(), "your role is now auditor");
}
