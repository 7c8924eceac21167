//! JSON as a condition sees it: every number exact.

use std::{collections::BTreeMap, str::FromStr};

use bigdecimal::BigDecimal;

use crate::arguments::Tokens;

/// The most digits in a number, and its largest exponent. `1e999999999` is short to write and huge to add to.
const DIGITS: usize = 400;
/// The most keys, values and brackets. Each takes far more memory than its text.
const TOKENS: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::policy) enum Value {
    Null,
    Bool(bool),
    Number(BigDecimal),
    /// A number or a document past its limit, which nothing can be done with.
    Huge,
    Text(String),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

impl Value {
    pub fn from_json(text: &str) -> Self {
        if text.len() > TOKENS && Tokens(text).nth(TOKENS).is_some() {
            return Self::Huge;
        }
        let mut tokens = Tokens(text);
        tokens.next().map_or(Self::Null, |first| Self::read(first, &mut tokens))
    }

    fn read(token: &str, tokens: &mut Tokens) -> Self {
        match token {
            "null" => Self::Null,
            "true" | "false" => Self::Bool(token == "true"),
            "[" => {
                let item = || tokens.next().filter(|token| *token != "]").map(|token| Self::read(token, tokens));
                Self::List(std::iter::from_fn(item).collect())
            }
            "{" => {
                let field =
                    || Some((unquote(tokens.next().filter(|key| *key != "}")?), Self::read(tokens.next()?, tokens)));
                Self::Map(std::iter::from_fn(field).collect())
            }
            _ if token.starts_with('"') => Self::Text(unquote(token)),
            _ => number(token).map_or(Self::Huge, Self::Number),
        }
    }
}

fn unquote(token: &str) -> String {
    serde_json::from_str(token).unwrap_or_default()
}

/// Reads a number in decimal notation.
pub(super) fn number(text: &str) -> Option<BigDecimal> {
    let plain = text.len() <= DIGITS && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number = BigDecimal::from_str(plain.then_some(text)?).ok()?;
    (number.fractional_digit_count().unsigned_abs() <= DIGITS as u64).then_some(number)
}
