//! Lays a request's arguments out as a tree, with commands, edits, patches and policy changes in their own shapes.

use std::borrow::Cow;

use serde::Deserialize;

use super::{
    overflow,
    rows::{Label, Sheet, Tone},
};
use crate::{
    arguments::Tokens,
    policy::{Policy, differences},
    request::{POLICY_CHANGE_TOOL, Request, Submission},
};

pub(super) const COMMAND_FIELDS: [&str; 3] = ["command", "cmd", "argv"];
const PATCH_FIELDS: [&str; 2] = ["patch", "diff"];
const EDIT_FIELDS: [[&str; 2]; 4] =
    [["old_string", "new_string"], ["old_str", "new_str"], ["oldText", "newText"], ["old_text", "new_text"]];
/// Finding an edit's other half reads ahead, which at every level of deep nesting would not be linear.
const EDIT_DEPTH: u8 = 3;

impl Sheet {
    /// The arguments as a tree, then the paths that the call touches, then any text too long for the card itself.
    pub fn of(request: &Request) -> Self {
        let (sent, mut sheet) = (&*request.sent, Self::default());
        let arguments = sent.arguments.as_ref().map_or("", |arguments| arguments.text());
        let mut tokens = Tokens(arguments);
        if let Some(change) = PolicyChange::of(sent) {
            sheet.policy_change(&change);
        } else if let Some(first) = tokens.next().filter(|_| arguments != "{}") {
            sheet.tree(0, Label::Top, first, &mut tokens);
        }
        sheet.paths(telling_paths(sent, arguments));
        for (name, text) in overflow(sent) {
            sheet.section(name, text);
        }
        sheet
    }

    /// The arguments and the details exactly as they were sent.
    pub fn raw(request: &Request) -> Self {
        let (sent, mut sheet) = (&*request.sent, Self::default());
        if let Some(arguments) = &sent.arguments {
            sheet.lines(0, arguments.text().split('\n').map(|line| (Tone::Text, line)));
        }
        sheet.paths(sent.paths().iter().collect());
        if let Some(details) = &sent.details {
            sheet.section("Details", details);
        }
        sheet
    }

    fn paths(&mut self, paths: Vec<&String>) {
        if !paths.is_empty() {
            self.line(0, Tone::Note, "Paths that it touches");
            paths.iter().for_each(|path| self.line(1, Tone::Text, path));
        }
    }

    fn section(&mut self, name: &str, text: &str) {
        self.line(0, Tone::Note, &format!("{name}, in full"));
        self.lines(1, text.split('\n').map(|line| (Tone::Text, line)));
    }

    fn tree(&mut self, depth: u8, label: Label, token: &str, tokens: &mut Tokens) {
        let is_one_of = |names: &[&str]| matches!(label, Label::Field(name) if names.contains(&name));
        match token {
            "{" | "[" if tokens.0.trim_ascii_start().starts_with(['}', ']']) => {
                tokens.next();
                self.value(depth, label, Tone::Literal, if token == "{" { "{}" } else { "[]" });
            }
            "{" => {
                let depth = self.open(depth, label);
                self.fields(depth, tokens);
            }
            "[" => {
                if let Some(command) = is_one_of(&COMMAND_FIELDS).then(|| command_line(tokens)).flatten() {
                    return self.one_command(depth, label, &command);
                }
                let depth = self.open(depth, label);
                for number in 1.. {
                    let Some(item) = tokens.next().filter(|item| *item != "]") else { break };
                    self.tree(depth, Label::Item(number), item, tokens);
                }
            }
            _ => match unquoted(token) {
                None => self.value(depth, label, Tone::Literal, token),
                Some(text) if is_one_of(&COMMAND_FIELDS) => self.value(depth, label, Tone::Command, &text),
                Some(text) if is_one_of(&PATCH_FIELDS) && text.contains('\n') => {
                    let depth = self.open(depth, label);
                    self.lines(depth, text.split('\n').map(patch_line));
                }
                Some(text) if needs_quotes(&text) => self.value(depth, label, Tone::Text, token),
                Some(text) => self.value(depth, label, Tone::Text, &text),
            },
        }
    }

    fn fields(&mut self, depth: u8, tokens: &mut Tokens) {
        let mut shown = Vec::new();
        while let Some(name) = tokens.next().and_then(unquoted) {
            let value = tokens.next().unwrap_or_default();
            if shown.contains(&&*name) {
                continue;
            }
            let pair = EDIT_FIELDS.iter().find(|pair| depth < EDIT_DEPTH && pair.contains(&&*name));
            let edit = pair.and_then(|[old, new]| {
                let other = if name == *old { new } else { old };
                Some((old, new, *other, unquoted(value)?, unquoted(later_field(Tokens(tokens.0), other)?)?))
            });
            match edit {
                Some((old, new, other, this, that)) => {
                    shown.push(other);
                    let depth = self.open(depth, Label::Field(&format!("{old} → {new}")));
                    if name == *old { self.diff(depth, &this, &that) } else { self.diff(depth, &that, &this) }
                }
                None => self.tree(depth, Label::Field(&name), value, tokens),
            }
        }
    }

