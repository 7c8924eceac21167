//! A tool's arguments, kept as the JSON text that was sent, and the check that JSON can be read in only one way.

use std::{borrow::Cow, fmt::Write, sync::Arc};

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::value::RawValue;
use ts_rs::TS;
use utoipa::ToSchema;

use crate::{
    digest::Digest,
    limits::JSON_DEPTH,
    problem::{Code, Problem},
};

/// Any JSON value. Its text is kept as sent, so no digit is lost.
// The parser hands over a box, and taking the text out of it would copy it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
#[serde(transparent)]
#[schema(value_type = Value)]
#[ts(type = "unknown")]
pub struct Arguments(pub Arc<Box<RawValue>>);

impl Arguments {
    /// Takes JSON text that can be read in only one way.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let raw = serde_json::from_str(text).map_err(malformed)?;
        check_json(text)?;
        Ok(Self(raw))
    }

    pub fn of(value: &impl Serialize) -> Result<Self, Problem> {
        Ok(Self(serde_json::value::to_raw_value(value).map_err(malformed)?.into()))
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    /// A hash that is equal for arguments that differ only in key order, white space and the spelling of strings.
    pub fn canonical_hash(&self) -> Digest {
        let mut canonical = String::new();
        let mut tokens = Tokens(self.text());
        if let Some(first) = tokens.next() {
            write_canonical(first, &mut tokens, &mut canonical);
        }
        Digest::of(&[&canonical])
    }
}

impl PartialEq for Arguments {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

pub fn malformed(error: impl std::fmt::Display) -> Problem {
    Code::Malformed.because(format!("this is not JSON: {error}"))
}

/// Reads the body of a call. Broken JSON is `malformed`; JSON of the wrong shape is `invalid`, and names the field.
pub fn parse_body<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let text = str::from_utf8(bytes).map_err(malformed)?.trim_start_matches('\u{feff}');
    let parsed = serde_json::from_str(text).ok().filter(|_| text.trim_start().starts_with('{'));
    if parsed.is_none() {
        serde_json::from_str::<IgnoredAny>(text).map_err(malformed)?;
    }
    check_json(text)?;
    parsed.ok_or_else(|| {
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text)) {
            Err(cause) if text.trim_start().starts_with('{') => {
                Problem::invalid(cause.to_string().chars().take(1000).collect::<String>())
            }
            _ => Problem::invalid("the body must be a JSON object"),
        }
    })
}

/// Refuses duplicate keys, unpaired surrogates and nesting past the limit. Syntax is left to the JSON parser.
pub fn check_json(text: &str) -> Result<(), Problem> {
    // The keys of every open object, and where each open container's keys begin.
    let mut keys = Vec::new();
    let mut open = Vec::new();
    let mut tokens = Tokens(text);
    while let Some(token) = tokens.next() {
        match token {
            "{" | "[" if open.len() == JSON_DEPTH => {
                return Err(Problem::invalid(format!("JSON is nested deeper than the limit of {JSON_DEPTH} levels")));
            }
            "{" | "[" => open.push(keys.len()),
            "}" | "]" => {
                let start = open.pop().unwrap_or(0);
                keys[start..].sort_unstable();
                if let Some(pair) = keys[start..].windows(2).find(|pair: &&[Cow<str>]| pair[0] == pair[1]) {
                    return Err(Problem::invalid(format!(
                        "duplicate key {:?}: two parsers could read it differently",
                        pair[0].chars().take(100).collect::<String>()
                    )));
                }
                keys.truncate(start);
            }
            _ if token.starts_with('"') && tokens.0.trim_ascii_start().starts_with(':') => keys.push(unquote(token)?),
            _ if token.starts_with('"') && token.contains("\\u") => drop(unquote(token)?),
            _ => {}
        }
    }
    Ok(())
}

fn unquote(token: &str) -> Result<Cow<'_, str>, Problem> {
    match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => Ok(plain.into()),
        _ => serde_json::from_str::<String>(token).map(Cow::Owned).map_err(malformed),
    }
}

