//! A line of shell. Quoting it for `bash -c` must not get a denied command through.

#![no_main]

use std::sync::{Arc, LazyLock};

use sayso_core::{
    policy::{Call, Compiled, Facts, Verdict, verdict},
    request::Status,
    shell::Line,
};
use serde_json::json;

static POLICY: LazyLock<Compiled> = LazyLock::new(|| {
    let rules = json!([
        {"tool": "Bash", "mode": "run"},
        {"tool": "Bash", "command": "git * -n<n> a*b", "mode": "run"},
        {"tool": "Bash", "command": "git push --force *", "mode": "deny"},
        {"tool": "Bash", "command": "rm -rf", "mode": "deny"},
    ]);
    Compiled::new(serde_json::from_value(json!({"rules": rules})).unwrap()).unwrap()
});

fn judge(line: &str) -> Verdict {
    let sent = json!({"tool": "Bash", "arguments": {"command": line}}).to_string();
    let call = Call::new(Arc::new(serde_json::from_str(&sent).unwrap()));
    let shape = call.shape();
    assert!(shape.chars().count() <= 200 && !shape.contains(char::is_control));
    verdict(&POLICY, None, &call, &Facts::default())
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    Line::parse(line).operands();
    if judge(line).because.iter().any(|reason| reason.ends_with("denies it")) {
        let wrapped = format!("sudo bash -c ' {}'", line.replace('\'', r"'\''"));
        assert_eq!(judge(&wrapped).status, Status::Denied);
    }
});
