use std::process::Child;

use serde_json::{Value, json};

use super::{finish, start};
use crate::site::{Run, Site, says};

const AGENTS: [&str; 4] = ["claude", "codex", "gemini", "cursor"];
const READS: &str = r#"rules = [{ tool = "Read", mode = "run" }]"#;

fn event(name: &str, tool: &str, input: Value) -> Value {
    json!({"hook_event_name": name, "session_id": "s1", "tool_use_id": "t1", "tool_name": tool, "tool_input": input})
}

fn hook(site: &Site, key: &str, words: &str, input: &impl ToString) -> Child {
    start(&mut site.sayso_as(key, &format!("hook {words}")), &input.to_string())
}

/// What the hook printed, or null. It never fails, since agents would then run the tool.
fn answer(hook: Child) -> Value {
    let (code, output, said) = finish(hook);
    assert_eq!(code, 0, "{said}");
    if output.is_empty() { Value::Null } else { output.parse().unwrap() }
}

/// The reason of an answer that this agent takes for a refusal.
#[track_caller]
fn refusal(agent: &str, answer: Value) -> String {
    let specific = &answer["hookSpecificOutput"];
    let (decision, reason) = match agent {
        "gemini" => (&answer["decision"], &answer["reason"]),
        "cursor" => (&answer["permission"], &answer["agent_message"]),
        _ => (&specific["permissionDecision"], &specific["permissionDecisionReason"]),
    };
    assert_eq!(decision, "deny", "{agent}: {answer}");
    reason.as_str().unwrap().into()
}

