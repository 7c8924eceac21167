//! The server that `sayso mcp` is when it has none to gate: two tools with which a model asks of its own accord.

use sayso_core::{
    policy::Category,
    request::{Claimed, Impact, Question, Submission},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::message::{INVALID_PARAMS, METHOD_NOT_FOUND, Message, UNSUPPORTED_VERSION};
use crate::{Error, Result};

const STATELESS_VERSION: &str = "2026-07-28";
const HANDSHAKE_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const INSTRUCTIONS: &str = "Call request_approval before anything that is costly, public or hard to undo, and go ahead \
    only if it says so. Call ask_human when a choice is the user's to make.";

/// Answers any request but a call of one of the tools.
pub(super) fn answer(request: &Message) -> String {
    let info = json!({"name": "sayso", "title": "Sayso", "version": env!("CARGO_PKG_VERSION")});
    let cacheable = |mut result: Value| {
        if request.version().is_some() {
            (result["ttlMs"], result["cacheScope"]) = (3_600_000.into(), "public".into());
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": info});
        }
        request.result(&result)
    };
    match request.method.as_str() {
        _ if request.version().is_some_and(|version| version != STATELESS_VERSION) => request.error_from(&json!({
            "code": UNSUPPORTED_VERSION,
            "message": "Unsupported protocol version",
            "data": {"supported": [STATELESS_VERSION], "requested": request.version()},
        })),
        "initialize" => {
            let asked =
                request.params.get::<String>("protocolVersion").filter(|it| HANDSHAKE_VERSIONS.contains(&&**it));
            request.result(&json!({
                "protocolVersion": asked.as_deref().unwrap_or(HANDSHAKE_VERSIONS[0]),
                "capabilities": {"tools": {}},
                "serverInfo": info,
                "instructions": INSTRUCTIONS,
            }))
        }
        "server/discover" => cacheable(
            json!({"supportedVersions": [STATELESS_VERSION], "capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}),
        ),
        "tools/list" => cacheable(json!({"tools": tools()})),
        "ping" => request.result(&json!({})),
        "tools/call" => request.error(INVALID_PARAMS, "The tools are request_approval and ask_human."),
        _ => request.error(METHOD_NOT_FOUND, "Method not found"),
    }
}

pub(super) fn has_tool(name: &str) -> bool {
    matches!(name, "request_approval" | "ask_human")
}

fn tools() -> Value {
    let text = |description: &str| json!({"type": "string", "description": description});
    let texts = |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
    let suggested = Category::suggested().iter().map(Category::as_str).collect::<Vec<_>>().join(", ");
    let impact = json!({
        "type": "integer", "minimum": 0, "maximum": 100,
        "description": "What is at stake if this is a mistake. 0: nothing. 40: easily undone. 70: costly to undo. \
            90 and up: cannot be undone, or harms others.",
    });
    json!([
        {
            "name": "request_approval",
            "title": "Request approval",
            "description": "Ask for permission before you act, and wait for the decision. It does not carry the action \
                out: if it is approved, do exactly what you described, once.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "title": text("The action in one line. Put no secrets here."),
                    "summary": text("What would change. Put no secrets here."),
                    "details": text("Markdown: the exact command, text or amounts, and why."),
                    "impact": impact,
                    "categories": texts(&format!("Those that apply, of: {suggested}.")),
                },
                "required": ["title", "summary", "impact"],
                "additionalProperties": false,
            },
        },
        {
            "name": "ask_human",
            "title": "Ask a person",
            "description": "Ask a person a question, and wait for the answer.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "question": text("The question in one line."),
                    "details": text("Markdown: what they need to know to answer."),
                    "options": texts("Answers to choose from. Leave it out for an open question."),
                    "allow_text": {"type": "boolean", "description": "Take free text as well as the options."},
                    "fallback": text("The option to pick if nobody answers in time."),
                    "impact": impact,
                },
                "required": ["question"],
                "additionalProperties": false,
            },
        },
    ])
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Approval {
    title: String,
    summary: Option<String>,
    details: Option<String>,
    impact: Option<Impact>,
    categories: Option<Vec<Category>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    question: String,
    details: Option<String>,
    options: Option<Vec<String>>,
    allow_text: Option<bool>,
    fallback: Option<String>,
    impact: Option<Impact>,
}

pub(super) fn submission(tool: &str, arguments: &str) -> Result<Submission> {
    let unreadable = Error::cannot(format!("read the arguments of {tool}"));
    if tool == "ask_human" {
        let Asked { question: title, details, options, allow_text, fallback, impact } =
            serde_json::from_str(arguments).map_err(unreadable)?;
        let question = Some(Question { options, allow_text, fallback });
        return Ok(Submission { title: Some(title), details, question, impact, ..Submission::default() });
    }
    let Approval { title, summary, details, impact, categories } =
        serde_json::from_str(arguments).map_err(unreadable)?;
    Ok(Submission { title: Some(title), summary, details, impact, categories, ..Submission::default() })
}

pub(super) fn result(call: &Message, ruling: &Claimed) -> String {
    let Claimed { run, status, reason, answer, message, .. } = ruling;
    call.result(&json!({
        "content": [{"type": "text", "text": message}],
        "structuredContent": {"go_ahead": run, "status": status, "reason": reason, "answer": answer, "message": message},
        "isError": !run && answer.is_none(),
    }))
}
