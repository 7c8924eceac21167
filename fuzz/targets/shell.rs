//! A line of shell. Quoting it for `bash -c` must not get a denied command through.

#![no_main]

use std::sync::{Arc, LazyLock};

use sayso_core::{
    policy::{Call, Compiled, Facts, verdict},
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

fn is_denied(line: &str) -> bool {
    let sent = json!({"tool": "Bash", "arguments": {"command": line}}).to_string();
    let call = Call::new(Arc::new(serde_json::from_str(&sent).unwrap()));
    let shape = call.shape();
    assert!(shape.chars().count() <= 200 && !shape.contains(char::is_control));
    verdict(&POLICY, None, &call, &Facts::default()).status == Status::Denied
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    Line::parse(line).operands();
    if is_denied(line) {
        assert!(is_denied(&format!("sudo bash -c ' {}'", line.replace('\'', r"'\''"))));
    }
});
