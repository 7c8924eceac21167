//! What an agent tells its hook, and what the hook says back.

use std::path::Path;

use sayso_core::{
    arguments::{Arguments, check_json},
    digest::Digest,
    request::{RunResult, Source, SourceKind},
};
use serde_json::{Value, json};

use super::CodingAgent;
use crate::{Error, Place, Result, json::Object};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Moment {
    Before,
    After,
    AfterFailure,
}

pub(super) struct Event {
    pub name: String,
    pub moment: Moment,
    pub tool: String,
    fields: Object,
}

impl Event {
    pub fn parse(input: &str) -> Result<Self> {
        let unusable = |why: &str| Error::Unusable(format!("the hook's input {why}"));
        let input = input.trim_start_matches('\u{feff}').trim();
        if input.is_empty() {
            return Err(unusable("is empty"));
        }
        let fields = Object::parse(input).ok_or_else(|| unusable("is not a JSON object"))?;
        let name: String = fields.get("hook_event_name").unwrap_or_default();
        let moment = match name.to_lowercase().as_str() {
            "posttooluse" | "aftertool" => Moment::After,
            "posttoolusefailure" => Moment::AfterFailure,
            "pretooluse" | "beforetool" | "" => Moment::Before,
            _ => return Err(unusable("is not the event of a tool call; `sayso connect` installs the right ones")),
        };
        if moment == Moment::Before {
            fields.check_size("tool_input")?;
            check_json(input)?;
        }
        let tool = fields.get("tool_name").ok_or_else(|| unusable("has no tool_name"))?;
        Ok(Self { name, moment, tool, fields })
    }

    pub fn is_from_cursor(&self) -> bool {
        self.fields.raw("cursor_version").is_some()
    }

    fn session(&self) -> Option<String> {
        self.fields.get("session_id").or_else(|| self.fields.get("conversation_id"))
    }

    pub fn source(&self) -> Source {
        Source { kind: SourceKind::Run, id: self.session(), url: None, excerpt: None }
    }

    /// The same before a call and after it. Gemini gives calls no id.
    pub fn call_id(&self) -> Digest {
        let call = self.fields.get("tool_use_id").unwrap_or_else(|| self.arguments().canonical_hash().to_string());
        Digest::of(&[&self.session().unwrap_or_default(), &self.tool, &call])
    }

    pub fn arguments(&self) -> Arguments {
        let arguments = self.fields.arguments("tool_input");
        if self.tool != "apply_patch" {
            return arguments;
        }
        // Codex calls a patch `command`, and rules would read it as a line of shell.
        let input = Object::parse(arguments.text()).filter(|input| input.raw("patch").is_none());
        let renamed =
            input.and_then(|input| Some(input.clone().with("patch", input.raw("command")?).without("command")));
        renamed.and_then(|renamed| Arguments::of(&renamed).ok()).unwrap_or(arguments)
    }

    pub fn place(&self, agent: CodingAgent) -> Result<Place> {
        let cwd = self.fields.get::<String>("cwd").filter(|cwd| !cwd.is_empty());
        let start = match agent {
            CodingAgent::Claude => std::env::var("CLAUDE_PROJECT_DIR").ok(),
            CodingAgent::Cursor => self.fields.get::<Vec<String>>("workspace_roots").into_iter().flatten().next(),
            // The event's folder is whichever the model chose for this command. The hook is started in the session's.
            CodingAgent::Codex => Some(".".into()),
            CodingAgent::Gemini => None,
        };
        let place = match start.as_ref().filter(|start| !start.is_empty()).or(cwd.as_ref()) {
            Some(start) => Place::at(Path::new(start)),
            None => Place::here()?,
        };
        Ok(cwd.iter().fold(place, |place, cwd| place.moved_to(cwd)))
    }

    /// How the call went, when the agent says.
    pub fn outcome(&self, agent: CodingAgent) -> Option<(RunResult, String)> {
        let response: Value = self.fields.get("tool_response").unwrap_or_default();
        let failure = match (self.moment, agent) {
            (Moment::AfterFailure, _) => {
                Some(self.fields.get("error").or_else(|| self.fields.get("error_message")).unwrap_or_default())
            }
            // Codex does not tell a command's exit code.
            (_, CodingAgent::Codex) if self.tool == "Bash" => return None,
            (_, CodingAgent::Gemini) => gemini_failure(&self.tool, &response),
            _ => (response["isError"] == true).then(String::new),
        };
        Some(failure.map_or((RunResult::Succeeded, String::new()), |text| (RunResult::Failed, text)))
    }
}

/// Gemini counts a command that ran as a success, and gives a bad exit code only in its text for the model.
fn gemini_failure(tool: &str, response: &Value) -> Option<String> {
    if !response["error"].is_null() {
        return Some(response["error"]["message"].as_str().unwrap_or_default().into());
    }
    let text = response["llmContent"].as_str().filter(|_| tool == "run_shell_command")?;
    text.lines().rfind(|line| line.starts_with("Exit Code: ") && *line != "Exit Code: 0").map(String::from)
}

pub(super) enum Answer {
    /// No objection. The agent's own prompt still applies.
    Pass,
    /// The agent need not ask again.
    Allow(String),
    /// Run the tool on this input, which holds the answers to its questions.
    Answered(Object),
    Deny(String),
    /// After a call: something for the model to read with the result.
    Note {
        event: String,
        note: String,
    },
    /// After a call: nothing to add.
    Silence,
}

impl Answer {
    pub fn text(self, agent: CodingAgent) -> String {
        use CodingAgent::{Claude, Codex, Cursor, Gemini};
        let decision = |decision: &str, reason: &str| {
            let fields = Object::default().with("hookEventName", "PreToolUse").with("permissionDecision", decision);
            fields.with("permissionDecisionReason", reason)
        };
        let specific = |output: Object| Object::default().with("hookSpecificOutput", &output).text();
        // Codex takes a refusal with no reason for a broken hook.
        let reason = |reason: String| if reason.trim().is_empty() { "Sayso refused it.".into() } else { reason };
        match (self, agent) {
            (Self::Deny(why), Claude | Codex) => specific(decision("deny", &reason(why))),
            (Self::Deny(why), Gemini) => json!({"decision": "deny", "reason": reason(why)}).to_string(),
            (Self::Deny(why), Cursor) => {
                json!({"permission": "deny", "user_message": why, "agent_message": reason(why)}).to_string()
            }
            (Self::Allow(why), Claude) => specific(decision("allow", &why)),
            (Self::Answered(input), _) => {
                specific(decision("allow", "Answered in Sayso.").with("updatedInput", &input))
            }
            // With `failClosed`, Cursor takes silence for a failure.
            (Self::Allow(_) | Self::Pass, Cursor) => json!({"permission": "allow"}).to_string(),
            (Self::Note { note, .. }, Cursor) => json!({"additional_context": note}).to_string(),
            (Self::Silence, Cursor) => "{}".into(),
            (Self::Note { event, note }, _) => {
                specific(Object::default().with("hookEventName", &event).with("additionalContext", &note))
            }
            (Self::Allow(_) | Self::Pass | Self::Silence, _) => String::new(),
        }
    }
}
