//! A policy as a TOML file, and mistakes in it with their line.

use std::{io::Read, path::Path};

use anyhow::{Context, anyhow, ensure};
use sayso_core::{
    limits::BODY_BYTES,
    policy::{Compiled, Policy},
    problem::Code,
};
use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::input;

pub struct PolicyFile {
    pub policy: Policy,
    source: Source,
}

struct Source {
    name: String,
    text: String,
}

impl PolicyFile {
    /// Reads a policy, and checks all that can be checked without a server.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut text = String::new();
        input::open(path)?
            .take(BODY_BYTES as u64 + 1)
            .read_to_string(&mut text)
            .with_context(|| input::cannot_read(path))?;
        Self::parse(Source { name: path.display().to_string(), text })
    }

    fn parse(source: Source) -> anyhow::Result<Self> {
        let Source { name, text } = &source;
        ensure!(text.len() <= BODY_BYTES, "{name} is larger than the limit of {} MiB", BODY_BYTES >> 20);
        // A failed `policy get > FILE` leaves one, and applying it would drop every rule.
        ensure!(!text.trim().is_empty(), "{name} is empty; for the starting policy, write `rules = []`");
        let policy = source.table().and_then(|table| Policy::deserialize(toml::Deserializer::from(table)));
        let policy = policy
            .map_err(|error| source.mistake(error.span().map(|span| span.start), &with_nearest(error.message())))?;
        Compiled::new(policy.clone()).map_err(|problem| source.about_setting(&problem.detail))?;
        Ok(Self { policy, source })
    }

    /// Adds the line to a server's refusal that is about a setting of the file.
    pub fn locate_in(file: Option<&Self>, error: sayso_client::Error) -> anyhow::Error {
        let is_setting = |file: &&Self| file.source.place_of(&error.to_string()).is_some();
        match file.filter(|_| error.code() == Some(Code::Invalid)).filter(is_setting) {
            Some(file) => file.source.about_setting(&error.to_string()),
            None => error.into(),
        }
    }
}

impl Source {
    fn table(&self) -> Result<Spanned<DeTable<'_>>, toml::de::Error> {
        let mut table = DeTable::parse(&self.text)?;
        tidy(table.get_mut());
        Ok(table)
    }

    fn about_setting(&self, detail: &str) -> anyhow::Error {
        self.mistake(self.place_of(detail), detail)
    }

    /// Where the setting is that starts a sentence such as `rules[3].when: …`, or else the nearest thing around it.
    fn place_of(&self, detail: &str) -> Option<usize> {
        let (path, _) = detail.split_once(": ")?;
        let mut steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let table = self.table().ok()?;
        let mut value = table.get_ref().get(steps.next()?)?;
        for step in steps {
            let inside =
                step.parse::<usize>().map_or_else(|_| value.get_ref().get(step), |index| value.get_ref().get(index));
            value = inside.unwrap_or(value);
        }
        Some(value.span().start)
    }

    fn mistake(&self, place: Option<usize>, what: &str) -> anyhow::Error {
        let Some(before) = place.and_then(|place| self.text.get(..place)) else {
            return anyhow!("{}: {what}", self.name);
        };
        let line = before.matches('\n').count();
        let quoted: String = self.text.lines().nth(line).unwrap_or_default().trim().chars().take(200).collect();
        anyhow!("{}, line {}: {what}\n    {quoted}", self.name, line + 1)
    }
}

/// Makes letter case, and hyphens for underscores, no matter in names and fixed words. A name that would then clash
/// with another stays as it is, and is refused.
fn tidy(table: &mut DeTable<'_>) {
    let tidied = |word: &str| word.trim().to_lowercase().replace([' ', '-'], "_");
    let written = std::mem::take(table);
    for (name, mut value) in written.clone() {
        let tidy_name = tidied(name.get_ref());
        match value.get_mut() {
            DeValue::String(word) if matches!(tidy_name.as_str(), "mode" | "unlisted") => *word = tidied(word).into(),
            // So that it is refused as a duration with no unit, and not as a number.
            DeValue::Integer(number) if tidy_name.ends_with("_timeout") => {
                *value.get_mut() = DeValue::String(number.as_str().to_owned().into());
            }
            DeValue::Array(items) => items.iter_mut().for_each(|item| {
                if let DeValue::Table(rule) = item.get_mut() {
                    tidy(rule);
                }
            }),
            _ => {}
        }
        let clashes = written.contains_key(tidy_name.as_str()) || table.contains_key(tidy_name.as_str());
        table.insert(if clashes { name } else { Spanned::new(name.span(), tidy_name.into()) }, value);
    }
}

