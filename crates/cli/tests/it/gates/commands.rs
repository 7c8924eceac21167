use super::{finish, start};
use crate::site::{Home, Run, Site, says};

#[test]
fn an_approved_command_has_the_terminal_and_gives_its_own_exit_code() {
    let site = Site::start();
    let key = site.agent("script", "rules = []");
    let run = start(&mut site.sayso_as(&key, r#"run -- sh -c 'cat; echo " key=$SAYSO_TOKEN"; exit 3'"#), "input");
    let request = site.decide("exit 3", "approve ID");
    assert_eq!(request["title"], "Run a command");
    assert_eq!(request["arguments"]["cwd"], request["context"]["cwd"]);

    let (code, output, said) = finish(run);
    assert_eq!((code, output.as_str()), (3, "input key=\n"));
    says(&said, "sayso: Approved by admin@example.com.");
    assert_eq!(site.find("approved", "exit 3")["outcome"]["result"], "failed");
}

#[test]
fn a_command_that_is_not_permitted_exits_77_and_one_with_no_answer_69() {
    let site = Site::start();
    let key = site.agent("script", r#"rules = [{ tool = "shell", command = "rm *", mode = "deny" }]"#);
    let run = |line: &str| start(&mut site.sayso_as(&key, line), "");
    let rejected = run("run touch ran");
    site.decide("touch", "reject ID --reason 'No\u{1b}[2K way'");
    let (code, _, said) = finish(rejected);
    assert!(code == 77 && said.contains("Rejected by") && !said.contains('\u{1b}'), "{said:?}");
    assert_eq!(finish(run("run --impact 0 -- rm agent.toml")).0, 77);

    assert_eq!(finish(run("run --timeout 1s -- touch ran")).0, 69);
    site.find("withdrawn", "touch");
    let (code, _, said) = finish(start(&mut site.home.sayso("run -- touch ran"), ""));
    assert!(code == 69 && said.contains("no Sayso server is set up"), "{said}");
    assert!(!site.home.path("ran").exists() && site.home.path("agent.toml").exists());

    assert_eq!(finish(run("run --impact 0 -- no-such-program")).0, 127);
}

#[test]
fn only_the_answer_to_a_question_is_printed() {
    let site = Site::start();
    let key = site.agent("script", "rules = []");
    let ask = |line: &str| start(&mut site.sayso_as(&key, line), "");
    let answered = ask("ask 'Ship it?' --option Today --option Monday");
    site.decide("Ship it?", "answer ID Monday");
    let (code, output, _) = finish(answered);
    assert_eq!((code, output.as_str()), (0, "Monday\n"));

    let key = site.agent("hasty", r#"ask_timeout = "1s""#);
    let ask = |line: &str| start(&mut site.sayso_as(&key, line), "");
    let unanswered = [ask("ask Rename? --option Yes --option No --fallback No"), ask("ask Colour?")];
    let ended = unanswered.map(finish).map(|(code, output, _)| (code, output));
    assert_eq!(ended, [(0, "No\n".into()), (77, String::new())]);
}

#[test]
fn the_sample_agent_does_what_is_approved_and_nothing_else() {
    let site = Site::start();
    let demo = start(&mut site.sayso_as(&site.agent("sample", "rules = []"), "demo"), "");
    let shop = site.decide("issue_refund", "approve ID")["context"]["cwd"].as_str().unwrap().to_owned();
    site.decide("edit_file", "approve ID");
    site.decide("delete_file", "reject ID --reason 'We need it'");
    site.find("pending", "What should");
    let read = |name: &str| std::fs::read_to_string(format!("{shop}/{name}")).unwrap();
    says(&read("refunds.csv"), "9007199254740993,10.50");
    says(&read("checkout.toml"), "idempotency_keys = true");
    says(&read("retry-queue.log"), "retrying");

    site.decide("What should", "answer ID 'Call them'");
    let (code, output, _) = finish(demo);
    assert!(code == 0 && output.contains("We need it") && output.contains("Call them"), "{output}");
    assert!(!std::path::Path::new(&shop).exists());
}

#[test]
fn the_demo_needs_no_server() {
    let output = Home::new().sayso("demo").fed("a\n\nr\nNot now\na\n\n1\n\n");
    says(&String::from_utf8_lossy(&output.stdout), "Refunded 10.50 on order 9007199254740993");
    assert!(output.status.success());
}
