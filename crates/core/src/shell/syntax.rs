//! Finds the commands in a script with tree-sitter.
//!
//! That grammar is made for editors, and forgives or skips text that a shell acts on. So it is trusted only for
//! structure: words are split again from the source, and the text between nodes must be blank.

use std::{
    cell::RefCell,
    ops::{ControlFlow, Range},
};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::{
    Line, NO_PARSE, TOO_LONG, Unreadable, Word,
    word::{is_name, split, split_chain},
};
use crate::limits::SHELL_BYTES;

const DEPTH: usize = 200;
/// The grammar needs memory that grows with the square of a pipeline's length.
const PIPES: usize = 2_000;
/// The parser reports progress after every hundred steps.
const PROGRESS_REPORTS: usize = 500;
const HEREDOCS: usize = 20;
/// The grammar keeps the delimiters of open here-documents in a buffer of fixed size.
const DELIMITER_BYTES: usize = 32;
const KEYWORDS: &[&str] = &[
    "!", "[[", "]]", "{", "}", "case", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in",
    "select", "then", "until", "while",
];

impl Line {
    pub(super) fn add_script(&mut self, script: &str, nested: bool) -> Result<(), Unreadable> {
        if script.len() > SHELL_BYTES {
            return Err(TOO_LONG);
        }
        if script.contains('\0') {
            return Err(NO_PARSE);
        }
        match split_chain(script) {
            Some(commands) if !commands.iter().any(|words| starts_with_keyword(words)) => {
                commands.into_iter().try_for_each(|words| self.add_command(words, nested))
            }
            _ => {
                let tree = parse(script)?;
                let mut reader = Reader { script, line: self, nested, last: None };
                reader.structure(tree.root_node(), 0..script.len(), 0)
            }
        }
    }
}

fn starts_with_keyword(words: &[Word]) -> bool {
    words.first().is_some_and(|word| KEYWORDS.contains(&word.text.as_str()))
}

fn parse(script: &str) -> Result<Tree, Unreadable> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    if script.matches("<<").count() > HEREDOCS || script.matches('|').count() > PIPES {
        return Err(TOO_LONG);
    }
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).or(Err(NO_PARSE))?;
        // Recovering from an error is the slow part, and its result is of no use here.
        let mut reports = 0;
        let mut go_on = |state: &ParseState| {
            reports += 1;
            if state.has_error() || reports > PROGRESS_REPORTS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut go_on);
        // Some of the grammar's look-ahead reads the same text again and again. Ending the input bounds that.
        let mut allowance = 100 + script.len() / 16;
        let mut read = |at: usize, _| {
            allowance = allowance.saturating_sub(1);
            let rest = script.as_bytes().get(at..).filter(|_| allowance > 0).unwrap_or_default();
            &rest[..rest.len().min(1024)]
        };
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        match tree {
            _ if allowance == 0 || reports > PROGRESS_REPORTS => Err(TOO_LONG),
            tree => tree.filter(|tree| !tree.root_node().has_error()).ok_or(NO_PARSE),
        }
    })
}

struct Reader<'a> {
    script: &'a str,
    line: &'a mut Line,
    nested: bool,
    /// The command that words after a redirect belong to.
    last: Option<usize>,
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

