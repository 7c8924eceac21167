//! Evaluates a condition from left to right. The first fault ends it.

use std::{borrow::Cow, cell::Cell, cmp::Ordering};

use bigdecimal::{BigDecimal, ToPrimitive};

use super::{Binary, Condition, Expr, Unary, Value, value::number};
use crate::policy::Call;

/// Why a condition has no answer, in words that give no argument away.
type Fault = &'static str;

const MISSING: Fault = "a field that it needs is missing";
const WRONG_TYPE: Fault = "a value has the wrong type, or is too large";

/// The steps that all of a policy's conditions may take for one call.
pub(in crate::policy) struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(1_000_000))
    }
}

impl Budget {
    fn spend(&self, steps: usize) -> Result<(), Fault> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or("it takes too many steps")
    }

    /// Pays for reading the whole of a value.
    fn read(&self, value: &Value) -> Result<(), Fault> {
        match value {
            Value::Text(text) => self.spend(1 + text.len() / 16),
            Value::Number(number) => {
                let (digits, scale) = number.as_bigint_and_scale();
                self.spend(1 + (digits.bits() / 32 + scale.unsigned_abs() / 8) as usize)
            }
            Value::List(items) => self.spend(1).and_then(|()| items.iter().try_for_each(|item| self.read(item))),
            Value::Map(fields) => self.spend(1).and_then(|()| {
                fields.iter().try_for_each(|(name, value)| self.spend(name.len() / 16).and_then(|()| self.read(value)))
            }),
            _ => self.spend(1),
        }
    }
}

impl Condition {
    pub(in crate::policy) fn holds(&self, call: &Call, budget: &Budget) -> Result<bool, Fault> {
        Scope { call, budget, item: None }.truth(&self.0)
    }
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    call: &'a Call,
    budget: &'a Budget,
    /// The innermost loop's item, and the scope around that loop.
    item: Option<(&'a Value, &'a Scope<'a>)>,
}

type Evaluated<'a> = Result<Cow<'a, Value>, Fault>;

impl<'a> Scope<'a> {
    fn truth(&self, expr: &'a Expr) -> Result<bool, Fault> {
        match *self.evaluate(expr)? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(WRONG_TYPE),
        }
    }

    fn evaluate(&self, expr: &'a Expr) -> Evaluated<'a> {
        self.budget.spend(1)?;
        let truth = |truth| Ok(Cow::Owned(Value::Bool(truth)));
        match expr {
            Expr::Constant(value) => Ok(Cow::Borrowed(value)),
            Expr::Arguments => self.call.argument_values().map(Cow::Borrowed).ok_or(MISSING),
            Expr::Request => Ok(Cow::Borrowed(self.call.request_values())),
            Expr::Item(depth) => {
                let mut items = std::iter::successors(self.item, |(_, outer)| outer.item);
                items.nth(*depth).map(|(item, _)| Cow::Borrowed(item)).ok_or(MISSING)
            }
            Expr::List(items) => {
                let copy = |item| self.evaluate(item).and_then(|it| self.budget.read(&it).map(|()| it.into_owned()));
                Ok(Cow::Owned(Value::List(items.iter().map(copy).collect::<Result<_, _>>()?)))
            }
            Expr::Field(of, name) => part(self.evaluate(of)?, |of| field(of, name)?.ok_or(MISSING)),
            Expr::Has(of, name) => truth(field(&*self.evaluate(of)?, name)?.is_some()),
            Expr::Matches(text, regex) => match &*self.evaluate(text)? {
                Value::Text(text) => self.budget.spend(text.len()).and_then(|()| truth(regex.is_match(text))),
                _ => Err(WRONG_TYPE),
            },
            Expr::Unary(operator, operand) => self.unary(*operator, &*self.evaluate(operand)?).map(Cow::Owned),
            Expr::Binary(operator, sides) => {
                let (left, right) = (self.evaluate(&sides[0])?, self.evaluate(&sides[1])?);
                self.budget.read(&right)?;
                if let Binary::Index = operator {
                    return part(left, |of| index(of, &right));
                }
                self.budget.read(&left)?;
                binary(*operator, &left, &right).map(Cow::Owned)
            }
            Expr::If(parts) => self.evaluate(&parts[if self.truth(&parts[0])? { 1 } else { 2 }]),
            Expr::Search { decisive, list, test } => {
                let Value::List(items) = &*self.evaluate(list)? else { return Err(WRONG_TYPE) };
                for item in items {
                    if (Scope { item: Some((item, self)), ..*self }).truth(test)? == *decisive {
                        return truth(*decisive);
                    }
                }
                truth(!decisive)
            }
        }
    }

    fn unary(&self, operator: Unary, operand: &Value) -> Result<Value, Fault> {
        if let Value::Text(_) | Value::Number(_) = operand {
            self.budget.read(operand)?;
        }
        let count = |count: usize| Value::Number((count as u64).into());
        Ok(match (operator, operand) {
            (Unary::Not, Value::Bool(truth)) => Value::Bool(!truth),
            (Unary::Negate, Value::Number(number)) => Value::Number(-number),
            (Unary::IsNull, value) => Value::Bool(*value == Value::Null),
            (Unary::Size, Value::Text(text)) => count(text.chars().count()),
            (Unary::Size, Value::List(items)) => count(items.len()),
            (Unary::Size, Value::Map(fields)) => count(fields.len()),
            (Unary::Double, Value::Number(_)) => operand.clone(),
            (Unary::Double, Value::Text(text)) => Value::Number(number(text).ok_or(WRONG_TYPE)?),
            (Unary::LowerAscii, Value::Text(text)) => Value::Text(text.to_ascii_lowercase()),
            _ => return Err(WRONG_TYPE),
        })
    }
}

/// Borrows a part of a value if the value is borrowed, and else copies it.
fn part<'a>(of: Cow<'a, Value>, select: impl Fn(&Value) -> Result<&Value, Fault>) -> Evaluated<'a> {
    match of {
        Cow::Borrowed(of) => select(of).map(Cow::Borrowed),
        Cow::Owned(of) => select(&of).cloned().map(Cow::Owned),
    }
}

