//! What goes into a query and what comes out. Columns are integers, text or bytes on both engines.

use sayso_core::{
    digest::Digest,
    ids::{AgentId, CredentialId, MemberId, OrganizationId, WebhookId},
    time::{Duration, Time},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Result, unavailable};

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Int(i64),
    /// Must hold no NUL: a checked name, or JSON.
    Text(&'a str),
    Bytes(&'a [u8]),
    /// For `= ANY($n)`.
    Ints(&'a [i64]),
}

macro_rules! value_from {
    ($($from:ty => |$it:ident| $value:expr;)*) => {$(
        impl<'a> From<$from> for Value<'a> {
            fn from($it: $from) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    i64 => |it| Self::Int(it);
    u64 => |it| Self::Int(it.try_into().unwrap_or(i64::MAX));
    usize => |it| Self::from(it as u64);
    Time => |it| Self::Int(it.0);
    Duration => |it| Self::Int(it.0);
    OrganizationId => |it| Self::Int(it.0);
    AgentId => |it| Self::Int(it.0);
    MemberId => |it| Self::Int(it.0);
    CredentialId => |it| Self::Int(it.0);
    WebhookId => |it| Self::Int(it.0);
    &'a str => |it| Self::Text(it);
    &'a String => |it| Self::Text(it);
    &'a Digest => |it| Self::Bytes(&it.0);
    &'a [i64] => |it| Self::Ints(it);
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

pub trait Row {
    fn maybe_int(&self, column: usize) -> Result<Option<i64>>;
    fn maybe_text(&self, column: usize) -> Result<Option<&str>>;
    fn bytes(&self, column: usize) -> Result<&[u8]>;
}

impl dyn Row + '_ {
    pub fn int(&self, column: usize) -> Result<i64> {
        self.maybe_int(column)?.ok_or_else(|| unavailable("a number is missing"))
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        self.maybe_text(column)?.ok_or_else(|| unavailable("a text is missing"))
    }

    pub fn digest(&self, column: usize) -> Result<Digest> {
        self.bytes(column)?.try_into().map(Digest).map_err(unavailable)
    }

    pub fn doc<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        // The parser's own message could quote the arguments into a log.
        serde_json::from_str(self.text(column)?).map_err(|_| unavailable("a stored document is damaged"))
    }
}

/// The text of a `doc` column.
pub fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(unavailable)
}
