//! Patterns for commands, such as `git status *`.

use super::{
    Kind, Line, Word,
    programs::{Start, has_letter, has_subcommands, is_flag, program_name, settles_what_runs, shape},
};

fn split(pattern: &str) -> Result<Vec<String>, String> {
    let words = shlex::split(pattern).ok_or("a quote is not closed")?;
    if let Some(operator) = pattern
        .split_whitespace()
        .find(|word| matches!(*word, "&&" | "||" | "|" | ";" | "&") && words.iter().any(|unquoted| unquoted == word))
    {
        return Err(format!("a pattern is for one command, so give each side of {operator} a rule of its own"));
    }
    match words.as_slice() {
        [] => Err("it is empty".into()),
        [_, later @ ..] if later.iter().any(|word| matches!(word.as_str(), ">" | ">>" | "<")) => {
            Err("a redirect needs a rule of its own, such as `> *`".into())
        }
        _ if words.iter().any(|word| word.split_once('*').is_some_and(|(_, later)| later.contains("<n>"))) => {
            Err("within a word, <n> must come before *".into())
        }
        _ => Ok(words),
    }
}

/// The narrowest pattern that covers `command` and the commands of its shape in `lines`: the words that they all begin
/// with. Where those would leave open what the program does, it is for `command` alone.
pub(crate) fn narrowest_pattern(command: &[Word], lines: &[&Line]) -> Option<String> {
    let kind = shape(command);
    let others = lines.iter().flat_map(|line| line.written().unwrap_or_default());
    let others: Vec<_> = others.filter(|other| shape(other) == kind).collect();
    let mut words: Vec<_> = command.iter().map_while(quote).collect();
    let exact = (words.len() == command.len()).then(|| words.join(" "));
    let in_all = |index: &usize| others.iter().all(|other| other.get(*index) == Some(&command[*index]));
    words.truncate((0..words.len()).take_while(in_all).count());
    let varies = exact.is_none() || others.iter().any(|other| *other != command);
    if varies && settles_what_runs(&command[..words.len()]) { Some(words.join(" ") + " *") } else { exact }
}

/// A literal word as a pattern spells it, if one can.
fn quote(word: &Word) -> Option<String> {
    let text = &word.text;
    let bare = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./:=,@%+~<>".contains(c));
    match word.kind {
        _ if text.contains("<n>") => None,
        Kind::Literal if bare => Some(text.clone()),
        Kind::Literal if !text.contains(|c: char| c == '*' || c.is_control()) => {
            shlex::try_quote(text).ok().map(Into::into)
        }
        _ => None,
    }
}

