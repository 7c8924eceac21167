//! Splits the text of one command into words, removing quotes as a shell would.

use std::ops::Range;

use super::{NO_PARSE, Unreadable};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Word {
    pub text: String,
    pub kind: Kind,
    /// The part of `text` that the shell would replace.
    open: Option<Range<usize>>,
}

/// How much is known of what a word becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    #[default]
    Literal,
    /// The names of files.
    Glob,
    /// One word, such as `"$HOME/bin"`.
    Quoted,
    /// Any number of any words, such as `$FLAGS`.
    Unknown,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Whether it can be worked out without running anything.
    pub fn is_known(&self) -> bool {
        self.kind <= Kind::Glob
    }

    pub fn is_assignment(&self) -> bool {
        self.text.split_once('=').is_some_and(|(name, _)| is_name(name.trim_end_matches('+')))
    }

    /// What it certainly begins and ends with.
    pub fn ends(&self) -> (&str, &str) {
        match &self.open {
            _ if self.kind == Kind::Unknown => ("", ""),
            Some(open) => (&self.text[..open.start], &self.text[open.end..]),
            None => (&self.text, &self.text),
        }
    }

    fn push_open(&mut self, text: &str, kind: Kind) {
        let start = self.open.as_ref().map_or(self.text.len(), |open| open.start);
        self.text.push_str(text);
        self.open = Some(start..self.text.len());
        self.kind = self.kind.max(kind);
    }
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The words of `script[span]`. `holes` are the substitutions that the parser found there, in order. Any other
/// operator means that the parser and a shell would read the text differently, so it is an error.
pub(super) fn split(script: &str, span: Range<usize>, holes: &[Range<usize>]) -> Result<Vec<Word>, Unreadable> {
    let mut lexer = Lexer { script: &script[..span.end], at: span.start, holes };
    let words = lexer.words(&[])?;
    if lexer.rest().is_empty() && lexer.holes.is_empty() { Ok(words) } else { Err(NO_PARSE) }
}

/// The commands of a script that only chains them. Most lines are of this kind, and need no parser.
pub(super) fn split_chain(script: &str) -> Option<Vec<Vec<Word>>> {
    let (mut lexer, mut commands) = (Lexer { script, at: 0, holes: &[] }, Vec::new());
    loop {
        commands.push(lexer.words(&["2>&1", "2>/dev/null", ">/dev/null"]).ok().filter(|words| !words.is_empty())?);
        if lexer.rest().is_empty() {
            return Some(commands);
        }
        ["&&", "||", "|", ";"].into_iter().find(|operator| lexer.skip(operator))?;
    }
}

/// What ends a word.
const BREAKS: [char; 5] = [' ', '\t', ';', '|', '&'];

