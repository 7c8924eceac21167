//! Ids, each a type of its own.

use std::{fmt, str::FromStr};

use ts_rs::TS;
use utoipa::ToSchema;

use crate::problem::Problem;

/// Puts a type on the wire as the text of its `Display` and `FromStr`.
#[macro_export]
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

macro_rules! random_id {
    ($name:ident, $prefix:literal, $what:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema, TS)]
        #[schema(value_type = String)]
        #[ts(type = "string")]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{:016x}"), self.0)
            }
        }

        impl FromStr for $name {
            type Err = Problem;

            fn from_str(text: &str) -> Result<Self, Problem> {
                let digits = text.trim().strip_prefix($prefix).filter(|digits| digits.len() == 16);
                let number = digits.and_then(|digits| i64::from_str_radix(digits, 16).ok());
                number.map(Self).ok_or_else(|| Problem::not_found($what))
            }
        }

        serde_as_text!($name);
    };
}

random_id!(OrganizationId, "org_", "organization");
random_id!(AgentId, "agt_", "agent");
random_id!(MemberId, "mem_", "member");
random_id!(CredentialId, "key_", "key or device");
random_id!(WebhookId, "whk_", "webhook");

/// The ledger position of a request's submission, and a random part that keeps ids apart across organizations and
/// restores. Ids sort in the order of submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, TS)]
#[ts(type = "string")]
pub struct RequestId {
    pub seq: u64,
    pub nonce: i64,
}

impl RequestId {
    /// The bits of `nonce` that are used.
    pub const NONCE_MASK: i64 = (1 << 48) - 1;
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "req_{}_{:012x}", self.seq, self.nonce)
    }
}

impl FromStr for RequestId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let parse = || {
            let (seq, nonce) = text.trim().strip_prefix("req_")?.split_once('_')?;
            let seq = seq.parse().ok().filter(|seq| *seq <= crate::ledger::LAST_SEQ)?;
            Some(Self { seq, nonce: i64::from_str_radix(nonce, 16).ok()? })
        };
        parse().ok_or_else(|| Problem::not_found("request"))
    }
}

serde_as_text!(RequestId);

impl utoipa::PartialSchema for RequestId {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

impl ToSchema for RequestId {}

/// Gives enums without data a `Display` and a `FromStr` that use their names on the wire.
#[macro_export]
macro_rules! display_as_wire_name {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let tidy = text.trim().to_lowercase().replace([' ', '-'], "_");
                serde::Deserialize::deserialize(serde::de::value::StringDeserializer::new(tidy))
            }
        }
    )+};
}
