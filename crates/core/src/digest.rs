//! SHA-256 values.

use std::{fmt, str::FromStr};

use sha2::{Digest as _, Sha256};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{problem::Problem, serde_as_text};

/// A SHA-256, written as 64 hexadecimal digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, ToSchema, TS)]
#[schema(value_type = String, pattern = "^[0-9a-fA-F]{64}$")]
#[ts(type = "string")]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// The hash of `parts`, joined by line feeds.
    pub fn of(parts: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                hash.update(b"\n");
            }
            hash.update(part);
        }
        Self(hash.finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 64];
        hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes)
            .map_err(|_| Problem::invalid("expected 64 hexadecimal digits"))?;
        Ok(Self(bytes))
    }
}

serde_as_text!(Digest);
