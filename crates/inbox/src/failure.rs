//! Errors as a window gets them: a code, and a sentence that names the cause and the way out.

use std::io;

use rusqlite::ErrorCode;
use sayso_core::problem::{Code, Problem};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: Cause,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Unreachable,
    Certificate,
    SignedOut,
    Cancelled,
    Keyring,
    NoTray,
    NoNotifications,
    Shortcut,
    Damaged,
    DiskFull,
    /// Any other trouble on this computer.
    System,
    /// The server's own code, or the one that it would give.
    #[serde(untagged)]
    Refused(Code),
}

impl Cause {
    pub fn because(self, message: impl AsRef<str>) -> Failure {
        Failure { code: self, message: sentence(message.as_ref()) }
    }
}

impl Failure {
    pub(crate) fn invalid(message: impl AsRef<str>) -> Self {
        Cause::Refused(Code::Invalid).because(message)
    }

    fn disk_full() -> Self {
        Cause::DiskFull.because("the disk is full, so nothing new can be saved. Free some space and try again")
    }
}

/// With a capital and a full stop. A first word that is a name, an address or a field is left as it is spelt.
pub(crate) fn sentence(text: &str) -> String {
    let mut text = text.trim().to_owned();
    if text.split(' ').next().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?', '!', '…']) {
        text.push('.');
    }
    text
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Cause::Refused(problem.code).because(problem.detail)
    }
}

impl From<sayso_client::Error> for Failure {
    fn from(error: sayso_client::Error) -> Self {
        use sayso_client::Error::*;
        match error {
            Problem(problem) => problem.into(),
            Write(error) => error.into(),
            Unreachable { .. } | Nonsense { .. } => Cause::Unreachable.because(error.to_string()),
            Certificate { .. } => Cause::Certificate.because(error.to_string()),
            _ => Self::invalid(error.to_string()),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::disk_full(),
            _ => Cause::System.because(format!("a file cannot be read or written: {error}")),
        }
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, InvalidColumnType, Utf8Error};
        match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::DiskFull), _) => Self::disk_full(),
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, FromSqlConversionFailure(..) | InvalidColumnType(..) | Utf8Error(..)) => {
                Cause::Damaged.because(format!("a file that Sayso keeps on this computer is damaged ({error})"))
            }
            _ => Cause::System.because(format!(
                "Sayso's files cannot be read or written ({error}). Check the disk's free space and try again"
            )),
        }
    }
}

/// The inbox reads only JSON that it wrote.
impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Cause::Damaged
            .because(format!("a record that Sayso keeps on this computer is damaged ({:?})", error.classify()))
    }
}