#[test]
fn input_that_cannot_be_read_is_refused_in_each_agents_words() {
    let site = Site::start();
    let key = site.agent("coder", READS);
    let large = event("PreToolUse", "Read", json!({"text": "x".repeat(8 << 20)})).to_string();
    for agent in AGENTS {
        for (input, cause) in [
            ("", "is empty"),
            ("{\"tool_name\": ", "not a JSON object"),
            ("{}", "no tool_name"),
            (r#"{"tool_name": "Bash", "tool_name": "Read"}"#, "duplicate key"),
            (r#"{"tool_name": "Read", "tool_input": {"path": "/tmp/a", "path": "/etc"}}"#, "duplicate key"),
            (r#"{"tool_name": "Read it"}"#, "must not be empty or hold spaces"),
        ] {
            says(&refusal(agent, answer(hook(&site, &key, agent, &input))), cause);
        }
        let read = event("PreToolUse", "Read", json!({}));
        says(&refusal(agent, answer(hook(&site, &site.admin, agent, &read))), "only an agent's key");
        says(&refusal(agent, answer(hook(&site, &key, &format!("{agent} --profile gone"), &read))), "no profile");
    }
    says(&refusal("claude", answer(hook(&site, &key, "claude", &large))), "8 MiB");
}

#[test]
fn a_call_that_no_person_approved_leaves_the_agents_own_prompt() {
    let site = Site::start();
    let key = site.agent("coder", READS);
    let read = format!("\u{feff}{}\r\n", event("PreToolUse", "Read", json!({})));
    let answers = AGENTS.map(|agent| answer(hook(&site, &key, agent, &read)));
    assert_eq!(answers, [Value::Null, Value::Null, Value::Null, json!({"permission": "allow"})]);
    let only = answer(hook(&site, &key, "claude --only-prompt", &read));
    assert_eq!(only["hookSpecificOutput"]["permissionDecision"], "allow");
}

#[test]
fn after_an_approved_call_the_outcome_is_recorded_and_the_note_handed_on() {
    let site = Site::start();
    let key = site.agent("coder", "rules = []");
    let before = hook(&site, &key, "claude", &event("PreToolUse", "Bash", json!({"command": "make hunter2"})));
    site.decide("hunter2", "approve ID --note 'Once only'");
    assert_eq!(answer(before)["hookSpecificOutput"]["permissionDecision"], "allow");

    let mut after = event("PostToolUseFailure", "Bash", json!({"command": "make hunter2"}));
    after["error"] = "é".repeat(20_000).into();
    says(
        &answer(hook(&site, &key, "claude", &after))["hookSpecificOutput"]["additionalContext"].to_string(),
        "Once only",
    );
    let mut request = site.find("approved", "hunter2");
    assert_eq!(request["outcome"]["result"], "failed");
    assert_eq!(answer(hook(&site, &key, "claude", &after)), Value::Null);

    // An auditor sees all but these.
    (request["arguments"], request["context"]["paths"]) = (Value::Null, Value::Null);
    assert!(!request.to_string().contains("hunter2"), "{request}");
}

#[test]
fn a_search_that_would_print_a_secret_names_it_to_the_reviewer() {
    let site = Site::start();
    let key = site.agent("coder", r#"rules = [{ tool = "*", path = "**/.env", mode = "hold" }]"#);
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join(".env"), "TOKEN=hunter2").unwrap();
    let mut search = event("PreToolUse", "Bash", json!({"command": "grep -r TOKEN"}));
    search["cwd"] = json!(project.path());
    let waiting = hook(&site, &key, "claude", &search);
    let request = site.decide("grep -r", "reject ID --reason Private");
    says(&request["context"]["paths"].to_string(), "/.env");
    says(&refusal("claude", answer(waiting)), "Private");
}

#[test]
fn the_hook_answers_before_the_agent_would_give_up_on_it() {
    let site = Site::start();
    let waiting =
        hook(&site, &site.agent("coder", "rules = []"), "gemini --timeout 1s", &event("BeforeTool", "act", json!({})));
    says(&refusal("gemini", answer(waiting)), "nobody decided");
    assert!(site.find("withdrawn", "act")["gives_up_at"].is_string());
}

#[test]
fn a_hook_that_nobody_listens_to_takes_its_request_back() {
    let site = Site::start();
    let mut waiting = hook(&site, &site.agent("coder", "rules = []"), "codex", &event("PreToolUse", "act", json!({})));
    site.find("pending", "act");
    drop(waiting.stdout.take());
    waiting.wait().unwrap();
    site.find("withdrawn", "act");
}

#[test]
fn questions_go_to_the_reviewer_and_the_answers_to_the_model() {
    let site = Site::start();
    let key = site.agent("coder", "rules = []");
    let options =
        json!([{"label": "Postgres", "description": "A server"}, {"label": "SQLite", "description": "A file"}]);
    let input =
        json!({"questions": [{"question": "Which?", "options": options}, {"question": "Now?", "type": "yesno"}]});
    let ask = |agent, tool| {
        let asking = hook(&site, &key, agent, &event("PreToolUse", tool, input.clone()));
        says(&site.decide("Which?", "answer ID SQLite")["details"].to_string(), "**SQLite**: A file");
        site.decide("Now?", "answer ID 'After lunch'");
        answer(asking)
    };
    let updated = json!({"questions": input["questions"], "answers": {"Which?": "SQLite", "Now?": "After lunch"}});
    assert_eq!(ask("claude", "AskUserQuestion")["hookSpecificOutput"]["updatedInput"], updated);
    says(&refusal("gemini", ask("gemini", "ask_user")), "\"Now?\": admin@example.com answered: After lunch");
}

#[test]
fn a_call_that_cursor_hands_to_both_hooks_makes_one_request() {
    let site = Site::start();
    let key = site.agent("coder", r#"unlisted = "deny""#);
    let mut call = event("preToolUse", "Shell", json!({"command": "make"}));
    call["cursor_version"] = "3.2".into();
    says(&refusal("cursor", answer(hook(&site, &key, "claude", &call))), "Denied");

    site.sayso_as(&key, "connect cursor").prints();
    assert_eq!(answer(hook(&site, &key, "claude", &call)), json!({"permission": "allow"}));
    says(&refusal("cursor", answer(hook(&site, &key, "cursor", &call))), "Denied");
}
