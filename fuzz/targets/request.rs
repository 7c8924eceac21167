//! A request's body. What is accepted is stored without change, and is drawn as text that a terminal only prints.

#![no_main]

use std::sync::Arc;

use sayso_core::{
    arguments::parse_body,
    card::{Preview, safe_line},
    policy::Call,
    request::Submission,
};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let Ok(sent) = parse_body::<Submission>(body) else { return };
    if sent.check().is_err() {
        return;
    }
    let stored = serde_json::to_string(&sent).unwrap();
    let read: Submission = parse_body(stored.as_bytes()).unwrap();
    assert!(read == sent && read.is_repeated_by(&sent));
    if let Some(arguments) = &sent.arguments {
        assert!(str::from_utf8(body).unwrap().contains(arguments.text()));
    }
    let preview = Preview::of(&sent).map(|preview| preview.text.to_string()).unwrap_or_default();
    for line in [safe_line(sent.heading()), preview] {
        assert!(!line.contains(|c: char| c.is_control() && c != '\t' || c == '\u{202e}'), "{line:?}");
    }
    Call::new(Arc::new(sent)).shape();
});
