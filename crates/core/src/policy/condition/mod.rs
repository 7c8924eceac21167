//! A rule's `when`: an expression in CEL.
//!
//! The `cel` crate parses it, and it is evaluated here. CEL's own evaluation rounds decimals to binary, has no bound on
//! its cost, and says that `5 != "prod"` is true, which would let a wrong type through.

mod evaluate;
mod value;

use cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, Expr as Parsed, LiteralValue, operators as op},
    parser::pratt_parser::{Lexer, PrattParser, TokenKind},
};
pub(super) use evaluate::Budget;
use regex::{Regex, RegexBuilder};
pub(super) use value::Value;

const DEPTH: u16 = 32;
const REGEX_BYTES: usize = 256 << 10;

/// What a condition can name besides `arguments`, with the fields of each.
const VARIABLES: [(&str, &[&str]); 6] = [
    ("tool", &[]),
    ("impact", &[]),
    ("categories", &[]),
    ("requested_by", &[]),
    ("source", &["kind", "id", "url"]),
    ("context", &["host", "cwd", "project", "branch", "home", "paths"]),
];

#[derive(Debug)]
pub(super) struct Condition(Expr);

#[derive(Debug)]
enum Expr {
    Constant(Value),
    Arguments,
    /// A map of `VARIABLES`.
    Request,
    /// The item of an enclosing `all` or `exists`, counted from the innermost.
    Item(usize),
    List(Vec<Expr>),
    Field(Box<Expr>, String),
    Has(Box<Expr>, String),
    Matches(Box<Expr>, Regex),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// `&&`, `||` and `? :`, which evaluate only the side that they need.
    If(Box<[Expr; 3]>),
    /// `exists` when `decisive` is true, and `all` when it is false.
    Search {
        decisive: bool,
        list: Box<Expr>,
        test: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug)]
enum Unary {
    Not,
    Negate,
    IsNull,
    Size,
    Double,
    LowerAscii,
}

#[derive(Clone, Copy, Debug)]
enum Binary {
    Equals,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    In,
    Index,
    Contains,
    StartsWith,
    EndsWith,
}

impl Condition {
    pub fn new(source: &str) -> Result<Self, String> {
        // The crate's other parser can overflow the stack well within this depth.
        let parsed = PrattParser::new().max_recursion_depth(DEPTH).parse(source).map_err(|errors| {
            let described = errors.errors.first().map(|error| match error.pos {
                (line @ 1.., column) => format!("at line {line}, column {column}: {}", error.msg),
                _ => error.msg.clone(),
            });
            described.unwrap_or_default()
        })?;
        match (Compiler { source, items: Vec::new(), depth_left: DEPTH }).compile(&parsed)? {
            Expr::Constant(Value::Number(_) | Value::Text(_) | Value::Null | Value::List(_))
            | Expr::Arguments
            | Expr::List(_)
            | Expr::Unary(Unary::Negate | Unary::Size | Unary::Double | Unary::LowerAscii, _)
            | Expr::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, _) => {
                Err("a condition must be true or false, as in arguments.amount <= 50".into())
            }
            condition => Ok(Self(condition)),
        }
    }
}

struct Compiler<'a> {
    source: &'a str,
    /// The names of the enclosing loops' items, innermost last.
    items: Vec<&'a str>,
    depth_left: u16,
}

impl<'a> Compiler<'a> {
    fn compile(&mut self, parsed: &'a IdedExpr) -> Result<Expr, String> {
        // The parser's own limit leaves out chains such as `a + b + c`.
        self.depth_left =
            self.depth_left.checked_sub(1).ok_or(format!("it is nested deeper than the limit of {DEPTH}"))?;
        let compiled = self.compile_node(parsed);
        self.depth_left += 1;
        compiled
    }

    fn compile_node(&mut self, parsed: &'a IdedExpr) -> Result<Expr, String> {
        match &parsed.expr {
            Parsed::Literal(literal) => self.literal(literal).map(Expr::Constant),
            Parsed::Ident(name) => self.variable(name),
            Parsed::Select(select) => {
                let of = self.compile(&select.operand)?;
                if let Expr::Field(request, variable) = &of
                    && matches!(**request, Expr::Request)
                    && let Some((_, fields)) = VARIABLES.iter().find(|(name, _)| name == variable)
                    && !fields.contains(&select.field.as_str())
                {
                    let has = if fields.is_empty() { "none".into() } else { fields.join(", ") };
                    return Err(format!("{variable} has no field {}; it has {has}", select.field));
                }
                Ok(if select.test { Expr::Has } else { Expr::Field }(of.into(), select.field.clone()))
            }
            Parsed::List(list) => {
                let items = list.elements.iter().map(|item| self.compile(item)).collect::<Result<Vec<_>, _>>()?;
                let constant = |item: &Expr| if let Expr::Constant(value) = item { Some(value.clone()) } else { None };
                Ok(items
                    .iter()
                    .map(constant)
                    .collect::<Option<_>>()
                    .map_or(Expr::List(items), |it| Expr::Constant(Value::List(it))))
            }
            Parsed::Call(call) => self.call(call),
            Parsed::Comprehension(search) => self.search(search),
            _ => Err("maps and messages cannot be written in a condition".into()),
        }
    }

