use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use serde_json::Value;

use crate::site::{Home, Run, says, text};

/// A `sayso serve` that does not outlive its test.
struct Serving(Option<Child>, Value);

impl Serving {
    fn start(home: &Home, options: &str) -> Self {
        let mut command = home.sayso(&format!("serve --listen 127.0.0.1:0 --json {options}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let greeting = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(Some(child), serde_json::from_str(&greeting).unwrap())
    }

    /// Returns the log.
    fn terminate(mut self) -> String {
        let child = self.0.take().unwrap();
        std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).prints();
        let ended = child.wait_with_output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
        String::from_utf8(ended.stderr).unwrap()
    }

    fn sign_in(&self, home: &Home, invite: &Value) -> Value {
        let secret = text(invite).split_once('#').unwrap().1.to_owned();
        home.sayso(&format!("login '{}/join#{secret}'", text(&self.1["url"]))).json()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.0.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
    }
}

#[test]
fn an_empty_database_invites_its_first_admin_once_and_logs_no_secret() {
    let home = Home::new();
    let first = Serving::start(&home, "--admin Ana@Example.com --log debug");
    let signed_in = home.sayso(&format!("login ' {} '", text(&first.1["invite"]))).json();
    assert_eq!((&signed_in["me"]["email"], &signed_in["me"]["role"]), (&"ana@example.com".into(), &"admin".into()));
    says(&home.sayso(&format!("login '{}'", text(&first.1["invite"]))).fails(), "invite");

    let log = first.terminate();
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["level"].is_string()), "{log}");
    assert!(log.contains("/v1/sign-in") && !log.contains("sayso_invite_") && !log.contains("sayso_member_"), "{log}");
    assert!(Serving::start(&home, "").1["invite"].is_null());
}

#[test]
fn an_admin_with_no_device_gets_back_in_from_the_servers_command_line() {
    let home = Home::new();
    home.sayso("org create Acme --admin ana@example.com --database sqlite://a.db").json();
    let serving = Serving::start(&home, "--database sqlite://a.db");
    home.sayso("org create Other --admin bo@example.com --database sqlite://a.db").json();
    says(&home.sayso("org create ' other' --admin cy@example.com --database sqlite://a.db").fails(), "already");
    says(&home.sayso("org list --database sqlite://a.db").prints(), "Other");
    says(&home.sayso("org invite ana@example.com --database sqlite://a.db").fails(), "several organizations");
    let invited = home.sayso("org invite Ana@example.com --organization acme --database sqlite://a.db").json();
    assert_eq!(serving.sign_in(&home, &invited["invite"])["me"]["organization"], "Acme");
}

#[test]
fn a_backup_of_a_live_database_serves_and_replaces_nothing() {
    let home = Home::new();
    let live = Serving::start(&home, "--database sqlite://a.db");
    home.sayso("backup copy.db --database sqlite://a.db").prints();
    says(&home.sayso("backup copy.db --database sqlite://a.db").fails(), "exists");
    home.sayso("backup other.db --database sqlite://misspelt.db").fails();
    assert!(!home.path("misspelt.db").exists() && !home.path("other.db").exists());

    home.sayso("recover --database sqlite://copy.db").prints();
    let copy = Serving::start(&home, "--database sqlite://copy.db");
    assert_eq!(copy.sign_in(&home, &live.1["invite"])["me"]["role"], "admin");
}

#[test]
fn completions_and_man_pages_reach_every_subcommand() {
    let home = Home::new();
    says(&home.sayso("completions zsh").prints(), "--escalate-after");
    home.sayso("man pages").prints();
    says(&home.read("pages/sayso-audit-verify.1"), "head");
}
