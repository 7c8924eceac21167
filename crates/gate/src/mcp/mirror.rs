//! The headers in which Streamable HTTP repeats parts of a message's body.

use std::collections::HashMap;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::message::{Message, TOOLS_CALL};
use crate::json::Object;

pub(super) const VERSION_HEADER: &str = "mcp-protocol-version";

/// The headers that a message of the stateless generation must come with.
pub(super) fn standard(message: &Message) -> HeaderMap {
    let name = ["name", "uri", "taskId"].iter().find_map(|field| message.params.get::<String>(field));
    let values =
        [(VERSION_HEADER, message.version()), ("mcp-method", Some(&message.method)), ("mcp-name", name.as_deref())];
    values.into_iter().filter_map(|(name, value)| Some((HeaderName::from_static(name), encode(value?)?))).collect()
}

/// A header that says something other than the body does. A gateway further on might believe the header.
pub(super) fn mismatch(message: &Message, headers: &HeaderMap) -> Option<HeaderName> {
    let differs =
        |name: &HeaderName, value: &HeaderValue| headers.get_all(name).iter().any(|sent| decode(sent) != decode(value));
    standard(message).iter().find(|(name, value)| differs(name, value)).map(|(name, _)| name.clone())
}

/// Which arguments each tool wants in headers as well. A client that speaks stdio does not send them.
#[derive(Default)]
pub(super) struct Parameters(HashMap<String, Vec<(HeaderName, Vec<String>)>>);

impl Parameters {
    /// Takes the result of `tools/list`.
    pub fn learn(&mut self, listed: &Object) {
        for tool in listed.get::<Vec<Value>>("tools").unwrap_or_default() {
            let mut marked = Vec::new();
            find_marked(&tool["inputSchema"], &[], &mut marked);
            self.0.insert(tool["name"].as_str().unwrap_or_default().into(), marked);
        }
    }

    pub fn headers(&self, message: &Message) -> HeaderMap {
        let tool = message.params.get::<String>("name").filter(|_| message.method == TOOLS_CALL);
        let value_at = |path: &[String]| {
            let (last, parents) = path.split_last()?;
            let parent = parents.iter().try_fold(message.params.get::<Object>("arguments")?, |it, key| it.get(key))?;
            encode(&parent.get::<String>(last).or_else(|| Some(parent.raw(last)?.get().into()))?)
        };
        let marked = tool.and_then(|tool| self.0.get(&tool)).into_iter().flatten();
        marked.filter_map(|(name, path)| Some((name.clone(), value_at(path)?))).collect()
    }
}

fn find_marked(schema: &Value, path: &[String], marked: &mut Vec<(HeaderName, Vec<String>)>) {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = [path, std::slice::from_ref(key)].concat();
        let name = property["x-mcp-header"].as_str().and_then(|name| format!("mcp-param-{name}").parse().ok());
        marked.extend(name.map(|name| (name, path.clone())));
        find_marked(property, &path, marked);
    }
}

fn encode(value: &str) -> Option<HeaderValue> {
    let is_plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && value.trim() == value;
    match is_plain && wrapped(value.as_bytes()).is_none() {
        true => value.parse().ok(),
        false => format!("=?base64?{}?=", BASE64_STANDARD.encode(value)).parse().ok(),
    }
}

fn decode(value: &HeaderValue) -> Option<Vec<u8>> {
    wrapped(value.as_bytes()).map_or(Some(value.as_bytes().into()), |encoded| BASE64_STANDARD.decode(encoded).ok())
}

fn wrapped(value: &[u8]) -> Option<&[u8]> {
    value.strip_prefix(b"=?base64?")?.strip_suffix(b"?=")
}