/// Splits JSON into brackets, strings with their quotes, and other scalars. serde_json cannot do this job: it hands
/// out numbers only after rounding them, or a container's text only by scanning it again at every level.
pub struct Tokens<'a>(pub &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let gap = |byte: u8| matches!(byte, b',' | b':') || byte.is_ascii_whitespace();
        let rest = &self.0[self.0.bytes().position(|byte| !gap(byte))?..];
        let length = match rest.as_bytes()[0] {
            b'{' | b'}' | b'[' | b']' => Some(1),
            b'"' => {
                let unescaped =
                    |at: &usize| rest[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
                rest.match_indices('"').skip(1).map(|(at, _)| at).find(unescaped).map(|at| at + 1)
            }
            _ => rest.bytes().position(|byte| gap(byte) || b"{}[]\"".contains(&byte)),
        };
        let token;
        (token, self.0) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    }
}

fn write_canonical(token: &str, tokens: &mut Tokens<'_>, out: &mut String) {
    match token {
        "[" => {
            out.push('[');
            while let Some(item) = tokens.next().filter(|item| *item != "]") {
                write_canonical(item, tokens, out);
            }
            out.push(']');
        }
        "{" => {
            let mut fields = Vec::new();
            while let (Some(key), mut field) = (tokens.next().filter(|key| *key != "}"), String::new()) {
                write_canonical(key, tokens, &mut field);
                write_canonical(tokens.next().unwrap_or_default(), tokens, &mut field);
                fields.push(field);
            }
            fields.sort_unstable();
            write_piece('{', &fields.concat(), out);
        }
        _ if token.starts_with('"') => write_piece('"', &unquote(token).unwrap_or(token.into()), out),
        _ => out.extend([token, ","]),
    }
}

/// A long piece stands as its hash, so that it is not copied again at each level of nesting.
fn write_piece(kind: char, text: &str, out: &mut String) {
    let _ = match text.len() {
        length @ ..1024 => write!(out, "{kind}{length}:{text}"),
        _ => write!(out, "{kind}#{}", Digest::of(&[text])),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        Arguments::parse(text).unwrap_err().detail
    }

    #[test]
    fn every_digit_is_kept() {
        let text = r#"{"id": 9007199254740993, "amount": 10.50, "huge": 1e999}"#;
        assert_eq!(serde_json::to_string(&Arguments::parse(text).unwrap()).unwrap(), text);
    }

    #[test]
    fn two_readings_are_refused() {
        assert!(refusal(r#"{"path": "/tmp/a", "path": "/etc"}"#).contains(r#"duplicate key "path""#));
        assert!(refusal(r#"[{"a": {"b": 1, "c": {}, "\u0062" : 2}}]"#).contains(r#"duplicate key "b""#));
        assert!(refusal(r#"["\ud800"]"#).contains("not JSON"));
        assert!(Arguments::parse(r#"{"a": {"a": "a"}, "b": [{"a": "\\"}, {"a": "\":"}], "c": "\u0000"}"#).is_ok());
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(Arguments::parse(&nested(100)).is_ok());
        assert!(refusal(&nested(101)).contains("limit of 100"));
    }

    #[test]
    fn key_order_and_white_space_do_not_make_another_call() {
        let hash = |text: &str| Arguments::parse(text).unwrap().canonical_hash();
        assert_eq!(hash(r#"{"a":1,"b":["x",{"c":2,"d":3}]}"#), hash(r#"{ "b": ["\u0078", {"d":3, "c":2}], "a": 1 }"#));
        assert_ne!(hash("[1, 2]"), hash("[2, 1]"));
        assert_ne!(hash("[12]"), hash("[1, 2]"));
        assert_ne!(hash("9007199254740993"), hash("9007199254740992"));
        let long = |first: &str, last: &str| format!(r#"{{"a": {{"b": "{first}{}{last}"}}}}"#, "x".repeat(2000));
        assert_eq!(hash(&long("x", "y")), hash(&long("\\u0078", "y")));
        assert_ne!(hash(&long("x", "y")), hash(&long("x", "z")));
    }
}
