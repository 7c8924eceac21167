//! JSON-RPC messages as the proxy sees them: text that is passed on as it came, and the few fields that it reads.

use sayso_core::arguments::check_json;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use crate::json::Object;

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const METHOD_NOT_FOUND: i32 = -32601;
pub(super) const INVALID_PARAMS: i32 = -32602;
pub(super) const INTERNAL_ERROR: i32 = -32603;
pub(super) const HEADER_MISMATCH: i32 = -32020;
pub(super) const UNSUPPORTED_VERSION: i32 = -32022;

pub(super) const TOOLS_CALL: &str = "tools/call";
pub(super) const CANCELLED: &str = "notifications/cancelled";
pub(super) const PROGRESS: &str = "notifications/progress";
pub(super) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// A message from a client that can be read in only one way.
#[derive(Clone, Debug)]
pub(super) struct Message {
    /// On one line.
    pub text: String,
    pub id: Option<Box<RawValue>>,
    /// Empty in a response.
    pub method: String,
    pub params: Object,
    /// `params._meta`.
    pub meta: Value,
}

impl Message {
    /// The error is the response that refuses the message.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let unreadable = |code, why: &str| refusal(None, code, why);
        let text = std::str::from_utf8(bytes).map_err(|_| unreadable(PARSE_ERROR, "it is not UTF-8"))?;
        let text = text.trim_start_matches('\u{feff}').trim();
        let Some(fields) = Object::parse(text) else {
            return Err(match serde_json::from_str::<&RawValue>(text) {
                Ok(_) => unreadable(INVALID_REQUEST, "it is not one JSON object, and batches are not taken"),
                Err(error) => unreadable(PARSE_ERROR, &format!("it is not JSON: {error}")),
            });
        };
        let message = Self {
            text: one_line(text),
            id: fields.raw("id").map(RawValue::to_owned),
            method: fields.get("method").unwrap_or_default(),
            params: fields.get("params").unwrap_or_default(),
            meta: Value::Null,
        };
        let message = Self { meta: message.params.get("_meta").unwrap_or_default(), ..message };
        let checked = message.params.check_size("arguments").and_then(|()| check_json(text));
        match checked.map_err(|problem| problem.detail).and_then(|()| message.check(&fields)) {
            Ok(()) => Ok(message),
            Err(why) => Err(refusal(message.id.as_deref().filter(|_| message.is_request()), INVALID_REQUEST, &why)),
        }
    }

    /// Refuses whatever a lenient server could take for a tool call that the gate did not see. Go's JSON, for one,
    /// matches keys in any letter case.
    fn check(&self, fields: &Object) -> Result<(), String> {
        const KNOWN: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];
        if let Some(key) = fields.keys().find(|key| !KNOWN.contains(key)) {
            return Err(format!("{key:.100} is not a field of JSON-RPC"));
        }
        if fields.raw("method").is_some() && (self.method.is_empty() || self.method.contains(char::is_control)) {
            return Err("its method is not a name".into());
        }
        if folded(self.method.trim()) != TOOLS_CALL {
            return Ok(());
        }
        if self.method != TOOLS_CALL || self.id.is_none() || self.params.get::<String>("name").is_none() {
            return Err("a tool call needs the method tools/call, an id and a tool's name".into());
        }
        let arguments = match self.params.raw("arguments") {
            Some(arguments) => Object::parse(arguments.get()).ok_or("a tool's arguments must be an object")?,
            None => Object::default(),
        };
        let disguised = |key: &&str| ["name", "arguments"].iter().any(|known| folded(key) == *known && key != known);
        // Options such as -c and -C really do differ in case alone.
        let mut names: Vec<_> = arguments.keys().filter(|key| key.len() > 2).map(folded).collect();
        names.sort_unstable();
        let twice = names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0].as_str());
        match self.params.keys().find(disguised).or(twice) {
            Some(key) => Err(format!("the key {key:.100} differs from another only in letter case")),
            None => Ok(()),
        }
    }

    pub fn is_request(&self) -> bool {
        self.id.is_some() && !self.method.is_empty()
    }

    /// The version that a request of the stateless generation carries.
    pub fn version(&self) -> Option<&str> {
        self.meta["io.modelcontextprotocol/protocolVersion"].as_str()
    }

    pub fn declares_tasks(&self) -> bool {
        self.meta["io.modelcontextprotocol/clientCapabilities"]["extensions"][TASKS_EXTENSION].is_object()
    }

    /// The same message with other parameters.
    pub fn with_params(&self, params: Object) -> Self {
        Self { text: one_line(&with_field(&self.text, "params", &params)), params, ..self.clone() }
    }

    pub fn with_id(&self, id: &str) -> Self {
        Self { text: with_field(&self.text, "id", &id), id: serde_json::value::to_raw_value(id).ok(), ..self.clone() }
    }

    pub fn result(&self, result: &impl Serialize) -> String {
        let mut result = Object::parse(&serde_json::to_string(result).unwrap_or_default()).unwrap_or_default();
        if self.version().is_some() && result.raw("resultType").is_none() {
            result = result.with("resultType", "complete");
        }
        envelope(self.id.as_deref()).with("result", &result).text()
    }

    pub fn error(&self, code: i32, message: &str) -> String {
        self.error_from(&json!({"code": code, "message": message}))
    }

    pub fn error_from(&self, error: &impl Serialize) -> String {
        envelope(self.id.as_deref()).with("error", error).text()
    }

    /// Answers a tool call that did not run, where the model will read it.
    pub fn tool_error(&self, text: &str) -> String {
        self.result(&json!({"content": [{"type": "text", "text": text}], "isError": true}))
    }
}

fn envelope(id: Option<&RawValue>) -> Object {
    Object::default().with("jsonrpc", "2.0").with("id", &id)
}

pub(super) fn refusal(id: Option<&RawValue>, code: i32, why: &str) -> String {
    let message = format!("Sayso refused this message: {why}. Nothing ran.");
    envelope(id).with("error", &json!({"code": code, "message": message})).text()
}

pub(super) fn notification(method: &str, params: &impl Serialize) -> String {
    Object::default().with("jsonrpc", "2.0").with("method", method).with("params", params).text()
}

pub(super) fn with_field(message: &str, key: &str, value: &impl Serialize) -> String {
    Object::parse(message).unwrap_or_default().with(key, value).text()
}

/// In JSON a line break is only ever white space. To a server that reads lines it would start another message.
pub(super) fn one_line(json: &str) -> String {
    if json.contains('\n') || json.contains('\r') { json.replace(['\n', '\r'], " ") } else { json.into() }
}

fn folded(text: &str) -> String {
    text.to_uppercase().to_lowercase()
}

/// An id or a progress token in one spelling, however a server writes it back.
pub(super) fn key(id: &RawValue) -> String {
    serde_json::from_str::<Value>(id.get()).map_or_else(|_| id.get().into(), |id| id.to_string())
}

/// What it takes to route a message from a server.
#[derive(Deserialize)]
pub(super) struct Peek<'a> {
    #[serde(borrow)]
    pub id: Option<&'a RawValue>,
    pub method: Option<String>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(borrow)]
    pub result: Option<&'a RawValue>,
    pub error: Option<Value>,
}

impl<'a> Peek<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn is_response(&self) -> bool {
        self.method.is_none() && (self.result.is_some() || self.error.is_some())
    }
}

/// The `result` of a response, or nothing much if it has none.
pub(super) fn result_of(response: &str) -> Object {
    Peek::of(response).and_then(|peek| Object::parse(peek.result?.get())).unwrap_or_default()
}
