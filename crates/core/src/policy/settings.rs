//! A policy as it is written.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{
    problem::{Problem, tidy_name},
    request::Impact,
    time::Duration,
};

/// Settings that are left out or null take their starting values.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema, TS)]
#[serde(deny_unknown_fields, default)]
pub struct Policy {
    pub ask_at: Impact,
    pub block_at: Impact,
    pub ask_timeout: Duration,
    pub hold_timeout: Duration,
    pub always_ask: Vec<Category>,
    pub disabled: Vec<Category>,
    pub unlisted: Unlisted,
    /// Whether the member named in `requested_by` is barred from approving.
    pub bar_requester: bool,
    /// How many different members must approve a call in a category.
    pub approvals: BTreeMap<Category, u8>,
    pub rules: Vec<Rule>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            ask_at: Impact(70),
            block_at: Impact(90),
            ask_timeout: Duration::minutes(10),
            hold_timeout: Duration::hours(24),
            always_ask: Category::suggested(),
            disabled: Vec::new(),
            unlisted: Unlisted::ByImpact,
            bar_requester: false,
            approvals: BTreeMap::new(),
            rules: Vec::new(),
        }
    }
}

/// Reads each named setting as an option, which keeps the places in a file that errors point to.
macro_rules! deserialize_with_starting_values {
    ($($setting:ident: $kind:ty),+) => {
        impl<'de> Deserialize<'de> for Policy {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                #[serde(deny_unknown_fields, expecting = "a policy")]
                struct Written { $($setting: Option<$kind>),+ }

                let (written, start) = (Written::deserialize(deserializer)?, Self::default());
                Ok(Self { $($setting: written.$setting.unwrap_or(start.$setting)),+ })
            }
        }
    };
}

deserialize_with_starting_values!(
    ask_at: Impact, block_at: Impact, ask_timeout: Duration, hold_timeout: Duration, always_ask: Vec<Category>,
    disabled: Vec<Category>, unlisted: Unlisted, bar_requester: bool, approvals: BTreeMap<Category, u8>,
    rules: Vec<Rule>
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Unlisted {
    ByImpact,
    Hold,
    Deny,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Rule {
    /// A tool's name, or a glob.
    pub tool: String,
    /// A pattern for a shell command, such as `git status *`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// A glob for the paths that the call touches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// A condition in CEL, such as `arguments.amount <= 50`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    pub mode: Mode,
    /// Puts matching calls in a category.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<Category>,
    /// How many different members must approve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approvals: Option<u8>,
    /// An always-ask category that this conditional `run` rule waives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waive: Option<Category>,
    /// How many calls the waiver covers in any 24 hours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_day: Option<u32>,
}

impl Rule {
    /// The categories that it puts calls in. A waived one is among them, or an agent could get round `per_day` by not
    /// naming it.
    pub fn categories(&self) -> impl Iterator<Item = &Category> {
        self.category.iter().chain(&self.waive)
    }

    /// Whether it is about some of a tool's calls only.
    pub fn is_conditional(&self) -> bool {
        self.command.is_some() || self.path.is_some() || self.when.is_some()
    }
}

/// Says which calls the rule is about, and not what it does with them.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tool.trim())?;
        for (label, text) in [("", &self.command), ("on ", &self.path), ("when ", &self.when)] {
            if let Some(text) = text {
                write!(f, " {label}`{}`", text.split_whitespace().collect::<Vec<_>>().join(" "))?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Run,
    #[default]
    Hold,
    Deny,
}

/// A kind of risk. Letter case, and spaces or hyphens for underscores, make no difference.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema, TS)]
#[schema(value_type = String, example = "spending")]
#[ts(type = "string")]
pub struct Category(String);

impl Category {
    pub fn suggested() -> Vec<Self> {
        ["spending", "deletion", "external_communication", "infrastructure", "credentials", "commitments"]
            .map(|name| Self(name.into()))
            .into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for Category {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        Ok(Self(tidy_name("a category", name)?.to_lowercase().replace([' ', '-'], "_")))
    }
}

crate::serde_as_text!(Category);
crate::display_as_wire_name!(Mode, Unlisted);