/// Whether `text` fits `pattern`, in which `*` stands for any characters and `<n>`, before any `*`, for a number.
fn wildcard(pattern: &str, text: &str) -> bool {
    let Some(special) = pattern.bytes().position(|byte| matches!(byte, b'*' | b'<')) else { return pattern == text };
    if let Some((before, after)) = pattern.split_once("<n>").filter(|(before, _)| !before.contains('*')) {
        let Some(rest) = text.strip_prefix(before) else { return false };
        let past_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        return past_digits.len() < rest.len() && wildcard(after, past_digits);
    }
    let Some(star) = pattern[special..].find('*').map(|star| special + star) else { return pattern == text };
    let later = &pattern[star + 1..];
    let (middle, last) = later.rsplit_once('*').unwrap_or(("", later));
    let inside = text.strip_prefix(&pattern[..star]).and_then(|rest| rest.strip_suffix(last));
    inside.and_then(|inside| middle.split('*').try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// For `run` rules: the command must be written just so.
#[derive(Debug)]
pub(crate) struct ExactPattern {
    /// The runs of words between lone stars.
    runs: Vec<Vec<String>>,
}

impl ExactPattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        Ok(Self { runs: split(pattern)?.split(|word| word == "*").map(Vec::from).collect() })
    }

    pub fn covers(&self, command: &[Word]) -> bool {
        // Only a lone star takes a word that the shell may turn into several, or into something else.
        let fits = |pattern: &String, word: &Word| match word.kind {
            Kind::Literal => wildcard(pattern, &word.text),
            Kind::Glob => *pattern == word.text && !pattern.contains(['?', '[']),
            Kind::Quoted | Kind::Unknown => false,
        };
        let is = |run: &[String], words: &[Word]| run.iter().zip(words).all(|(pattern, word)| fits(pattern, word));
        match self.runs.as_slice() {
            [only] => only.len() == command.len() && is(only, command),
            [first, middle @ .., last] if first.len() + last.len() <= command.len() && is(first, command) => {
                let (inside, end) = command[first.len()..].split_at(command.len() - first.len() - last.len());
                let mut middle = middle.iter().filter(|run| !run.is_empty());
                let found = middle.try_fold(inside, |rest, run| {
                    Some(&rest[rest.windows(run.len()).position(|words| is(run, words))? + run.len()..])
                });
                found.is_some() && is(last, end)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    No,
    /// With why it cannot be told.
    Maybe(&'static str),
    Yes,
}

const UNKNOWN_WORD: Likeness = Likeness::Maybe("part of the command is known only when it runs");

/// For `hold` and `deny` rules: any spelling of the command matches, with any further arguments.
#[derive(Debug)]
pub(crate) struct LoosePattern {
    program: String,
    /// They may come anywhere.
    flags: Vec<String>,
    /// They come in this order. Lower case.
    operands: Vec<String>,
}

impl LoosePattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let mut words = split(pattern)?;
        words.truncate(words.iter().rposition(|word| word != "*").map_or(1, |last| last + 1));
        let assignments = words.iter().take_while(|word| Word::literal(*word).is_assignment()).count();
        let (program, arguments) = match &words[assignments..] {
            [program, arguments @ ..] => (program_name(program).replace(">>", ">"), arguments),
            [] => (words[0].to_lowercase(), &[][..]),
        };
        let (flags, operands): (Vec<_>, Vec<_>) =
            arguments.iter().filter(|word| *word != "*").partition(|word| word.starts_with('-'));
        Ok(Self {
            program,
            flags: flags.into_iter().cloned().collect(),
            operands: operands.into_iter().map(|word| word.to_lowercase()).collect(),
        })
    }

    pub fn find_in(&self, line: &Line) -> Likeness {
        let starts = line.starts.iter().filter(|start| wildcard(&self.program, &start.program));
        let found = starts.map(|start| self.compare(start, line.arguments_of(start))).max();
        let hidden = line.unreadable.or(line.opaque.then_some("the line may run a command that it does not name"));
        found.max(hidden.map(Likeness::Maybe)).unwrap_or(Likeness::No)
    }

    fn compare(&self, start: &Start, arguments: &[Word]) -> Likeness {
        if self.fits(start, arguments, false) {
            Likeness::Yes
        } else if self.fits(start, arguments, true) {
            UNKNOWN_WORD
        } else {
            Likeness::No
        }
    }

    /// With `at_worst`, a word that is not known counts as whatever would match.
    fn fits(&self, start: &Start, arguments: &[Word], at_worst: bool) -> bool {
        let fed = at_worst && start.fed;
        let may_be = |index: usize, pattern: &str| {
            let word = &arguments[index];
            let is_message =
                word.kind == Kind::Quoted && index > 0 && arguments[index - 1].text == "-m" && start.program == "git";
            at_worst && word.kind != Kind::Literal && !is_message && may_become(word, pattern)
        };
        let has_flag =
            |flag: &String| fed || is_given(flag, arguments) || (0..arguments.len()).any(|index| may_be(index, flag));

        let mut wanted = self.operands.iter().peekable();
        let mut before_subcommand =
            has_subcommands(&start.program) && self.program == start.program && start.program != "make";
        for (index, word) in arguments.iter().enumerate() {
            let Some(pattern) = wanted.peek() else { break };
            if at_worst && word.kind == Kind::Unknown {
                return true;
            }
            if wildcard(pattern, &word.text.to_lowercase()) || may_be(index, pattern) {
                wanted.next();
                before_subcommand = false;
            } else if before_subcommand && !is_flag(&word.text) && (index == 0 || !is_flag(&arguments[index - 1].text))
            {
                // `git stash push` is not `git push`, but `git -C repo push` is.
                return false;
            }
        }
        (fed || wanted.peek().is_none()) && self.flags.iter().all(has_flag)
    }
}

fn is_given(flag: &str, arguments: &[Word]) -> bool {
    let spelt = |word: &Word| {
        let name = word.text.split('=').next().unwrap_or_default();
        // Many programs take any unambiguous beginning of a long option.
        let abbreviates = name.len() > 2 && name.starts_with("--") && flag.starts_with(name);
        wildcard(flag, &word.text) || wildcard(flag, name) || abbreviates
    };
    let letters = &flag[1..];
    let is_cluster = (1..=3).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphanumeric());
    arguments.iter().any(spelt)
        || is_cluster && letters.chars().all(|letter| arguments.iter().any(|word| has_letter(word, letter)))
}

/// Whether a word that the shell would expand could come to fit `pattern`.
fn may_become(word: &Word, pattern: &str) -> bool {
    let (start, end) = word.ends();
    if pattern.starts_with('-') {
        return (start.is_empty() || start.starts_with('-')) && !end.contains(['.', '/']);
    }
    let (start, end) = (start.to_lowercase(), end.to_lowercase());
    let pattern = pattern.replace("<n>", "*");
    let (first, last) = (pattern.split('*').next().unwrap_or_default(), pattern.rsplit('*').next().unwrap_or_default());
    (first.starts_with(&start) || start.starts_with(first)) && (last.ends_with(&end) || end.ends_with(last))
}