/// Turns serde's "unknown field `x`, expected one of `a`, `b`" into a suggestion.
fn with_nearest(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let Some(typed) = names.next().filter(|_| message.starts_with("unknown ")) else {
        return message
            .trim()
            .replace("expected f64", "expected a number, with no quotes")
            .replace("expected a sequence", "expected a list in [brackets]")
            .replace("expected a map", "expected a table such as { name = value }");
    };
    let valid: Vec<_> = names.collect();
    let (kind, listed) = (if message.starts_with("unknown field") { "setting" } else { "value" }, valid.join(", "));
    let in_rule = valid.contains(&"tool");
    if in_rule && toml::Table::try_from(Policy::default()).is_ok_and(|settings| settings.contains_key(typed)) {
        return format!("`{typed}` is a setting of the policy and not of a rule: move it above the first [[rules]]");
    }
    // Other tools' words for the modes. By its letters, `allow` is nearest to `hold`.
    let meant = match typed {
        "allow" | "accept" | "permit" if valid.contains(&"run") => "run",
        "ask" | "prompt" | "confirm" if valid.contains(&"hold") => "hold",
        "block" | "forbid" | "reject" if valid.contains(&"deny") => "deny",
        typed => typed,
    };
    let likeness = |name: &&&str| (strsim::jaro_winkler(meant, name) * 100.0) as u32;
    match valid.iter().filter(|name| likeness(name) >= 70).max_by_key(likeness) {
        Some(nearest) => format!("unknown {kind} `{typed}`; did you mean `{nearest}`? The valid ones are {listed}"),
        None => format!("unknown {kind} `{typed}`. The valid ones are {listed}"),
    }
}

/// A policy as a file, with one rule to a line so that it makes small diffs.
pub fn to_toml(policy: &Policy) -> anyhow::Result<String> {
    let Policy {
        ask_at,
        block_at,
        ask_timeout,
        hold_timeout,
        always_ask,
        disabled,
        unlisted,
        bar_requester,
        approvals,
        rules,
    } = policy;
    let settings = [
        ("ask_at", inline(ask_at)?),
        ("block_at", inline(block_at)?),
        ("ask_timeout", inline(ask_timeout)?),
        ("hold_timeout", inline(hold_timeout)?),
        ("always_ask", inline(always_ask)?),
        ("disabled", inline(disabled)?),
        ("unlisted", inline(unlisted)?),
        ("bar_requester", inline(bar_requester)?),
        ("approvals", inline(approvals)?),
    ];
    let settings: String = settings.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
    let rules = rules.iter().map(|rule| Ok(format!("  {},\n", inline(rule)?))).collect::<anyhow::Result<String>>()?;
    Ok(format!("{settings}\nrules = [\n{rules}]\n"))
}

pub fn inline(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let mut text = String::new();
    value.serialize(toml::ser::ValueSerializer::new(&mut text))?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> anyhow::Result<Policy> {
        PolicyFile::parse(Source { name: "p.toml".into(), text: text.into() }).map(|file| file.policy)
    }

    fn check(text: &str, expected: &str) {
        let said = parse(text).unwrap_err().to_string();
        assert!(said.starts_with(expected), "{said}");
    }

    #[test]
    fn a_mistake_comes_with_its_line_and_the_nearest_name() {
        check("ask_at = 5\r\nblok_at = 9", "p.toml, line 2: unknown setting `blok_at`; did you mean `block_at`?");
        check("\n[[rules]]\ntool = 'a'\nmode = 'hodl'", "p.toml, line 4: unknown value `hodl`; did you mean `hold`?");
        check("\n\nask_timeout = 'soon'", "p.toml, line 3: expected a duration");
        check("\nask_at = 95", "p.toml, line 2: ask_at: 95 is above block_at");
        check(
            "rules = [\n{tool='a', mode='run'},\n{tool='b', mode='run', when='1 +'}]",
            "p.toml, line 3: rules[1].when",
        );
        check("ask_at = 1\nAsk_At = 2", "p.toml, line 2: unknown setting `Ask_At`");
        check("ask_at = 1\nrules = [", "p.toml, line 2");
        check(" \n", "p.toml is empty");
        check("rules = [{tool='a', mode='Allow'}]", "p.toml, line 1: unknown value `allow`; did you mean `run`?");
        check("colour = 1", "p.toml, line 1: unknown setting `colour`. The valid ones are");
        check("[[rules]]\ntool = 'a'\nmode = 'run'\nask_at = 5", "p.toml, line 4: `ask_at` is a setting of the policy");
        check("ask_timeout = 10", "p.toml, line 1: expected a duration such as");
    }

    #[test]
    fn an_untidy_file_reads_as_a_tidy_one_and_is_written_back_the_same() {
        let untidy = "Ask-Timeout = '10 min'\r\nunlisted = 'By Impact'\r\napprovals.Spending = 2\r\n\
                      [[rules]]\r\nTool = 'Bash'\r\nMODE = 'Run '\r\nwhen = 'arguments.a == \"é\"'";
        let policy = parse(untidy).unwrap();
        let written = to_toml(&policy).unwrap();
        assert!(
            written.contains("\n  { tool = \"Bash\", when = 'arguments.a == \"é\"', mode = \"run\" },\n"),
            "{written}"
        );
        assert_eq!(parse(&written).unwrap(), policy);
    }
}
