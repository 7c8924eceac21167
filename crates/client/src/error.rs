//! What can go wrong, each as a sentence that names the cause.

use std::{error::Error as _, io};

use rustls::CertificateError::{BadSignature, UnknownIssuer};
use sayso_core::problem::{Code, Problem};

use crate::Address;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server understood the call and refused it.
    #[error(transparent)]
    Problem(#[from] Problem),
    /// No answer came. The call may or may not have taken effect.
    #[error("cannot reach the Sayso server at {server}: {cause}")]
    Unreachable { server: Address, cause: String },
    #[error("the certificate of {server} is not trusted: {cause}")]
    Certificate { server: Address, cause: String },
    /// Something answered, but not as Sayso does.
    #[error("the reply from {server} is not one that Sayso gives: {cause}")]
    Nonsense { server: Address, status: u16, cause: String },
    /// An address, token, invite, profile or local file cannot be used.
    #[error("{0}")]
    Setup(String),
    /// Neither the environment nor a saved profile names a server.
    #[error(
        "no Sayso server is set up: choose \"Use on this computer\" in the desktop app, or set SAYSO_URL and SAYSO_TOKEN"
    )]
    Unconfigured,
    #[error("cannot write the export: {0}")]
    Write(io::Error),
}

impl Error {
    /// The server's code, when it refused the call.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Problem(problem) => Some(problem.code),
            _ => None,
        }
    }

    /// Whether the same call may succeed later, with nothing changed on this side.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable { .. } => true,
            Self::Problem(Problem { status, .. }) => *status >= 500,
            Self::Nonsense { status, .. } => matches!(status, 408 | 429 | 500..),
            _ => false,
        }
    }

    pub(crate) fn from_transport(server: &Address, error: &reqwest::Error) -> Self {
        let server = server.clone();
        let mut cause: &(dyn std::error::Error + 'static) = error;
        // An `io::Error` skips the error that it wraps when asked for its source.
        while let Some(inner) =
            cause.downcast_ref::<io::Error>().map_or(cause.source(), |io| io.get_ref().map(|it| it as _))
        {
            cause = inner;
        }
        let cause = match (cause.downcast_ref(), cause.downcast_ref::<io::Error>().map(io::Error::kind)) {
            (Some(rustls::Error::InvalidCertificate(UnknownIssuer | BadSignature)), _) => {
                let cause = "its authority is unknown here; add it to the system's certificates".into();
                return Self::Certificate { server, cause };
            }
            (Some(rustls::Error::InvalidCertificate(why)), _) => {
                return Self::Certificate { server, cause: why.to_string() };
            }
            (Some(why), _) => format!("no secure connection could be made ({why})"),
            (_, Some(io::ErrorKind::ConnectionRefused)) => {
                "the connection was refused, so it is probably not running".into()
            }
            _ if error.is_timeout() => "the connection timed out".into(),
            _ if error.source().is_some() && !error.is_connect() => format!("the connection broke ({cause})"),
            _ => cause.to_string(),
        };
        Self::Unreachable { server, cause }
    }
}