    fn policy_change(&mut self, PolicyChange { agent, before, after }: &PolicyChange) {
        self.value(0, Label::Field("agent"), Tone::Text, agent);
        let depth =
            self.open(0, Label::Field(if before.is_some() { "changes" } else { "changes from the starting policy" }));
        let changes = differences(&before.clone().unwrap_or_default(), after);
        changes.iter().for_each(|change| self.line(depth, Tone::Text, change));
        if changes.is_empty() {
            self.line(depth, Tone::Note, "none");
        }
        let depth = self.open(0, Label::Field("policy"));
        self.diff(depth, &before.as_ref().map(policy_lines).unwrap_or_default(), &policy_lines(after));
    }
}

/// The touched paths that tell the reviewer something. A gate resolves every word of a command as if it were a path, so
/// of those only the ones outside the project do. The raw view lists them all.
fn telling_paths<'a>(sent: &'a Submission, arguments: &str) -> Vec<&'a String> {
    if sent.paths().is_empty() {
        return Vec::new();
    }
    let context = sent.context.as_ref();
    let project = context.and_then(|context| context.project.as_deref().or(context.cwd.as_deref()));
    let is_inside = |path: &str| {
        let rest = project.and_then(|project| path.strip_prefix(project));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
    };
    let strings = || Tokens(arguments).filter_map(|token| token.strip_prefix('"')?.strip_suffix('"'));
    let is_command = strings().any(|name| COMMAND_FIELDS.contains(&name));
    let is_spelt_out = matches!(sent.paths(), [only] if strings().any(|text| text == only));
    sent.paths().iter().filter(|path| !(is_spelt_out || is_command && is_inside(path))).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyChange {
    agent: String,
    before: Option<Policy>,
    after: Policy,
}

impl PolicyChange {
    fn of(sent: &Submission) -> Option<Self> {
        let arguments = sent.arguments.as_ref().filter(|_| sent.tool.as_deref() == Some(POLICY_CHANGE_TOOL))?;
        serde_json::from_str(arguments.text()).ok()
    }
}

/// One line for each setting and each rule.
fn policy_lines(policy: &Policy) -> String {
    let written = serde_json::to_value(policy).unwrap_or_default();
    let settings = written.as_object().into_iter().flatten().filter(|(name, _)| *name != "rules");
    let rules = policy.rules.iter().map(|rule| format!("rule = {}", serde_json::to_string(rule).unwrap_or_default()));
    settings.map(|(name, value)| format!("{name} = {value}")).chain(rules).collect::<Vec<_>>().join("\n")
}

/// A string token's text.
pub(super) fn unquoted(token: &str) -> Option<Cow<'_, str>> {
    let inner = token.strip_prefix('"')?.strip_suffix('"')?;
    if inner.contains('\\') { serde_json::from_str(token).ok().map(Cow::Owned) } else { Some(inner.into()) }
}

/// Whether a bare string would read as something else, or its edges could not be seen.
fn needs_quotes(text: &str) -> bool {
    let literal = || matches!(text, "" | "true" | "false" | "null" | "[]" | "{}") || text.parse::<f64>().is_ok();
    text.len() <= 100 && !text.contains('\n') && (text.trim() != text || text.starts_with('"') || literal())
}

/// The rest of a list of strings, quoted as a shell would need. `tokens` moves past it only when it is one.
pub(super) fn command_line(tokens: &mut Tokens) -> Option<String> {
    let (mut ahead, mut line) = (Tokens(tokens.0), String::new());
    while let Some(token) = ahead.next().filter(|token| *token != "]") {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&shlex::try_quote(&unquoted(token)?).ok()?);
    }
    *tokens = ahead;
    Some(line)
}

/// Moves past the value that starts with `first`.
pub(super) fn skip_value(first: &str, tokens: &mut Tokens) {
    let nesting = |token: &str| i32::from(matches!(token, "{" | "[")) - i32::from(matches!(token, "}" | "]"));
    let mut open = nesting(first);
    while open > 0 {
        open += tokens.next().map_or(-open, nesting);
    }
}

/// The first token of a field that comes later in the same object.
fn later_field<'a>(mut tokens: Tokens<'a>, wanted: &str) -> Option<&'a str> {
    loop {
        let (name, value) = (unquoted(tokens.next()?)?, tokens.next()?);
        if name == wanted {
            return Some(value);
        }
        skip_value(value, &mut tokens);
    }
}

fn patch_line(line: &str) -> (Tone, &str) {
    match line.split_at_checked(1) {
        _ if line.starts_with("+++ ") || line.starts_with("--- ") => (Tone::Text, line),
        Some(("+", rest)) => (Tone::Added, rest),
        Some(("-", rest)) => (Tone::Removed, rest),
        Some((" ", rest)) => (Tone::Unchanged, rest),
        _ => (Tone::Text, line),
    }
}
