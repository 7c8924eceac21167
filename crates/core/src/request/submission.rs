//! What an agent sends.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{
    arguments::Arguments,
    digest::Digest,
    limits::{CHOICES, NAME_CHARS, TITLE_CHARS},
    policy::Category,
    problem::{Problem, at_most},
    time::{Duration, Time},
};

/// The tool of the requests that the server itself makes when it holds a builder's change.
pub const POLICY_CHANGE_TOOL: &str = "sayso.change_policy";

/// An action, which wants permission, or a question, which wants judgement. It needs a `tool` or a `title`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Submission {
    /// Makes the submission idempotent for this agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Arguments>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impact: Option<Impact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub categories: Option<Vec<Category>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
    /// The request is withdrawn when no claim has been waiting for this long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lease: Option<Duration>,
    /// When the gate will stop waiting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gives_up_at: Option<Time>,
}

/// An agent's own estimate of what is at stake, from 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(try_from = "f64")]
pub struct Impact(pub u8);

impl TryFrom<f64> for Impact {
    type Error = Problem;

    fn try_from(number: f64) -> Result<Self, Problem> {
        if number.fract() != 0.0 || !(0.0..=100.0).contains(&number) {
            return Err(Problem::invalid("expected a whole number from 0 to 100"));
        }
        Ok(Self(number as u8))
    }
}

impl utoipa::PartialSchema for Impact {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        let integer = utoipa::openapi::ObjectBuilder::new().schema_type(utoipa::openapi::Type::Integer);
        integer.minimum(Some(0)).maximum(Some(100)).into()
    }
}

impl ToSchema for Impact {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Source {
    pub kind: SourceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Chat,
    Run,
    Investigation,
}

/// Where the call would run, as the gate found it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Context {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The user's home folder, for path rules that start with `~/`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
    /// The absolute paths that the call touches, with symbolic links resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Question {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Vec<String>>,
    /// Whether free text is an answer. Left out, it is one only when there are no options.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_text: Option<bool>,
    /// The option that is picked if nobody answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
}

impl Question {
    pub fn options(&self) -> &[String] {
        self.options.as_deref().unwrap_or_default()
    }

    pub fn allows_text(&self) -> bool {
        self.allow_text.unwrap_or(self.options().is_empty())
    }

    fn check(&self) -> Result<(), Problem> {
        let options = self.options();
        if options.len() > CHOICES {
            return Err(Problem::invalid(format!("a question has more than the limit of {CHOICES} options")));
        }
        for (index, option) in options.iter().enumerate() {
            at_most("an option", option, TITLE_CHARS)?;
            if option.trim().is_empty() || options[..index].contains(option) {
                return Err(Problem::invalid(format!("option {} is empty or repeats an earlier one", index + 1)));
            }
        }
        if options.is_empty() && !self.allows_text() {
            return Err(Problem::invalid("a question needs options, or allow_text"));
        }
        if self.fallback.as_ref().is_some_and(|fallback| !options.contains(fallback)) {
            return Err(Problem::invalid("the fallback must be one of the question's options"));
        }
        Ok(())
    }
}

impl Submission {
    pub(super) const FIELDS: [&str; 14] = [
        "key",
        "tool",
        "arguments",
        "title",
        "summary",
        "details",
        "impact",
        "categories",
        "requested_by",
        "source",
        "context",
        "question",
        "lease",
        "gives_up_at",
    ];

    pub fn categories(&self) -> &[Category] {
        self.categories.as_deref().unwrap_or_default()
    }

    pub fn paths(&self) -> &[String] {
        self.context.as_ref().and_then(|context| context.paths.as_deref()).unwrap_or_default()
    }

    /// The title, or else the tool.
    pub fn heading(&self) -> &str {
        self.title.as_deref().filter(|title| !title.trim().is_empty()).or(self.tool.as_deref()).unwrap_or_default()
    }

    /// Refuses what an agent may not send.
    pub fn check(&self) -> Result<(), Problem> {
        for (field, text) in [("title", &self.title), ("key", &self.key), ("requested_by", &self.requested_by)] {
            at_most(field, text.as_deref().unwrap_or_default(), TITLE_CHARS)?;
        }
        if let Some(tool) = &self.tool {
            at_most("tool", tool, NAME_CHARS)?;
            if tool.is_empty() || tool.contains(|c: char| c.is_whitespace() || c.is_control()) {
                return Err(Problem::invalid("a tool's name must not be empty or hold spaces or control characters"));
            }
            if tool.eq_ignore_ascii_case(POLICY_CHANGE_TOOL) {
                return Err(Problem::invalid(format!("the tool {POLICY_CHANGE_TOOL} belongs to the server")));
            }
        }
        if self.heading().is_empty() {
            return Err(Problem::invalid("a request needs a tool or a title"));
        }
        if self.categories().len() > CHOICES {
            return Err(Problem::invalid(format!("a request has more than the limit of {CHOICES} categories")));
        }
        match &self.question {
            Some(_) if self.tool.is_some() || self.arguments.is_some() => {
                Err(Problem::invalid("a question has no tool and no arguments"))
            }
            Some(question) => question.check(),
            None => Ok(()),
        }
    }

    /// Equal for two submissions of one agent exactly when they are the same call. With neither a tool nor
    /// arguments, the title and any question say what the call is.
    pub fn call_hash(&self) -> Digest {
        let folder = self.context.as_ref().and_then(|context| context.cwd.as_deref()).unwrap_or_default();
        let what = match (&self.tool, &self.arguments) {
            (None, None) => Arguments::of(&(self.heading(), &self.question)).ok(),
            (_, arguments) => arguments.clone(),
        };
        let what = what.as_ref().map(Arguments::canonical_hash).unwrap_or_default();
        Digest::of(&[&what.to_string(), &self.tool.as_deref().unwrap_or_default().to_lowercase(), folder])
    }

    /// Whether a second submission under the same key repeats this one.
    pub fn is_repeated_by(&self, other: &Self) -> bool {
        let rest = |sent: &Self| Self { arguments: None, gives_up_at: None, ..sent.clone() };
        self.call_hash() == other.call_hash() && rest(self) == rest(other)
    }

    /// Without what needs `approval.inspect`. The key goes too, since a gate may derive it from the arguments.
    pub fn concealed(&self) -> Self {
        let mut sent = Self { key: None, arguments: None, details: None, ..self.clone() };
        if let Some(source) = &mut sent.source {
            source.excerpt = None;
        }
        if let Some(context) = &mut sent.context {
            context.paths = None;
        }
        sent
    }
}
