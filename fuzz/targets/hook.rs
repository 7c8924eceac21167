//! What a coding agent gives its hook. Rules must see the very arguments that the agent will run.

#![no_main]
#![allow(dead_code)]

// The parser is private to its crate, so it is compiled again here.
#[path = "../../crates/gate/src/hooks/event.rs"]
mod event;
#[path = "../../crates/gate/src/json.rs"]
mod json;

use event::{Answer, Event, Moment};
use sayso_gate::{Error, Place, Result, hooks::CodingAgent};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let refusal = match Event::parse(input) {
        Err(error) => error.refusal(),
        Ok(event) => {
            event.call_id();
            event.outcome(CodingAgent::Gemini);
            if let Ok(whole) = serde_json::from_str::<Value>(input)
                && whole["tool_input"].is_object()
                && event.moment == Moment::Before
                && event.tool != "apply_patch"
            {
                assert_eq!(serde_json::from_str::<Value>(event.arguments().text()).unwrap(), whole["tool_input"]);
            }
            event.tool
        }
    };
    for agent in CodingAgent::ALL {
        let answer = Answer::Deny(refusal.clone()).text(agent);
        assert!(serde_json::from_str::<Value>(&answer).unwrap().is_object() && answer.contains(r#":"deny""#));
    }
});