fn field<'a>(of: &'a Value, name: &str) -> Result<Option<&'a Value>, Fault> {
    if let Value::Map(fields) = of { Ok(fields.get(name)) } else { Err(WRONG_TYPE) }
}

fn index<'a>(of: &'a Value, key: &Value) -> Result<&'a Value, Fault> {
    match (of, key) {
        (_, Value::Text(name)) => field(of, name)?.ok_or(MISSING),
        (Value::List(items), Value::Number(position)) if position.is_integer() => {
            position.to_usize().and_then(|position| items.get(position)).ok_or(MISSING)
        }
        _ => Err(WRONG_TYPE),
    }
}

fn binary(operator: Binary, left: &Value, right: &Value) -> Result<Value, Fault> {
    let order = |wanted: fn(Ordering) -> bool| match (left, right) {
        (Value::Number(left), Value::Number(right)) => Ok(wanted(left.cmp(right))),
        (Value::Text(left), Value::Text(right)) => Ok(wanted(left.cmp(right))),
        _ => Err(WRONG_TYPE),
    };
    let texts = |test: fn(&str, &str) -> bool| match (left, right) {
        (Value::Text(left), Value::Text(right)) => Ok(test(left, right)),
        _ => Err(WRONG_TYPE),
    };
    let numbers = |combine: fn(&BigDecimal, &BigDecimal) -> BigDecimal| match (left, right) {
        (Value::Number(left), Value::Number(right)) => Ok(Value::Number(combine(left, right))),
        _ => Err(WRONG_TYPE),
    };
    let truth = match (operator, left, right) {
        (Binary::Add, ..) => return numbers(|left, right| left + right),
        (Binary::Subtract, ..) => return numbers(|left, right| left - right),
        (Binary::Multiply, ..) => return numbers(|left, right| left * right),
        (Binary::Equals, ..) => equal(left, right),
        (Binary::Less, ..) => order(Ordering::is_lt),
        (Binary::LessOrEqual, ..) => order(Ordering::is_le),
        (Binary::Greater, ..) => order(Ordering::is_gt),
        (Binary::GreaterOrEqual, ..) => order(Ordering::is_ge),
        (Binary::Contains, ..) => texts(|text, part| text.contains(part)),
        (Binary::StartsWith, ..) => texts(|text, part| text.starts_with(part)),
        (Binary::EndsWith, ..) => texts(|text, part| text.ends_with(part)),
        (Binary::In, _, Value::List(items)) => {
            items.iter().try_fold(false, |found, item| Ok(equal(left, item)? || found))
        }
        (Binary::In, Value::Text(name), Value::Map(fields)) => Ok(fields.contains_key(name)),
        (Binary::In | Binary::Index, ..) => Err(WRONG_TYPE),
    };
    truth.map(Value::Bool)
}

/// Values of different types are neither equal nor unequal.
fn equal(left: &Value, right: &Value) -> Result<bool, Fault> {
    match (left, right) {
        (Value::Bool(_), Value::Bool(_)) | (Value::Number(_), Value::Number(_)) | (Value::Text(_), Value::Text(_)) => {
            Ok(left == right)
        }
        (Value::List(left), Value::List(right)) => left
            .iter()
            .zip(right)
            .try_fold(left.len() == right.len(), |same, (left, right)| Ok(equal(left, right)? && same)),
        _ => Err(WRONG_TYPE),
    }
}
