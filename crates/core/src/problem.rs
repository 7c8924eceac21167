//! Errors as callers see them: RFC 9457 problem documents with a stable code.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Malformed,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    KeyReused,
    AlreadyClaimed,
    AlreadyResolved,
    DigestMismatch,
    HistoryChanged,
    NotClaimed,
    NameTaken,
    LastAdmin,
    WouldStrand,
    PolicyChanged,
    TooLarge,
    Invalid,
    TooManyPending,
    Unavailable,
    /// A code from a newer server.
    #[serde(other)]
    Unknown,
}

impl Code {
    /// The HTTP status, and its title.
    pub fn status(self) -> (u16, &'static str) {
        match self {
            Self::Malformed => (400, "Bad Request"),
            Self::Unauthorized => (401, "Unauthorized"),
            Self::Forbidden => (403, "Forbidden"),
            Self::NotFound => (404, "Not Found"),
            Self::MethodNotAllowed => (405, "Method Not Allowed"),
            Self::KeyReused
            | Self::AlreadyClaimed
            | Self::AlreadyResolved
            | Self::DigestMismatch
            | Self::HistoryChanged
            | Self::NotClaimed
            | Self::NameTaken
            | Self::LastAdmin
            | Self::WouldStrand => (409, "Conflict"),
            Self::PolicyChanged => (412, "Precondition Failed"),
            Self::TooLarge => (413, "Content Too Large"),
            Self::Invalid => (422, "Unprocessable Content"),
            Self::TooManyPending => (429, "Too Many Requests"),
            Self::Unavailable | Self::Unknown => (503, "Service Unavailable"),
        }
    }

    pub fn because(self, detail: impl Into<String>) -> Problem {
        let (status, title) = self.status();
        Problem { title: title.into(), status, code: self, detail: detail.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, TS, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub title: String,
    pub status: u16,
    pub code: Code,
    /// A sentence that names the cause.
    pub detail: String,
}

impl Problem {
    pub fn invalid(detail: impl Into<String>) -> Self {
        Code::Invalid.because(detail)
    }

    pub fn not_found(what: &str) -> Self {
        Code::NotFound.because(format!("there is no such {what}"))
    }
}

/// Refuses `text` when it has more than `most` characters.
pub fn at_most(field: &str, text: &str, most: usize) -> Result<(), Problem> {
    if text.len() > most && text.chars().nth(most).is_some() {
        return Err(Problem::invalid(format!("{field} is longer than the limit of {most} characters")));
    }
    Ok(())
}

/// A name as it is stored: trimmed, not empty, and free of control characters.
pub fn tidy_name(field: &str, name: &str) -> Result<String, Problem> {
    let name = name.trim();
    at_most(field, name, crate::limits::NAME_CHARS)?;
    if name.is_empty() || name.contains(char::is_control) {
        return Err(Problem::invalid(format!("{field} must not be empty or hold control characters")));
    }
    Ok(name.into())
}