impl<'a> Reader<'a> {
    fn text(&self, range: Range<usize>) -> Result<&'a str, Unreadable> {
        self.script.get(range).ok_or(NO_PARSE)
    }

    fn node(&mut self, node: Node, depth: usize) -> Result<(), Unreadable> {
        if depth > DEPTH {
            return Err(TOO_LONG);
        }
        // Inside a string, the grammar counts the white space before a substitution as part of it.
        let text = self.text(node.byte_range())?.trim_start();
        match node.kind() {
            _ if !node.is_named() => Ok(()),
            "comment" => {
                let before = self.text(0..node.start_byte())?.trim_end_matches("\\\n");
                if before.is_empty() || before.ends_with([' ', '\t', '\n', ';']) { Ok(()) } else { Err(NO_PARSE) }
            }
            "command" | "declaration_command" | "unset_command" | "variable_assignment" | "variable_assignments" => {
                self.command(node, depth)
            }
            "file_redirect" | "herestring_redirect" => {
                let words = self.redirect(node, depth)?;
                self.add_late_words(words)
            }
            "heredoc_redirect" => self.heredoc(node, depth),
            "command_substitution"
                if text.ends_with('`') && (text.matches('`').count() > 2 || text.contains(['\\', '#'])) =>
            {
                Err(NO_PARSE)
            }
            "compound_statement" | "subshell" if text.starts_with("((") => self.intricate(node, depth),
            "command_substitution" if text.starts_with("$((") => self.intricate(node, depth),
            "list"
            | "pipeline"
            | "subshell"
            | "compound_statement"
            | "negated_command"
            | "redirected_statement"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "while_statement"
            | "do_group"
            | "command_substitution"
            | "process_substitution" => self.structure(node, node.byte_range(), depth),
            "expansion" if text.strip_prefix("${").and_then(|it| it.strip_suffix('}')).is_some_and(is_name) => Ok(()),
            _ => self.intricate(node, depth),
        }
    }

    /// Reads a node whose children are statements and operators.
    fn structure(&mut self, node: Node, span: Range<usize>, depth: usize) -> Result<(), Unreadable> {
        let (mut at, mut after_statement) = (span.start, false);
        for child in children(node) {
            let gap = self.blank(at..child.start_byte())?;
            let is_statement = child.is_named() && child.kind() != "comment" && !child.kind().ends_with("_redirect");
            if after_statement && is_statement && !gap.contains('\n') {
                return Err(NO_PARSE);
            }
            // A redirect on the next line is a command of its own.
            if gap.contains('\n') && child.kind().ends_with("_redirect") {
                self.last = None;
            }
            // A shell reads `{ls` and `!ls` as one word.
            let next = self.text(child.end_byte()..self.script.len())?;
            if matches!(child.kind(), "{" | "!") && !next.starts_with([' ', '\t', '\n']) {
                return Err(NO_PARSE);
            }
            self.node(child, depth + 1)?;
            (at, after_statement) = (child.end_byte(), is_statement);
        }
        self.blank(at..span.end).map(drop)
    }

    /// The text between two nodes without its line continuations, provided that a shell would skip it too.
    fn blank(&self, gap: Range<usize>) -> Result<String, Unreadable> {
        let gap = self.text(gap)?.replace(" \\\n", " ");
        if gap.trim_matches([' ', '\t', '\n']).is_empty() { Ok(gap) } else { Err(NO_PARSE) }
    }

    /// Looks for commands inside a construct that no `run` rule may cover.
    fn intricate(&mut self, node: Node, depth: usize) -> Result<(), Unreadable> {
        self.line.intricate = true;
        let text = self.text(node.byte_range())?;
        if node.child_count() == 0 && (text.contains("$(") || text.contains('`')) {
            self.line.opaque = true;
        }
        children(node).into_iter().try_for_each(|child| self.node(child, depth + 1))
    }

    fn command(&mut self, node: Node, depth: usize) -> Result<(), Unreadable> {
        let (mut words, mut parts, mut at) = (Vec::new(), Vec::new(), node.start_byte());
        for child in children(node) {
            if child.kind().ends_with("_redirect") {
                words.extend(self.words(at..child.start_byte(), &std::mem::take(&mut parts), depth)?);
                words.extend(self.redirect(child, depth)?);
                at = child.end_byte();
            } else {
                parts.push(child);
            }
        }
        words.extend(self.words(at..node.end_byte(), &parts, depth)?);
        if starts_with_keyword(&words) {
            return Err(NO_PARSE);
        }
        self.last = (!words.is_empty()).then_some(self.line.commands.len());
        self.line.add_command(words, self.nested)
    }

    /// Splits a stretch of text, and reads the commands that `parts`, its nodes, substitute into it.
    fn words(&mut self, span: Range<usize>, parts: &[Node], depth: usize) -> Result<Vec<Word>, Unreadable> {
        let (last, mut holes) = (self.last.take(), Vec::new());
        let mut pending: Vec<_> = parts.iter().rev().copied().collect();
        while let Some(part) = pending.pop() {
            if let "command_substitution" | "process_substitution" | "expansion" | "arithmetic_expansion" | "array" =
                part.kind()
            {
                self.node(part, depth + 1)?;
                let text = self.text(part.byte_range())?;
                holes.push(part.end_byte() - text.trim_start().len()..part.end_byte());
            } else {
                pending.extend(children(part).into_iter().rev());
            }
        }
        self.last = last;
        self.text(span.clone())?;
        split(self.script, span, &holes)
    }

    /// Adds a redirect as a command, and returns the words after its target, which belong to the command before it.
    fn redirect(&mut self, node: Node, depth: usize) -> Result<Vec<Word>, Unreadable> {
        let parts = children(node);
        let position = parts.iter().position(|part| !part.is_named()).ok_or(NO_PARSE)?;
        let operator = parts[position];
        self.descriptor(node.start_byte()..operator.start_byte())?;
        let mut words = self.words(operator.end_byte()..node.end_byte(), &parts[position + 1..], depth)?;
        if operator.kind().ends_with('-') {
            return Ok(words);
        }
        if words.is_empty() {
            return Err(NO_PARSE);
        }
        let target = words.remove(0);
        let duplicates = operator.kind().ends_with('&') && target.text.parse::<u8>().is_ok();
        if operator.kind().ends_with('&') && !duplicates {
            // Bash expands the word after `>&` twice when it is not a number.
            (self.line.intricate, self.line.opaque) = (true, self.line.opaque || target.text.contains(['$', '`', '(']));
        }
        if !duplicates && operator.kind() != "<<<" && target != Word::literal("/dev/null") {
            let direction = if operator.kind().starts_with('<') { "<" } else { ">" };
            self.line.add_command(vec![Word::literal(direction), target], self.nested)?;
        }
        Ok(words)
    }

    /// The grammar takes some words, such as `-9`, for the number of a file descriptor.
    fn descriptor(&self, span: Range<usize>) -> Result<(), Unreadable> {
        if self.text(span)?.bytes().all(|byte| byte.is_ascii_digit()) { Ok(()) } else { Err(NO_PARSE) }
    }

    fn add_late_words(&mut self, words: Vec<Word>) -> Result<(), Unreadable> {
        if !words.is_empty() {
            // In a POSIX shell, the words after `&>file` are another command.
            self.line.intricate = true;
            self.line.commands[self.last.ok_or(NO_PARSE)?].words.extend(words.iter().cloned());
            self.line.add_command(words, true)?;
        }
        Ok(())
    }

    fn heredoc(&mut self, node: Node, depth: usize) -> Result<(), Unreadable> {
        let parts = children(node);
        let position = parts.iter().position(|part| part.kind() == "heredoc_start").ok_or(NO_PARSE)?;
        let [.., operator, start] = parts[..=position] else { return Err(NO_PARSE) };
        self.descriptor(node.start_byte()..operator.start_byte())?;
        let written = self.text(start.byte_range())?;
        let quoted = ['\'', '"'].into_iter().find_map(|quote| written.strip_prefix(quote)?.strip_suffix(quote));
        let delimiter = quoted.unwrap_or(written);
        let after = self.text(start.end_byte()..self.script.len())?;
        if !is_name(delimiter) || delimiter.len() > DELIMITER_BYTES || !after.starts_with([' ', '\t', '\n']) {
            return Err(NO_PARSE);
        }

        let mut at = start.end_byte();
        for part in
            parts[position + 1..].iter().take_while(|part| !matches!(part.kind(), "heredoc_body" | "heredoc_end"))
        {
            self.blank(at..part.start_byte())?;
            self.node(*part, depth + 1)?;
            at = part.end_byte();
            // Arguments here would be missing from their command.
            self.line.opaque |= matches!(part.kind(), "word" | "string" | "raw_string" | "concatenation" | "number");
        }

        let (rest_of_line, body) = self.text(at..node.end_byte())?.split_once('\n').ok_or(NO_PARSE)?;
        let indent: &[char] = if operator.kind() == "<<-" { &['\t'] } else { &[] };
        let end = body.split('\n').position(|line| line.trim_start_matches(indent) == delimiter);
        let agreed = !self.text(start.end_byte()..at)?.contains('\n')
            && rest_of_line.trim_matches([' ', '\t']).is_empty()
            && end == Some(body.matches('\n').count())
            && matches!(self.script.as_bytes().get(node.end_byte()), None | Some(b'\n'));
        if !agreed || quoted.is_none() && body.contains("\\\n") {
            return Err(NO_PARSE);
        }
        if quoted.is_none() {
            self.line.intricate |= body.contains(['$', '`']);
            self.line.opaque |= body.contains("$(") || body.contains('`');
        }
        Ok(())
    }
}
