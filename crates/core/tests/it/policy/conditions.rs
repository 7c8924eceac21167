use super::*;

fn policy(when: &str, mode: &str) -> String {
    format!("rules = [{{ tool = 'pay', mode = '{mode}', when = '''{when} ''' }}]")
}

/// The condition's answer, or why it has none.
fn answer(when: &str, arguments: &str) -> String {
    let sent = format!(r#"{{"tool": "pay", "impact": 5, "context": {{"branch": "main"}}, "arguments": {arguments}}}"#);
    let verdict = judge(&compile(&policy(when, "run")), None, &call(&sent), Facts::default());
    match verdict.because[0].split_once("cannot be checked: ") {
        Some((_, why)) if verdict.held => why.into(),
        _ => (!verdict.held).to_string(),
    }
}

#[test]
fn numbers_are_exact() {
    for (when, amount, expected) in [
        ("arguments.n <= 50", "50.00", true),
        ("arguments.n <= 50", "50.000000000000000000000000000000001", false),
        ("arguments.n <= 50", "5e1", true),
        ("arguments.n <= 50", "18446744073709551617", false),
        ("arguments.n == 9007199254740993", "9007199254740992", false),
        ("arguments.n == 9007199254740993", "9007199254740993.0", true),
        ("arguments.n + 0.2 == 0.3", "0.1", true),
        ("arguments.n * 3 - 1 > 9223372036854775807", "9223372036854775807", true),
        ("'é' != '' && arguments.n < 0.10000000000000000000001", "0.1", true),
        ("arguments.n >= -1.5 && -arguments.n > .5", "-1.5", true),
        ("double(arguments.n) <= 10.5", "\"10.50\"", true),
    ] {
        assert_eq!(answer(when, &format!(r#"{{"n": {amount}}}"#)), expected.to_string(), "{when} of {amount}");
    }
}

#[test]
fn texts_lists_and_the_request_can_be_tested() {
    let arguments = r#"{"to": ["ana@example.com", "Bo@EXAMPLE.com"], "note": null, "x-y": {"ok": true}}"#;
    for when in [
        "arguments.to.all(a, a.lowerAscii().endsWith('@example.com'))",
        "arguments.to.exists(a, arguments.to.all(b, size(a) >= b.size()) && a.startsWith('ana'))",
        "arguments.to[0].matches('^[a-z]+@') && arguments.to[1].contains('@')",
        "'ana@example.com' in arguments.to && 'note' in arguments && !(tool in ['a', context.branch])",
        "arguments.note == null && arguments.to != null && !has(arguments.cc)",
        "arguments['x-y'].ok ? impact < 10 : false",
        "context.branch == 'main' && size(categories) == 0 || arguments.never_read",
    ] {
        assert_eq!(answer(when, arguments), "true", "{when}");
    }
}

#[test]
fn a_missing_field_or_wrong_type_never_lets_a_call_run() {
    for value in ["5", "null", "[\"prod\"]", "{}", "true", "1e999999999"] {
        for when in ["arguments.env != 'prod'", "!(arguments.env == 'prod')", "!(arguments.env in ['prod'])"] {
            assert_eq!(answer(when, &format!(r#"{{"env": {value}}}"#)), "a value has the wrong type, or is too large");
        }
    }
    assert_eq!(answer("arguments.to.all(a, false)", r#"{"to": {}}"#), "a value has the wrong type, or is too large");
    assert_eq!(answer("arguments.n <= 50", r#"{"n": "5"}"#), "a value has the wrong type, or is too large");
    assert_eq!(answer("arguments.n <= 50 || true", "{}"), "a field that it needs is missing");
    assert_eq!(answer("requested_by != 'eve'", "{}"), "a field that it needs is missing");
    check(
        &policy("arguments.n > 50", "deny"),
        r#"{"tool": "pay", "impact": 0}"#,
        "denied: rule pay when `arguments.n > 50` may deny it, and a field that it needs is missing",
    );
}

#[test]
fn cost_is_bounded() {
    let list = json!({"list": vec![1; 2_000]}).to_string();
    assert_eq!(answer("arguments.list.all(a, a == 1)", &list), "true");
    let cubic = "arguments.list.all(a, arguments.list.all(b, arguments.list.all(c, true)))";
    assert_eq!(answer(cubic, &list), "it takes too many steps");
}

#[test]
fn a_bad_condition_is_refused_when_saved() {
    for (when, cause) in [
        ("arguments.n <= <= 5", "at line 1, column 16"),
        ("amount <= 50", "amount is not known; a condition can use arguments"),
        ("context.brnch == 'main'", "context has no field brnch"),
        ("arguments.n + 1", "must be true or false"),
        ("arguments.n / 2 < 1", "division is not exact"),
        ("arguments.a.beginsWith('x')", "beginsWith is not a function"),
        ("arguments.a.matches('(')", "unclosed group"),
        ("arguments.a.map(x, x) == []", "only with all and exists"),
        (&format!("{}true{}", "[".repeat(400), "]".repeat(400)), "ecursion"),
        (&format!("{}1 > 0", "1+".repeat(490)), "limit of 32"),
        (&format!("arguments{}", ".a".repeat(490)), "limit of 32"),
        (&"true || ".repeat(200), "limit of 1000 characters"),
    ] {
        let refusal = refusal(&policy(when, "run"));
        assert!(refusal.starts_with("rules[0].when: ") && refusal.contains(cause), "{refusal}");
    }
}
