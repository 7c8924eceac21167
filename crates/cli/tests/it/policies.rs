use crate::site::{Run, Site, says, text};

const POLICY: &str = "# Billing\nask_at = 60\nrules = [\n  { tool = \"read_*\", mode = \"run\" },\n]\n";

#[test]
fn a_policy_goes_from_a_file_and_back_however_it_was_saved() {
    let site = Site::start();
    site.agent("billing", "rules = []");
    site.home.write("p.toml", POLICY);
    says(&site.sayso("policy apply p.toml --agent billing --dry-run").prints(), "Nothing was saved");
    let applied = site.sayso("policy apply p.toml --agent billing").prints();
    says(&applied, "Saved version 2:\n  - ask_at goes from 70 to 60\n  - a rule is added: run read_*");

    let windows = format!("\u{feff}{}", POLICY.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16, site.sayso("policy get --agent billing").prints().into_bytes()] {
        site.home.write("p.toml", saved);
        says(&site.sayso("policy apply p.toml --agent billing").prints(), "Nothing changed");
    }
    says(&site.sayso("policy get --agent billing --version 1").prints(), "ask_at = 70");
    says(
        &site.sayso("policy versions --agent billing").prints(),
        "by admin@example.com\n  - ask_at goes from 70 to 60",
    );
}

#[test]
fn versions_are_found_beyond_the_first_page() {
    let site = Site::start();
    let rule = |n| format!("{{ tool = 'Bash', command = '{n:x>900}', mode = 'run' }},");
    let rules: String = (0..2000).map(rule).collect();
    site.agent("coder", "ask_at = 1");
    for ask_at in 2..=5 {
        site.home.write("p.toml", format!("ask_at = {ask_at}\nrules = [{rules}]"));
        site.sayso("policy apply p.toml --agent coder").prints();
    }
    let listed = site.sayso("policy versions --agent coder").json();
    let versions: Vec<_> = listed["versions"].as_array().unwrap().iter().map(|it| it["version"].clone()).collect();
    assert_eq!(versions, [5, 4, 3, 2, 1]);
    assert_eq!(site.sayso("policy get --agent coder --version 1").json()["ask_at"], 1);
    says(&site.sayso("policy get --agent coder --version 6").fails(), "no such version");
}

#[test]
fn a_mistake_that_only_the_server_can_see_has_its_line_too() {
    let site = Site::start();
    site.agent("billing", POLICY);
    site.home.write("p.toml", "[[rules]]\ntool = 'pay'\nmode = 'hold'\ncategory = 'spendng'");
    let said = site.sayso("policy apply p.toml --agent billing").fails();
    says(&said, "p.toml, line 4: ");
    says(&said, "the nearest is spending");
}

#[test]
fn a_trial_heeds_drafts_and_the_baseline() {
    let site = Site::start();
    site.agent("billing", POLICY);
    let trial = |options: &str| site.sayso(&format!("policy try --agent billing {options}")).prints();
    says(&trial("--tool read_file"), "allowed: it runs at once");
    says(&trial("--tool pay --impact 65"), "it waits 10m for a person, and then goes ahead");

    site.home.write("strict.toml", "rules = [{ tool = 'read_secret', mode = 'deny' }]");
    says(&trial("--tool read_secret --file strict.toml"), "denied");
    says(&trial("--tool read_secret --baseline-file strict.toml"), "(baseline)");
    site.sayso("policy apply strict.toml --baseline").prints();
    says(&trial("--tool read_secret"), "(baseline)");
    site.sayso("policy remove-baseline").prints();
    says(&trial("--tool read_secret"), "allowed");
}

#[test]
fn a_trial_finds_the_paths_that_a_gate_would() {
    let site = Site::start();
    site.agent("coder", "rules = [{ tool = '*', mode = 'run' }, { tool = '*', path = '~/.ssh/**', mode = 'deny' }]");
    let status = |call: &str| text(&site.sayso(&format!("policy try --agent coder {call}")).json()["status"]);
    assert_eq!(status("--tool Bash --command 'cat notes'"), "allowed");
    assert_eq!(status("--tool Bash --command 'cat ~/.ssh/key'"), "denied");
    assert_eq!(status(r#"--tool Read --arguments '{"file_path": ".ssh/key"}'"#), "denied");
    assert_eq!(status("--tool Read --path notes/../.ssh/key"), "denied");

    std::fs::create_dir(site.home.path("shop")).unwrap();
    site.home.write("shop/.env", "KEY=1");
    site.agent("searcher", "rules = [{ tool = '*', mode = 'run' }, { tool = '*', path = '**/.env', mode = 'deny' }]");
    let mut search = site.sayso("policy try --agent searcher --tool Bash --command 'grep -r KEY .'");
    assert_eq!(search.current_dir(site.home.path("shop")).json()["status"], "denied");
}

#[test]
fn approvals_lead_to_a_suggestion_that_can_be_replayed_and_adopted() {
    let site = Site::start();
    let key = site.agent("coder", "rules = []");
    for _ in 0..6 {
        let id = site.submit(&key, r#"{"tool": "Bash", "arguments": {"command": "cargo test"}}"#);
        site.sayso(&format!("approve {id}")).prints();
    }
    site.home.write("p.toml", "rules = [{ tool = 'Bash', mode = 'run' }]");
    says(&site.sayso("policy replay p.toml --agent coder").prints(), "6 fewer interruptions");
    says(&site.sayso("insights").prints(), "6 approved, 0 rejected");

    let key = text(&site.sayso("policy suggest --agent coder").json()["suggestions"][0]["key"]);
    says(&site.sayso(&format!("policy suggest --agent coder --adopt {key}")).prints(), "Saved version 2");
    says(&site.sayso("policy try --agent coder --tool Bash --command 'cargo test'").prints(), "allowed");
}
