use std::fs;

use serde_json::Value;

use super::{finish, start};
use crate::site::{Run, Site, says};

const CLAUDE: &str = ".claude/settings.json";

fn with_settings(path: &str, content: &str) -> Site {
    let site = Site::start();
    fs::create_dir_all(site.home.path(path).parent().unwrap()).unwrap();
    site.home.write(path, content);
    site
}

#[test]
fn each_agent_is_set_to_wait_long_and_to_fail_closed() {
    let site = Site::start();
    for (agent, file, hook, switch, timeout) in [
        ("claude", CLAUDE, "/hooks/PreToolUse/0/hooks/0", r#""onFailure":"block""#, 90_060),
        ("codex", ".codex/hooks.json", "/hooks/PreToolUse/0/hooks/0", r#""onFailure":"block""#, 90_060),
        ("gemini", ".gemini/settings.json", "/hooks/BeforeTool/0/hooks/0", "exit 2", 90_060_000),
        ("cursor", ".cursor/hooks.json", "/hooks/preToolUse/0", r#""failClosed":true"#, 90_060),
    ] {
        says(&site.sayso(&format!("connect {agent}")).prints(), "starter policy");
        let written = site.home.read(file);
        let hook = written.parse::<Value>().unwrap().pointer(hook).unwrap().clone();
        says(&hook.to_string(), switch);
        says(&hook.to_string(), &format!("hook {agent} --profile {agent} --timeout 25h"));
        assert_eq!(hook["timeout"], timeout);
        assert!(!written.contains("sayso_"), "a credential is in {written}");
    }
    let listed = site.home.sayso("connect").json();
    assert_eq!(listed["agents"].as_array().unwrap().iter().filter(|agent| agent["connected"] == true).count(), 4);
}

#[test]
fn the_rest_of_the_users_file_stays_as_it_was() {
    let theirs = "{\r\n\t// Mine\r\n\t\"zoom\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t\
        {\"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]}\r\n\t\t]\r\n\t}\r\n}\r\n";
    for theirs in [format!("\u{feff}{theirs}"), "{\n  \"model\": \"opus\"\n}\n".into()] {
        let site = with_settings("dotfiles/claude.json", &theirs);
        fs::create_dir(site.home.path(".claude")).unwrap();
        std::os::unix::fs::symlink("../dotfiles/claude.json", site.home.path(CLAUDE)).unwrap();
        site.sayso("connect Claude-Code").prints();
        let connected = site.home.read("dotfiles/claude.json");
        says(&connected, "hook claude");

        says(&site.sayso("connect claude").prints(), "was already connected");
        assert_eq!(site.home.read(CLAUDE), connected);
        assert_eq!(site.sayso("agent list").json()["agents"][0]["keys"].as_array().unwrap().len(), 1);
        site.home.sayso("connect claude --only-prompt").prints();
        assert_eq!(site.home.read(CLAUDE).replace(" --only-prompt", ""), connected);

        site.home.sayso("disconnect claude").prints();
        assert_eq!(site.home.read("dotfiles/claude.json"), theirs);
    }
}

#[test]
fn nothing_is_installed_that_could_not_work() {
    for (broken, cause) in [("{\"a\": [1}", "line 1"), ("{\"hooks\": []}", "not an object")] {
        let site = with_settings(CLAUDE, broken);
        says(&site.sayso("connect claude").fails(), cause);
        assert_eq!(site.home.read(CLAUDE), broken);
    }
    let site = with_settings(CLAUDE, "{}");
    says(&site.home.sayso("connect claude").fails(), "no Sayso server is set up");
    says(&site.sayso_as("sayso_agent_wrong", "connect claude").fails(), "no hook was installed");
    assert_eq!(site.home.read(CLAUDE), "{}");
}

#[test]
fn the_doctor_proves_the_path_and_names_what_breaks_it() {
    let site = Site::start();
    site.sayso("connect claude --name coder").prints();
    for decision in ["approve ID", "reject ID --reason Seen"] {
        let doctor = start(&mut site.home.sayso("doctor claude"), "");
        site.decide("sayso_doctor", decision);
        let (code, output, _) = finish(doctor);
        assert!(code == 0 && output.contains("and the hook said so"), "{output}");
    }
    says(&site.home.sayso("doctor claude --timeout 1s").fails(), "nobody decided");

    let fault = || site.home.sayso("doctor --no-request").fails();
    let sound = site.home.read(CLAUDE);
    site.home.write(CLAUDE, sound.replace("\"block\"", "\"continue\""));
    says(&fault(), "may fail open");
    site.home.write(CLAUDE, sound.replacen('{', "{\"disableAllHooks\": true,", 1));
    says(&fault(), "switches the hook off");
    site.home.write(CLAUDE, sound);
    site.sayso("agent pause coder").prints();
    says(&fault(), "is paused");
}

#[test]
fn what_was_written_on_one_line_comes_back_as_it_was() {
    let site = with_settings(CLAUDE, "");
    for theirs in [
        "{}\n",
        r#"{"a":1}"#,
        r#"{ "a": 1, "b": {"c": [1,2]} }"#,
        "{\n  \"hooks\": {\"Stop\": [{\"hooks\": []}]}\n}\n",
        "{\n  \"hooks\": {\n    \"PreToolUse\": [{\"matcher\":\"x\",\"hooks\":[]}]\n  }\n}\n",
    ] {
        site.home.write(CLAUDE, theirs);
        site.sayso("connect claude").prints();
        site.home.sayso("doctor claude --no-request").prints();
        site.home.sayso("disconnect claude").prints();
        assert_eq!(site.home.read(CLAUDE), theirs);
    }
}
