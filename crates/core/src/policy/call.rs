//! A submission under judgement.

use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::{condition::Value, paths::Places};
use crate::{limits::NAME_CHARS, request::Submission, shell::Line};

/// Each part that a rule may look at is worked out when first needed, and once.
#[derive(Debug)]
pub struct Call {
    sent: Arc<Submission>,
    line: OnceLock<Option<Line>>,
    places: OnceLock<Option<Places>>,
    lower_case_places: OnceLock<Option<Places>>,
    arguments: OnceLock<Option<Value>>,
    request: OnceLock<Value>,
}

impl Call {
    pub fn new(sent: Arc<Submission>) -> Self {
        Self {
            sent,
            line: OnceLock::new(),
            places: OnceLock::new(),
            lower_case_places: OnceLock::new(),
            arguments: OnceLock::new(),
            request: OnceLock::new(),
        }
    }

    pub fn sent(&self) -> &Arc<Submission> {
        &self.sent
    }

    /// What makes two calls to one tool like calls: the commands of a shell line, such as `git push`, and nothing for
    /// any other call. It comes from the arguments, so it needs `approval.inspect`.
    pub fn shape(&self) -> String {
        self.line().map(|line| line.shape().chars().take(NAME_CHARS).collect()).unwrap_or_default()
    }

    pub(super) fn line(&self) -> Option<&Line> {
        self.line.get_or_init(|| Line::of(self.sent.arguments.as_ref()?)).as_ref()
    }

    pub(super) fn places(&self) -> Option<&Places> {
        self.places.get_or_init(|| Places::of(&self.sent)).as_ref()
    }

    pub(super) fn lower_case_places(&self) -> Option<&Places> {
        self.lower_case_places.get_or_init(|| self.places().map(Places::to_lowercase)).as_ref()
    }

    pub(super) fn argument_values(&self) -> Option<&Value> {
        self.arguments.get_or_init(|| Some(Value::from_json(self.sent.arguments.as_ref()?.text()))).as_ref()
    }

    /// The rest of what a condition can name. What was not sent is missing, and not null.
    pub(super) fn request_values(&self) -> &Value {
        self.request.get_or_init(|| {
            let Submission { tool, impact, requested_by, source, context, .. } = &*self.sent;
            let mut fields = json!({
                "tool": tool, "impact": impact, "categories": self.sent.categories(), "requested_by": requested_by,
                "source": source, "context": context,
            });
            if let Some(fields) = fields.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
            Value::from_json(&fields.to_string())
        })
    }
}
