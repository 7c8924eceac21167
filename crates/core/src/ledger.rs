//! The ledger's entries, their hash chain, and positions in it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{arguments::Arguments, digest::Digest, problem::Problem, time::Time};

/// The last position that a ledger can have.
pub const LAST_SEQ: u64 = (1 << 40) - 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Counts from 1 without gaps.
    pub seq: u64,
    pub at: Time,
    /// Such as `request.approved` or `member.removed`.
    #[serde(rename = "type")]
    pub kind: String,
    /// A member's email, `agent:NAME`, `timeout`, `server` or `operator`.
    pub actor: String,
    /// The id of the request, agent, member, webhook or organization concerned.
    pub subject: String,
    /// The particulars, as a JSON object on one line. It never holds a request's arguments.
    pub data: Arguments,
    /// The hash of the entry before; all zeros for the first.
    pub prev: Digest,
    pub hash: Digest,
}

impl Entry {
    /// What `hash` must be: the SHA-256 of the other fields as they are written, joined by line feeds.
    pub fn chained_hash(&self) -> Digest {
        let (prev, seq, at) = (self.prev.to_string(), self.seq.to_string(), self.at.to_string());
        Digest::of(&[&prev, &seq, &at, &self.kind, &self.actor, &self.subject, self.data.text()])
    }

    pub fn cursor(&self) -> Cursor {
        Cursor { seq: self.seq, hash: self.hash }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Entries {
    pub entries: Vec<Entry>,
}

/// A ledger position and its hash. The default is the place before the first entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub seq: u64,
    pub hash: Digest,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.seq, self.hash)
    }
}

impl FromStr for Cursor {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let parse = || {
            let (seq, hash) = text.trim().split_once('-')?;
            Some(Self { seq: seq.parse().ok().filter(|seq| *seq <= LAST_SEQ)?, hash: hash.parse().ok()? })
        };
        parse().ok_or_else(|| Problem::invalid("this is not a cursor: pass on the one from a list or from the feed"))
    }
}

crate::serde_as_text!(Cursor);
