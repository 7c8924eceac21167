//! Which rules apply to a call.

use super::{
    Call, Mode, Rule,
    compiled::check_approvals,
    condition::{Budget, Condition},
    paths::PathPattern,
};
use crate::{
    limits::{NAME_CHARS, PATTERN_CHARS},
    shell::{ExactPattern, Likeness, Line, LoosePattern, Word},
};

/// A rule with its patterns and condition compiled. Its `tool` is matched by `Compiled`.
#[derive(Debug)]
pub(super) struct Matcher {
    rule: Rule,
    exact: Option<ExactPattern>,
    loose: Option<LoosePattern>,
    path: Option<PathPattern>,
    when: Option<Condition>,
}

/// How a rule applies to a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fit {
    /// A `run` rule covers some of the call's commands or paths.
    Part,
    Whole,
    /// The call may touch paths that the gate could not see. That holds it, even under a `deny` rule.
    Perhaps(&'static str),
    /// The rule cannot be evaluated.
    Unknown(&'static str),
}

/// The field of a rule that is wrong, and why.
type Mistake = (&'static str, String);

impl Matcher {
    pub fn new(rule: &Rule) -> Result<Self, Mistake> {
        check_fields(rule)?;
        let runs = rule.mode == Mode::Run;
        // A disk may not tell `.SSH` from `.ssh`.
        let path = |path: &str| if runs { PathPattern::new(path) } else { PathPattern::new(&path.to_lowercase()) };
        Ok(Self {
            exact: compile("command", rule.command.as_ref().filter(|_| runs), ExactPattern::new)?,
            loose: compile("command", rule.command.as_ref().filter(|_| !runs), LoosePattern::new)?,
            path: compile("path", rule.path.as_ref(), path)?,
            when: compile("when", rule.when.as_ref(), Condition::new)?,
            rule: rule.clone(),
        })
    }

    /// Whether the rule lets one command of the call's line run, with no condition.
    pub fn always_runs(&self, command: &[Word], call: &Call) -> bool {
        self.when.is_none() && self.exact.as_ref().is_some_and(|pattern| pattern.covers(command)) && self.confines(call)
    }

    /// For `hold` and `deny`: one command or one path is enough.
    fn restricts(&self, call: &Call, budget: &Budget) -> Option<Fit> {
        // A rule for every tool passes over those that have no command or paths. One that names its tool expects them.
        let lacks = |why| (self.rule.tool.trim() != "*").then_some(Fit::Unknown(why));
        let by_command = match self.loose.as_ref().map(|pattern| call.line().map(|line| pattern.find_in(line))) {
            None | Some(Some(Likeness::Yes)) => Fit::Whole,
            Some(Some(Likeness::No)) => return None,
            Some(Some(Likeness::Maybe(why))) => Fit::Unknown(why),
            Some(None) => lacks("the call has no command line")?,
        };
        let sent_paths = call.sent().context.as_ref().is_some_and(|context| context.paths.is_some());
        let by_path = match &self.path {
            None => Fit::Whole,
            Some(_) if !sent_paths && call.line().is_none() => lacks("the call came without its paths")?,
            Some(pattern) => touches(pattern, call)?,
        };
        let by_condition = self.condition(call, budget)?;
        let fits = [by_path, by_command, by_condition];
        Some(fits.into_iter().find(|fit| *fit != Fit::Whole).unwrap_or(Fit::Whole))
    }

    fn condition(&self, call: &Call, budget: &Budget) -> Option<Fit> {
        match self.when.as_ref().map_or(Ok(true), |when| when.holds(call, budget)) {
            Ok(holds) => holds.then_some(Fit::Whole),
            Err(why) => Some(Fit::Unknown(why)),
        }
    }

    /// Whether the rule's `path`, if it has one, takes in everything that a shell line touches.
    fn confines(&self, call: &Call) -> bool {
        let Some(pattern) = &self.path else { return true };
        let Some(places) = call.places() else { return false };
        let paths = if places.paths.is_empty() { places.cwd.as_slice() } else { &places.paths };
        !paths.is_empty()
            && paths.iter().all(|path| pattern.matches(path, places) == Some(true))
            && call.line().is_some_and(Line::names_its_paths)
    }
}

fn touches(pattern: &PathPattern, call: &Call) -> Option<Fit> {
    let Some(places) = call.lower_case_places() else {
        return Some(Fit::Unknown("the call's paths are missing, too many or not absolute"));
    };
    match places.paths.iter().map(|path| pattern.matches(path, places)).find(|found| *found != Some(false)) {
        Some(Some(_)) => Some(Fit::Whole),
        Some(None) => Some(Fit::Unknown("the call came without its home or project folder")),
        None if call.line().is_none_or(Line::names_its_paths) => None,
        None => Some(Fit::Perhaps("the command's paths are known only when it runs")),
    }
}

fn compile<T>(
    field: &'static str,
    text: Option<&String>,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>, Mistake> {
    let compiled = text.map(|text| match text.trim() {
        "" => Err("it is empty; leave it out to match every call".into()),
        text if text.chars().nth(PATTERN_CHARS).is_some() => {
            Err(format!("it is longer than the limit of {PATTERN_CHARS} characters"))
        }
        text if text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
            Err("it has a control character".into())
        }
        text => read(text),
    });
    compiled.transpose().map_err(|cause| (field, cause))
}

fn check_fields(rule: &Rule) -> Result<(), Mistake> {
    let tool = rule.tool.trim();
    if tool.is_empty() || tool.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err(("tool", "a tool's name is not empty and has no spaces; a shell command goes in `command`".into()));
    }
    if tool.chars().nth(NAME_CHARS).is_some() {
        return Err(("tool", format!("it is longer than the limit of {NAME_CHARS} characters")));
    }
    rule.approvals.map_or(Ok(()), check_approvals).map_err(|cause| ("approvals", cause))?;
    let (field, cause) = match (&rule.waive, rule.per_day) {
        _ if rule.approvals > Some(1) && rule.mode != Mode::Hold => {
            ("approvals", "only a hold rule asks for approvals")
        }
        (Some(_), _) if rule.mode != Mode::Run => ("waive", "only a run rule can waive a category"),
        (Some(_), _) if !rule.is_conditional() => {
            ("waive", "a waiver needs a when, a command or a path that limits it")
        }
        (Some(_), None | Some(0)) => ("per_day", "a waiver needs a number of calls a day, 1 or more"),
        (None, Some(_)) => ("per_day", "it limits a waiver, and this rule has no waive"),
        _ => return Ok(()),
    };
    Err((field, cause.into()))
}

/// What one policy's rules say of one call.
#[derive(Default)]
pub(super) struct Matches<'a> {
    pub rules: Vec<(&'a Rule, Fit)>,
    /// Whether `run` rules, alone or together, cover the whole call.
    pub runs: bool,
    /// Why they do not, when the tool has some.
    pub uncovered: Option<&'static str>,
}

impl<'a> Matches<'a> {
    /// `matchers` are the rules for the call's tool.
    pub fn of(matchers: &[&'a Matcher], call: &Call) -> Self {
        let (mut matches, budget) = (Self::default(), Budget::default());
        let mut cover = None;
        for matcher in matchers {
            let fit = match matcher.rule.mode {
                Mode::Run => cover.get_or_insert_with(|| Cover::new(call)).add(matcher, &budget),
                Mode::Hold | Mode::Deny => matcher.restricts(call, &budget),
            };
            matches.rules.extend(fit.map(|fit| (&matcher.rule, fit)));
        }
        if let Some(cover) = cover {
            matches.uncovered = cover.gap();
            matches.runs = matches.uncovered.is_none();
        }
        matches
    }

    /// A `hold` or `deny` rule lists only the calls that it matches, or adding one would let the others in.
    pub fn is_unlisted(&self) -> bool {
        self.uncovered.is_none() && self.rules.iter().all(|(_, fit)| matches!(fit, Fit::Perhaps(_)))
    }
}

/// Tracks which parts of a call `run` rules have covered: the commands of a shell line, or else the paths.
struct Cover<'a> {
    call: &'a Call,
    whole: bool,
    commands: Option<Result<Vec<&'a [Word]>, &'static str>>,
    parts: Vec<bool>,
}

impl<'a> Cover<'a> {
    fn new(call: &'a Call) -> Self {
        Self { call, whole: false, commands: None, parts: Vec::new() }
    }

    fn add(&mut self, matcher: &Matcher, budget: &Budget) -> Option<Fit> {
        let call = self.call;
        let (count, covered): (_, Vec<_>) = match (&matcher.exact, &matcher.path) {
            (None, None) => {
                let fit = matcher.condition(call, budget)?;
                self.whole |= fit == Fit::Whole;
                return Some(fit);
            }
            (Some(pattern), _) => {
                let line = call.line()?;
                let commands = self.commands.get_or_insert_with(|| line.written()).as_ref().ok()?;
                (commands.len(), (0..commands.len()).filter(|index| pattern.covers(commands[*index])).collect())
            }
            // Where a command works says nothing of what it does.
            (None, Some(_)) if call.line().is_some() => return None,
            (None, Some(pattern)) => {
                let places = call.places()?;
                let inside = |index: &usize| pattern.matches(&places.paths[*index], places) == Some(true);
                (places.paths.len(), (0..places.paths.len()).filter(inside).collect())
            }
        };
        if covered.is_empty() || matcher.exact.is_some() && !matcher.confines(call) {
            return None;
        }
        match matcher.condition(call, budget)? {
            Fit::Whole => {
                self.parts.resize(count, false);
                covered.iter().for_each(|index| self.parts[*index] = true);
                Some(if covered.len() == count { Fit::Whole } else { Fit::Part })
            }
            unknown => Some(unknown),
        }
    }

    fn gap(&self) -> Option<&'static str> {
        match &self.commands {
            _ if self.whole || !self.parts.is_empty() && !self.parts.contains(&false) => None,
            Some(Err(why)) => Some(why),
            Some(Ok(commands)) if commands.len() > 1 => Some("rules do not let every command of this line run"),
            Some(Ok(_)) => Some("no rule lets this command run"),
            None => Some("no rule for this tool covers this call"),
        }
    }
}
