//! Why a gate has no ruling. Whatever the cause, nothing runs.

use sayso_core::problem::{Code, Problem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}{remedy}", remedy = remedy(.0))]
    Server(sayso_client::Error),
    #[error("a gate takes only an agent's key, and this is not one: `sayso agent create NAME` makes one")]
    NotAnAgent,
    #[error("the server's reply contradicts itself or the request")]
    Contradiction,
    #[error("nobody decided in the time that this call could wait")]
    GaveUp,
    #[error("the call was cancelled")]
    Cancelled,
    /// The call, or something on this computer, cannot be used.
    #[error("{0}")]
    Unusable(String),
}

impl Error {
    /// How a refusal starts when it is the gate's, and not that of a reviewer or the policy.
    pub(crate) const NO_RULING: &str = "Sayso has no approval for this";

    /// What a model or a person is told in place of a ruling.
    pub fn refusal(&self) -> String {
        format!("{}: {self}. Nothing ran.", Self::NO_RULING)
    }

    /// For `map_err`: says what was being done when `error` came.
    pub(crate) fn cannot<E: std::fmt::Display>(what: impl std::fmt::Display) -> impl FnOnce(E) -> Self {
        move |error| Self::Unusable(format!("cannot {what}: {error}"))
    }
}

impl From<sayso_client::Error> for Error {
    fn from(error: sayso_client::Error) -> Self {
        Self::Server(error)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Unusable(problem.detail)
    }
}

fn remedy(error: &sayso_client::Error) -> &'static str {
    match error {
        sayso_client::Error::Unreachable { server, .. } if server.is_loopback() => {
            ". To start it, the user opens the Sayso app or runs `sayso serve`"
        }
        _ if error.code() == Some(Code::Unauthorized) => ". The user must give this agent a valid key",
        _ => "",
    }
}
