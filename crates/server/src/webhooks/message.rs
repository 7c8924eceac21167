//! Which entries a webhook gets, and what is sent for each. Nothing here reads what needs `approval.inspect`.

use sayso_core::{
    card::Text,
    ids::RequestId,
    ledger::Entry,
    limits::{CHOICES, NOTE_CHARS},
    problem::Problem,
    request::{EventKind, Request, Status},
    webhooks::WebhookFormat,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rows::{Hook, Target};
use crate::{
    node::Scope,
    requests,
    store::{Result, json},
};

/// Far the commonest event, and one that nobody waits for, so no pattern matches it.
const ALLOWED: &str = "request.allowed";
const DENIED: &str = "request.denied";
const SUBJECTS: [&str; 11] =
    ["request", "agent", "policy", "baseline", "key", "member", "device", "invite", "organization", "webhook", "sso"];

pub struct Message {
    /// The same on every attempt.
    pub id: String,
    pub body: String,
}

/// Refuses a pattern that could never match, as a misspelt one would fail in silence.
pub fn tidy_events(events: Vec<String>) -> Result<Vec<String>> {
    if !(1..=CHOICES).contains(&events.len()) {
        return Err(Problem::invalid(format!("events must hold from 1 to {CHOICES} types")));
    }
    let tidy = |(index, event): (usize, &String)| {
        let event = event.trim().to_lowercase();
        let known = match event.split_once('.') {
            None => event == "*",
            Some((subject, "*")) => SUBJECTS.contains(&subject),
            Some(("request", what)) => {
                [ALLOWED, DENIED].contains(&&*event)
                    || what.parse::<EventKind>().is_ok_and(|kind| kind.to_string() == what)
            }
            Some((subject, what)) => {
                SUBJECTS.contains(&subject)
                    && (1..40).contains(&what.len())
                    && what.bytes().all(|it| it.is_ascii_lowercase())
            }
        };
        let hint =
            || format!("expected a type such as request.approved, `*`, or `.*` after one of {}", SUBJECTS.join(", "));
        known.then_some(event).ok_or_else(|| Problem::invalid(format!("events[{index}]: {}", hint())))
    };
    events.iter().enumerate().map(tidy).collect()
}

/// The entry's type, with the submissions that never waited told apart from those that want a person.
fn event_of(entry: &Entry) -> &str {
    #[derive(Deserialize)]
    struct Submitted {
        status: Status,
    }
    let submitted = (entry.kind == "request.submitted").then(|| serde_json::from_str(entry.data.text()).ok());
    match submitted.flatten() {
        Some(Submitted { status: Status::Allowed }) => ALLOWED,
        Some(Submitted { status: Status::Denied }) => DENIED,
        _ => &entry.kind,
    }
}

fn matches(pattern: &str, event: &str) -> bool {
    pattern == event || event != ALLOWED && pattern.strip_suffix('*').is_some_and(|start| event.starts_with(start))
}

/// The message for an entry, if the webhook wants one.
pub fn of(scope: &mut Scope<'_>, target: &Target, entry: &Entry) -> Result<Option<Message>> {
    let event = event_of(entry);
    if !target.events.iter().any(|pattern| matches(pattern, event)) {
        return Ok(None);
    }
    let stored =
        entry.subject.parse().ok().map(|id: RequestId| requests::load(scope.db, scope.org, id.seq)).transpose()?;
    let request = stored.flatten().map(|stored| stored.life.request.concealed());
    let link = format!("sayso://request/{}/{}", scope.org, entry.subject);
    let body = match target.format {
        WebhookFormat::Slack => slack(&sentence(event, entry, request.as_ref(), &link)),
        WebhookFormat::Standard => {
            let request = request.map(|request| outline(&request, &link));
            let data = Data { organization: scope.org.to_string(), entry, request };
            json(&Event { r#type: event, timestamp: entry.at.to_string(), data })?
        }
    };
    Ok(Some(Message { id: format!("msg_{}", hex::encode(&entry.hash.0[..16])), body }))
}

pub fn test(scope: &Scope<'_>, hook: &Hook) -> Message {
    let body = match hook.target.format {
        WebhookFormat::Slack => slack("This is a test from Sayso. Requests will appear here."),
        WebhookFormat::Standard => {
            json!({ "type": "webhook.test", "timestamp": scope.now, "data": { "organization": scope.org, "webhook": hook.id } }).to_string()
        }
    };
    Message { id: format!("msg_{}", hex::encode(rand::random::<[u8; 16]>())), body }
}

/// Not a `Value`, which would reorder the entry's `data` and so break its hash.
#[derive(Serialize)]
struct Event<'a> {
    r#type: &'a str,
    timestamp: String,
    data: Data<'a>,
}

#[derive(Serialize)]
struct Data<'a> {
    organization: String,
    entry: &'a Entry,
    request: Option<Value>,
}

/// The request as it now stands. It is bounded, or one huge request could be refused for ever and stop the rest.
fn outline(Request { sent, state }: &Request, link: &str) -> Value {
    let clipped = |text: &Option<String>| text.as_ref().map(|text| text.chars().take(NOTE_CHARS).collect::<String>());
    let source =
        sent.source.as_ref().map(|it| json!({ "kind": it.kind, "id": clipped(&it.id), "url": clipped(&it.url) }));
    json!({
        "id": state.id,
        "version": state.version,
        "link": link,
        "agent": state.agent,
        "tool": sent.tool,
        "title": sent.title,
        "summary": clipped(&sent.summary),
        "impact": sent.impact,
        "requested_by": sent.requested_by,
        "source": source,
        "status": state.status,
        "deadline": state.deadline,
        "decision": state.decision,
        "permission": state.permission,
        "outcome": state.outcome.as_ref().map(|outcome| outcome.result),
    })
}

fn slack(text: &str) -> String {
    json!({ "text": text, "unfurl_links": false, "unfurl_media": false }).to_string()
}

fn sentence(event: &str, entry: &Entry, request: Option<&Request>, link: &str) -> String {
    let Some(request) = request else { return format!("{event}: {}, by {}", entry.subject, quoted(&entry.actor)) };
    let (agent, heading) = (quoted(&request.state.agent), quoted(request.sent.heading()));
    let what = match event.trim_start_matches("request.") {
        "submitted" if request.sent.question.is_some() => format!("{agent} has a question"),
        "submitted" => format!("{agent} asks for approval"),
        what @ ("endorsed" | "approved" | "rejected" | "answered") => {
            format!("{} {what} a request from {agent}", quoted(&entry.actor))
        }
        what => format!("A request from {agent} ({what})"),
    };
    format!("{what}: {heading}\n<{link}|Open in Sayso>")
}

/// As inline code, in which no chat program finds mentions, links or formatting.
fn quoted(text: &str) -> String {
    let text = Text::clipped(text, 300).to_string();
    format!("`{}`", text.replace('`', "'").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}
