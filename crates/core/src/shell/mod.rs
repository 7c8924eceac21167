//! Lines of shell, read well enough to say which commands they would run.
//!
//! A `run` rule sees the commands as they are written, and must cover every one. A `hold` or `deny` rule sees the
//! programs that would really start, behind wrappers and inside `bash -c`. Whatever cannot be known counts against
//! the line in both.

mod pattern;
mod programs;
mod syntax;
mod word;

use std::collections::BTreeSet;

pub(crate) use pattern::{ExactPattern, Likeness, LoosePattern, narrowest_pattern};
use programs::Start;
use serde::Deserialize;
use serde_json::value::RawValue;
pub(crate) use word::{Kind, Word};

use crate::{
    arguments::Arguments,
    limits::{SHELL_BYTES, SHELL_COMMANDS},
};

/// Why a line cannot be read, in words that give none of it away.
type Unreadable = &'static str;

const NO_PARSE: Unreadable = "the command line does not parse";
const TOO_LONG: Unreadable = "the command line is too long to check";

#[derive(Debug, Default)]
pub struct Line {
    /// A redirect to or from a file is a command of its own: `>` or `<`, and the file.
    commands: Vec<Command>,
    starts: Vec<Start>,
    /// It has a construct whose effect its commands do not show, such as a function or arithmetic.
    intricate: bool,
    /// It may start a program that it does not name.
    opaque: bool,
    unreadable: Option<Unreadable>,
}

#[derive(Debug)]
struct Command {
    words: Vec<Word>,
    /// It was found in a string that another command hands to a shell.
    nested: bool,
}

/// A word that may name a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Without its quotes. A leading `~` is not expanded.
    pub text: String,
    /// Whether the shell would expand it against the disk.
    pub glob: bool,
}

impl Line {
    /// The line in `arguments.command` or `arguments.argv`, each a string or an array of words.
    pub fn of(arguments: &Arguments) -> Option<Self> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            #[serde(borrow)]
            command: Option<&'a RawValue>,
            #[serde(borrow)]
            argv: Option<&'a RawValue>,
        }
        if !arguments.text().starts_with('{') {
            return None;
        }
        let Ok(Fields { command, argv }) = serde_json::from_str(arguments.text()) else {
            return Some(Self::read(|_| Err(NO_PARSE)));
        };
        command.or(argv)?;
        Some(Self::read(|line| {
            [command, argv].into_iter().flatten().try_for_each(|field| match field.get().as_bytes()[0] {
                b'[' => line.add_argv(&serde_json::from_str::<Vec<String>>(field.get()).or(Err(NO_PARSE))?),
                _ => line.add_script(&serde_json::from_str::<String>(field.get()).or(Err(NO_PARSE))?, false),
            })
        }))
    }

    pub fn parse(script: &str) -> Self {
        Self::read(|line| line.add_script(script, false))
    }

    fn read(add: impl FnOnce(&mut Self) -> Result<(), Unreadable>) -> Self {
        let mut line = Self::default();
        line.unreadable = add(&mut line).and_then(|()| line.find_starts()).err();
        line
    }

    /// A program and its arguments, which no shell reads. `bash -c SCRIPT` and the like count as `SCRIPT`.
    fn add_argv(&mut self, argv: &[String]) -> Result<(), Unreadable> {
        match argv {
            [shell, flag, script] if programs::is_system_shell(shell) && matches!(flag.as_str(), "-c" | "-lc") => {
                self.add_script(script, false)
            }
            _ if argv.iter().map(|word| word.len() + 1).sum::<usize>() > SHELL_BYTES => Err(TOO_LONG),
            _ if argv.iter().any(|word| word.contains('\0')) => Err(NO_PARSE),
            _ => self.add_command(argv.iter().map(Word::literal).collect(), false),
        }
    }

    fn add_command(&mut self, words: Vec<Word>, nested: bool) -> Result<(), Unreadable> {
        if self.commands.len() == SHELL_COMMANDS {
            return Err(TOO_LONG);
        }
        if !words.is_empty() {
            self.commands.push(Command { words, nested });
        }
        Ok(())
    }

    /// The arguments and redirect targets that may name files, for a gate to resolve.
    pub fn operands(&self) -> Vec<Operand> {
        let mut operands = Vec::new();
        for command in &self.commands {
            let (program, left_out) = (command.program_index(), command.left_out());
            let words = command.words.iter().enumerate().filter(|(index, _)| *index != program);
            for (_, word) in words.filter(|(index, word)| word.is_known() && !left_out.contains(index)) {
                let text = word.text.as_str();
                let whole = Some(text).filter(|text| !text.starts_with('-'));
                // A short option's value can follow its letter, or a cluster of letters, as in `-rf/etc/hosts`.
                let short =
                    text.strip_prefix('-').filter(|flags| !flags.starts_with('-') && flags.contains(['/', '.', '_']));
                let after_letter = short.and_then(|flags| flags.get(1..));
                let after_cluster = short.map(|flags| flags.trim_start_matches(char::is_alphanumeric));
                let value = text.split_once('=').map(|(_, value)| value);
                let upload = value.unwrap_or(text).strip_prefix('@');
                let texts = [whole, after_letter, after_cluster, value, upload]
                    .into_iter()
                    .flatten()
                    .filter(|text| !matches!(*text, "" | "/dev/null"));
                operands.extend(texts.map(|text| Operand { text: text.into(), glob: word.kind == Kind::Glob }));
            }
        }
        // `cd` alone goes home without naming it.
        if self.folders().iter().any(|folder| folder == "~") {
            operands.push(Operand { text: "~".into(), glob: false });
        }
        operands
    }

    /// The arguments of each start of `program`, options included.
    pub fn arguments_to(&self, program: &str) -> impl Iterator<Item = Vec<Operand>> {
        let operand = |word: &Word| Operand { text: word.text.clone(), glob: word.kind == Kind::Glob };
        let starts = self.starts.iter().filter(move |start| start.program == program);
        starts.map(move |start| self.arguments_of(start).iter().map(operand).collect())
    }

    /// The folders that the line changes to, in order. A relative operand may be meant from any of them.
    pub fn folders(&self) -> Vec<String> {
        let changes = self.starts.iter().filter(|start| matches!(start.program.as_str(), "cd" | "pushd"));
        let target = |start| self.arguments_of(start).iter().find(|word: &&Word| !word.text.starts_with('-'));
        changes.map(|start| target(start).map_or("~", |word| &word.text).into()).collect()
    }

    /// The programs of the line with their subcommands, such as `git add; git push`.
    pub fn shape(&self) -> String {
        let mut shapes = Vec::new();
        for command in self.commands.iter().filter(|command| !command.nested) {
            let shape = programs::shape(&command.words[command.program_index()..]);
            if !shape.is_empty() && !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        if self.unreadable.is_some() { "?".into() } else { shapes.join("; ") }
    }

    /// The commands that `run` rules must cover, or why no rules could.
    pub(crate) fn written(&self) -> Result<Vec<&[Word]>, &'static str> {
        match self.unreadable {
            Some(why) => Err(why),
            None if self.intricate => Err("the command line has shell syntax that no rule can cover"),
            None if self.commands.is_empty() => Err("the command line is empty"),
            None => Ok(self.commands.iter().filter(|it| !it.nested).map(|it| it.words.as_slice()).collect()),
        }
    }

    /// Whether a gate can tell from `operands` every path that the line names.
    pub(crate) fn names_its_paths(&self) -> bool {
        let unsure_folder = |start: &Start| {
            matches!(start.program.as_str(), "cd" | "pushd")
                && self.arguments_of(start).iter().any(|word| word.text == "-" || word.kind == Kind::Glob)
        };
        self.unreadable.is_none()
            && !self.opaque
            && self.commands.iter().flat_map(|command| &command.words).all(Word::is_known)
            && !self.starts.iter().any(unsure_folder)
    }

    fn arguments_of(&self, start: &Start) -> &[Word] {
        &self.commands[start.command].words[start.word + 1..]
    }
}

