//! A message from an MCP client. A server must read what is passed on as the gate did, and as one message.

#![no_main]
#![allow(dead_code)]

// The parser is private to its crate, so it is compiled again here.
#[path = "../../crates/gate/src/json.rs"]
mod json;
#[path = "../../crates/gate/src/mcp/message.rs"]
mod message;

use message::Message;
use serde_json::{Value, value::RawValue};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let parsed = Message::parse(bytes);
    let (Ok(Message { text, .. }) | Err(text)) = &parsed;
    assert!(!text.contains(['\n', '\r']) && serde_json::from_str::<&RawValue>(text).is_ok());
    if let (Ok(message), Ok(read)) = (&parsed, serde_json::from_str::<Value>(text)) {
        assert_eq!(read["method"].as_str().unwrap_or_default(), message.method);
        if message.method == "tools/call" {
            assert_eq!(read["params"]["name"].as_str(), message.params.get::<String>("name").as_deref());
            assert_eq!(read["params"].get("arguments").cloned(), message.params.get::<Value>("arguments"));
        }
    }
});