struct Lexer<'a> {
    script: &'a str,
    at: usize,
    holes: &'a [Range<usize>],
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.script[self.at..]
    }

    fn skip(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn next(&mut self) -> Result<char, Unreadable> {
        let next = self.rest().chars().next().ok_or(NO_PARSE)?;
        self.at += next.len_utf8();
        Ok(next)
    }

    fn hole(&mut self) -> Option<&'a str> {
        let (hole, later) = self.holes.split_first().filter(|(hole, _)| hole.start == self.at)?;
        let text = self.script.get(hole.clone())?;
        (self.at, self.holes) = (hole.end, later);
        Some(text)
    }

    /// Reads up to an operator or the end, leaving out the words in `ignored`.
    fn words(&mut self, ignored: &[&str]) -> Result<Vec<Word>, Unreadable> {
        let mut words = Vec::new();
        loop {
            while self.skip(" ") || self.skip("\t") || self.skip("\\\n") {}
            let rest = self.rest();
            if rest.is_empty() || rest.starts_with(BREAKS) || rest.starts_with('#') {
                return Ok(words);
            }
            let is_next =
                |word: &&&str| rest.strip_prefix(**word).is_some_and(|it| it.is_empty() || it.starts_with(BREAKS));
            match ignored.iter().find(is_next) {
                Some(word) => self.at += word.len(),
                None => words.push(self.word()?),
            }
        }
    }

    fn word(&mut self) -> Result<Word, Unreadable> {
        let mut word = Word::default();
        // `~name`, `~+` and `~-` are folders that only the shell knows.
        if self
            .rest()
            .strip_prefix('~')
            .is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/') && !rest.starts_with(BREAKS))
        {
            word.push_open("", Kind::Unknown);
        }
        let mut brace = None;
        while !self.rest().is_empty() && !self.rest().starts_with(BREAKS) {
            if let Some(hole) = self.hole() {
                word.push_open(hole, if hole.starts_with(['<', '>']) { Kind::Quoted } else { Kind::Unknown });
                continue;
            }
            match self.next()? {
                '\\' => word.text.extend(Some(self.next()?).filter(|escaped| *escaped != '\n')),
                '\'' => word.text.push_str(self.single_quoted()?),
                '"' => self.double_quoted(&mut word)?,
                '$' if self.skip("'") => match self.single_quoted()? {
                    // Shells disagree on where this one ends.
                    text if text.ends_with('\\') => return Err(NO_PARSE),
                    text if text.contains('\\') => word.push_open(text, Kind::Quoted),
                    text => word.text.push_str(text),
                },
                '$' if self.skip("\"") => self.double_quoted(&mut word)?,
                '$' => self.dollar(&mut word, Kind::Unknown)?,
                '*' => word.push_open("*", Kind::Glob),
                '?' => word.push_open("?", Kind::Glob),
                '[' if !self.rest().is_empty() && !self.rest().starts_with(' ') => word.push_open("[", Kind::Glob),
                ']' if word.open.is_some() => word.push_open("]", Kind::Glob),
                '<' | '>' | '(' | ')' | '`' | '\n' => return Err(NO_PARSE),
                other => {
                    brace = brace.or((other == '{').then_some(word.text.len()));
                    word.text.push(other);
                }
            }
        }
        let braced = brace.and_then(|start| word.text[start..].rsplit_once('}'));
        if braced.is_some_and(|(inside, _)| inside.contains(',') || inside.contains("..")) {
            word.push_open("", Kind::Unknown);
        }
        Ok(word)
    }

    fn single_quoted(&mut self) -> Result<&'a str, Unreadable> {
        let (text, _) = self.rest().split_once('\'').ok_or(NO_PARSE)?;
        self.at += text.len() + 1;
        Ok(text)
    }

    fn double_quoted(&mut self, word: &mut Word) -> Result<(), Unreadable> {
        loop {
            if let Some(hole) = self.hole() {
                let many = hole.starts_with("${") && hole.contains('@');
                word.push_open(hole, if many { Kind::Unknown } else { Kind::Quoted });
                continue;
            }
            match self.next()? {
                '"' => return Ok(()),
                '`' => return Err(NO_PARSE),
                '$' => self.dollar(word, if self.rest().starts_with('@') { Kind::Unknown } else { Kind::Quoted })?,
                '\\' if self.skip("\n") => {}
                '\\' if self.rest().starts_with(['$', '`', '"', '\\']) => word.text.push(self.next()?),
                other => word.text.push(other),
            }
        }
    }

    /// Reads a variable, whose `$` has been taken.
    fn dollar(&mut self, word: &mut Word, kind: Kind) -> Result<(), Unreadable> {
        let rest = self.rest();
        if rest.starts_with(['(', '{', '[']) || rest.starts_with("\\\n") {
            return Err(NO_PARSE);
        }
        let name = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        match name.max(rest.starts_with(['*', '@', '?', '!', '#', '-', '$']).into()) {
            0 => word.text.push('$'),
            length => {
                // The name goes on after a line continuation, so nothing that follows is certain.
                let kind = if rest[length..].starts_with("\\\n") { Kind::Unknown } else { kind };
                word.push_open(&self.script[self.at - 1..self.at + length], kind);
                self.at += length;
            }
        }
        Ok(())
    }
}