    fn literal(&self, literal: &LiteralValue) -> Result<Value, String> {
        Ok(match literal {
            LiteralValue::Null => Value::Null,
            LiteralValue::Boolean(truth) => Value::Bool(**truth),
            LiteralValue::Int(number) => Value::Number((**number).into()),
            LiteralValue::UInt(number) => Value::Number((**number).into()),
            LiteralValue::String(text) => Value::Text(text.inner().into()),
            LiteralValue::Bytes(_) => return Err("JSON has no bytes to compare with".into()),
            // The parser has rounded it, so its digits are read again from the source.
            LiteralValue::Double(rounded) => {
                let mut lexer = Lexer::new(self.source);
                let tokens = std::iter::repeat_with(|| lexer.lex()).take_while(|token| token.kind != TokenKind::TokEnd);
                let spellings = tokens.filter(|token| token.kind == TokenKind::TokFloat);
                let spellings = spellings.filter_map(|token| self.source.get(token.start..token.end));
                let mut numbers = spellings.filter(|digits| digits.parse() == Ok(rounded.abs())).map(value::number);
                let exact = numbers.next().flatten().filter(|first| numbers.all(|other| other.as_ref() == Some(first)));
                let exact =
                    exact.ok_or_else(|| format!("a number near {} is too long, or too close to another", **rounded))?;
                Value::Number(if rounded.is_sign_negative() { -exact } else { exact })
            }
        })
    }

    fn variable(&self, name: &str) -> Result<Expr, String> {
        let names = VARIABLES.map(|(name, _)| name);
        match self.items.iter().rev().position(|item| *item == name) {
            Some(depth) => Ok(Expr::Item(depth)),
            None if name == "arguments" => Ok(Expr::Arguments),
            None if names.contains(&name) => Ok(Expr::Field(Expr::Request.into(), name.into())),
            None => Err(format!("{name} is not known; a condition can use arguments, {}", names.join(", "))),
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Result<Expr, String> {
        let operands = call.target.as_deref().into_iter().chain(&call.args);
        let mut operands = operands.map(|operand| self.compile(operand)).collect::<Result<Vec<_>, _>>()?.into_iter();
        let name = call.func_name.as_str();
        let unary = |operator, operand: Expr| Expr::Unary(operator, operand.into());
        let truth = |truth| Expr::Constant(Value::Bool(truth));
        let unknown = || match name {
            op::DIVIDE | op::MODULO => "division is not exact, so multiply the other side".into(),
            _ => format!(
                "{name} is not a function that takes these arguments; there are has, size, contains, startsWith, \
                 endsWith, matches, lowerAscii, double, all and exists"
            ),
        };
        Ok(match (name, operands.next(), operands.next(), operands.next(), operands.next()) {
            (op::LOGICAL_NOT, Some(it), None, ..) => unary(Unary::Not, it),
            (op::NEGATE, Some(it), None, ..) => unary(Unary::Negate, it),
            ("size", Some(it), None, ..) => unary(Unary::Size, it),
            ("double", Some(it), None, ..) => unary(Unary::Double, it),
            ("lowerAscii", Some(it), None, ..) => unary(Unary::LowerAscii, it),
            (op::CONDITIONAL, Some(test), Some(then), Some(otherwise), None) => {
                Expr::If([test, then, otherwise].into())
            }
            (op::LOGICAL_AND, Some(left), Some(right), None, _) => Expr::If([left, right, truth(false)].into()),
            (op::LOGICAL_OR, Some(left), Some(right), None, _) => Expr::If([left, truth(true), right].into()),
            (op::EQUALS | op::NOT_EQUALS, Some(left), Some(right), None, _) => {
                let equals = match [left, right] {
                    [Expr::Constant(Value::Null), it] | [it, Expr::Constant(Value::Null)] => unary(Unary::IsNull, it),
                    sides => Expr::Binary(Binary::Equals, sides.into()),
                };
                if name == op::EQUALS { equals } else { unary(Unary::Not, equals) }
            }
            ("matches", Some(text), Some(pattern), None, _) => {
                let Expr::Constant(Value::Text(pattern)) = pattern else {
                    return Err("the pattern of matches must be written in the condition".into());
                };
                let regex = RegexBuilder::new(&pattern).size_limit(REGEX_BYTES).build().map_err(|error| {
                    format!("in the pattern of matches: {}", error.to_string().lines().last().unwrap_or_default())
                })?;
                Expr::Matches(text.into(), regex)
            }
            (_, Some(left), Some(right), None, _) => {
                Expr::Binary(binary(name).ok_or_else(unknown)?, [left, right].into())
            }
            _ => return Err(unknown()),
        })
    }

    /// The parser expands `all` and `exists` into loops whose step is `&&` or `||`.
    fn search(&mut self, search: &'a ComprehensionExpr) -> Result<Expr, String> {
        let (decisive, test) = match &search.loop_step.expr {
            Parsed::Call(CallExpr { func_name, args, .. })
                if [op::LOGICAL_AND, op::LOGICAL_OR].contains(&&**func_name) =>
            {
                (func_name == op::LOGICAL_OR, &args[1])
            }
            _ => return Err("a condition can loop only with all and exists".into()),
        };
        let list = self.compile(&search.iter_range)?.into();
        self.items.push(&search.iter_var);
        let test = self.compile(test)?.into();
        self.items.pop();
        Ok(Expr::Search { decisive, list, test })
    }
}

fn binary(name: &str) -> Option<Binary> {
    Some(match name {
        op::LESS => Binary::Less,
        op::LESS_EQUALS => Binary::LessOrEqual,
        op::GREATER => Binary::Greater,
        op::GREATER_EQUALS => Binary::GreaterOrEqual,
        op::ADD => Binary::Add,
        op::SUBSTRACT => Binary::Subtract,
        op::MULTIPLY => Binary::Multiply,
        op::IN => Binary::In,
        op::INDEX => Binary::Index,
        "contains" => Binary::Contains,
        "startsWith" => Binary::StartsWith,
        "endsWith" => Binary::EndsWith,
        _ => return None,
    })
}