impl Command {
    /// The position of the first word that is not an assignment.
    fn program_index(&self) -> usize {
        self.words.iter().take_while(|word| word.is_assignment()).count()
    }

    /// The positions of the words that say what a search is to look for, or to pass over, as in `--exclude-dir=.git`.
    fn left_out(&self) -> BTreeSet<usize> {
        let texts = || self.words.iter().map(|word| word.text.as_str());
        let at = |index: usize| self.words.get(index).map_or("", |word| word.text.as_str());
        let acts = |text: &str| ["-delete", "-exec", "-ok", "-f"].iter().any(|action| text.starts_with(action));
        match at(0) {
            "grep" => {
                let options = texts().take_while(|text| *text != "--").enumerate();
                let excludes = |text: &str| text.starts_with("--exclude=") || text.starts_with("--exclude-dir=");
                options.filter(|(_, text)| excludes(text)).map(|(index, _)| index).chain(self.sought()).collect()
            }
            "rg" => self.sought().into_iter().collect(),
            // A negation can be undone, so it counts only where nothing is done with what is found.
            "find" if !texts().any(acts) => (2..self.words.len())
                .filter(|index| matches!(at(index - 1), "-path" | "-name") && self.words[*index].kind == Kind::Literal)
                .filter(|index| matches!(at(index - 2), "!" | "-not") || at(index + 1) == "-prune")
                .collect(),
            _ => BTreeSet::new(),
        }
    }

    /// The position of the first operand of `grep` or `rg`, if that is surely not a file.
    fn sought(&self) -> Option<usize> {
        // With -e, -f or their long forms, every operand is a file. A file's name could be such an option.
        let may_make_it_a_file = |word: &Word| match (&word.kind, word.text.strip_prefix('-')) {
            (Kind::Literal, None) => false,
            (Kind::Literal, Some("" | "-")) => true,
            (Kind::Literal, Some(long)) if long.starts_with('-') => long.starts_with("-f") || long.starts_with("-reg"),
            (Kind::Literal, Some(letters)) => letters.contains(['e', 'f']),
            (Kind::Glob, Some(long)) if long.starts_with("-include=") || long.starts_with("-exclude=") => false,
            (Kind::Glob, _) => !word.text.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '/'),
            _ => true,
        };
        let first = (1..self.words.len()).find(|index| !self.words[*index].text.starts_with('-'))?;
        let before = &self.words[first - 1].text;
        let may_be_a_value = before.starts_with("--") && !before.contains('=') || first > 1 && before.ends_with('g');
        let is_sure = self.words[first].kind == Kind::Literal && !self.words.iter().any(may_make_it_a_file);
        (is_sure && !may_be_a_value).then_some(first)
    }
}
