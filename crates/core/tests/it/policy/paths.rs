use super::*;

const PROJECT: &str = r#"rules = [
    { tool = "Edit", path = "./**", mode = "run" },
    { tool = "*", path = "/tmp/*.log", mode = "run" },
    { tool = "Bash", command = "cat *", path = "./**", mode = "run" },
    { tool = "Bash", command = "> *", path = "./**", mode = "run" },
    { tool = "*", path = "**/.env{,.*}", mode = "hold" },
    { tool = "*", path = "~/.ssh/", mode = "deny" },
]"#;

fn touching(tool: &str, line: Option<&str>, paths: &[&str]) -> Handling {
    let context = json!({"home": "/home/ana", "project": "/home/ana/a[p]p", "cwd": "/home/ana/a[p]p", "paths": paths});
    let sent = json!({"tool": tool, "arguments": {"command": line}, "context": context});
    handling(&compile(PROJECT), &call(&sent.to_string()))
}

#[test]
fn run_rules_must_cover_every_path() {
    let edit = |paths| touching("Edit", None, paths);
    assert_eq!(edit(&["/home/ana/a[p]p", "/home/ana/a[p]p/src/.hidden", "src/a.rs", "/tmp/a.log"]), Handling::Allowed);
    assert_eq!(edit(&["src/a.rs", "/etc/passwd"]), Handling::Held);
    assert_eq!(edit(&["/home/ana/a[p]p2/a"]), Handling::Held);
    assert_eq!(edit(&["/home/ana/a[p]p/../.bashrc"]), Handling::Held);
    assert_eq!(edit(&["/tmp/deep/a.log"]), Handling::Held);
    assert_eq!(edit(&[]), Handling::Held);
}

#[test]
fn one_path_in_any_case_is_enough_to_hold_or_deny() {
    let edit = |paths| touching("Edit", None, paths);
    assert_eq!(edit(&["a.rs", "deep/.ENV.local"]), Handling::Held);
    assert_eq!(edit(&["a.rs", "/home/ana/.SSH"]), Handling::Denied);
    assert_eq!(edit(&["..//./.ssh/id"]), Handling::Denied);
    assert_eq!(edit(&["~/.ssh/id"]), Handling::Denied);
    assert_eq!(edit(&["a.environment"]), Handling::Allowed);
}

#[test]
fn a_shell_line_needs_its_commands_covered_too() {
    let bash = |line, paths| touching("Bash", Some(line), paths);
    assert_eq!(bash("cat a > b", &["a", "b"]), Handling::Allowed);
    assert_eq!(bash("cat", &[]), Handling::Allowed);
    assert_eq!(bash("cat a > /etc/b", &["a", "/etc/b"]), Handling::Held);
    assert_eq!(bash("sh /tmp/a.log", &["/tmp/a.log"]), Handling::Held);
    assert_eq!(bash("cat a $HOME/.ssh/id", &["a"]), Handling::Held);
    assert_eq!(bash("cat .{env,x}", &[]), Handling::Held);
}

#[test]
fn a_rule_without_the_facts_that_it_needs_counts_against_the_call() {
    let policy = r#"rules = [{ tool = "write", path = "~/.ssh/**", mode = "deny" }]"#;
    let denied = |why| format!("denied: rule write on `~/.ssh/**` may deny it, and the call came without its {why}");
    check(policy, r#"{"tool": "write", "impact": 0}"#, &denied("paths"));
    check(policy, r#"{"tool": "write", "impact": 0, "context": {"paths": ["/a"]}}"#, &denied("home or project folder"));
}

#[test]
fn windows_paths_are_matched_with_slashes() {
    let sent = json!({"tool": "Edit", "context": {"home": r"C:\Users\ana", "project": r"C:\app", "paths": [r"\\?\C:\app\src\a.rs"]}});
    check(PROJECT, &sent.to_string(), "allowed: rule Edit lets it run");
}
