//! The narrowest rules that would let a kind of call run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use utoipa::ToSchema;

use super::{Call, Category, Compiled, Facts, Handling, Mode, Policy, Replay, Rule, condition::Value, verdict};

/// The narrowest rules that would let a kind of call run. Adopting them is an ordinary change of policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, TS)]
pub struct Suggestion {
    /// Such as "Always run Bash `cargo test *`".
    pub title: String,
    pub rules: Vec<Rule>,
    /// How many calls of this kind people approved.
    pub approved: u64,
    /// The agent's policy with the rules added.
    pub policy: Policy,
    /// The version that `policy` builds on. Send it as `If-Match`.
    pub policy_version: u64,
    pub replay: Replay,
}

/// The most interruptions saved first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Suggestions {
    pub suggestions: Vec<Suggestion>,
}

/// The suggestion for one request, or why there is none.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, TS)]
pub struct Offer {
    pub suggestion: Option<Suggestion>,
    pub why_not: Option<String>,
}

/// Arguments that say how much, and so get a ceiling.
const AMOUNTS: [&str; 7] = ["amount", "total", "price", "cost", "count", "quantity", "replicas"];
/// Arguments that say what kind or where, and so keep the values seen. Others could be secrets, or never repeat.
const SELECTORS: [&str; 15] = [
    "action",
    "channel",
    "cluster",
    "currency",
    "database",
    "env",
    "environment",
    "method",
    "namespace",
    "operation",
    "owner",
    "region",
    "repo",
    "service",
    "table",
];
const MOST_VALUES: usize = 5;
/// Calls a day that a suggested waiver covers.
const WAIVER: u32 = 10;

/// Rules for an agent's policy, and the policy that has them.
#[derive(Debug)]
pub struct Draft {
    pub title: String,
    pub rules: Vec<Rule>,
    pub policy: Compiled,
}

/// Drafts rules that let `call` run, just wide enough for the like calls that people `approved`. The error says why
/// no rule would do.
pub fn suggest(
    policy: &Compiled,
    baseline: Option<&Compiled>,
    known_categories: &[Category],
    call: &Call,
    approved: &[&Call],
) -> Result<Draft, String> {
    let facts = Facts { known_categories, ..Facts::default() };
    let tool = call.sent().tool.as_deref().ok_or("Rules are for tools, and this request names none.")?;
    let saved = verdict(policy, baseline, call, &facts);
    if Handling::from(&saved) == Handling::Allowed {
        return Err("The policy already lets this call run.".into());
    }
    if saved.approvals_needed > 1 {
        return Err(format!("The policy asks for {} approvals of this call.", saved.approvals_needed));
    }

    let examples: Vec<_> = [call].into_iter().chain(approved.iter().copied()).collect();
    let any_call = Rule { tool: globset::escape(tool), mode: Mode::Run, ..Rule::default() };
    let mut rules = match call.line() {
        Some(_) => command_rules(&any_call, policy, &examples)?,
        None => vec![Rule { path: common_folder(&examples), when: condition(&examples), ..any_call }],
    };
    let mut always_asked = call.sent().categories().iter().filter(|it| policy.policy().always_ask.contains(it));
    if let [rule] = rules.as_mut_slice()
        && rule.is_conditional()
        && let Some(category) = always_asked.next()
    {
        (rule.waive, rule.per_day) = (Some(category.clone()), Some(WAIVER));
    }

    let mut draft = policy.policy().clone();
    draft.rules.extend(rules.iter().cloned());
    let draft = Compiled::new(draft).map_err(|problem| format!("No rule can be written for this call: {problem}."))?;
    let drafted = verdict(&draft, baseline, call, &facts);
    if Handling::from(&drafted) >= Handling::from(&saved) {
        return Err(format!("Another rule would not let it run, because {}.", drafted.because[0]));
    }
    let title = rules.iter().map(Rule::to_string).collect::<Vec<_>>().join(" and ");
    Ok(Draft { title: format!("Always run {title}"), rules, policy: draft })
}

/// One rule for each command of the first example that no rule lets run yet.
fn command_rules(any_call: &Rule, policy: &Compiled, examples: &[&Call]) -> Result<Vec<Rule>, String> {
    let call = examples[0];
    let lines: Vec<_> = examples.iter().filter_map(|example| example.line()).collect();
    let commands = lines[0].written().map_err(|why| format!("No rule can be written for this call: {why}."))?;
    let matchers = policy.rules_for(call);
    let in_project = lines.iter().all(|line| line.names_its_paths())
        && common_folder(examples).is_some_and(|folder| folder.starts_with("./"));
    let mut rules = Vec::new();
    for command in commands.into_iter().filter(|command| !matchers.iter().any(|it| it.always_runs(command, call))) {
        let pattern = crate::shell::narrowest_pattern(command, &lines);
        let pattern = pattern.ok_or("Part of this command is known only when it runs, so no narrow rule covers it.")?;
        let path = (in_project && pattern.ends_with('*')).then(|| "./**".into());
        let rule = Rule { command: Some(pattern), path, ..any_call.clone() };
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    Ok(rules)
}

/// A pattern for the deepest folder that holds every path of every example, or else of the first.
fn common_folder(examples: &[&Call]) -> Option<String> {
    let folders = |example: &Call| {
        let places = example.places().filter(|places| !places.paths.is_empty())?;
        Some(places.paths.iter().map(|path| places.anchored(path)).collect::<Vec<_>>())
    };
    let shared = |paths: &[String]| {
        let first = paths.first()?;
        // The first slash from the end closes the name itself, which is of use only when it is the project.
        let mut ends =
            first.rmatch_indices('/').map(|(slash, _)| slash + 1).filter(|end| *end < first.len() || first == "./");
        let end = ends.find(|end| paths.iter().all(|path| path.starts_with(&first[..*end])))?;
        (!matches!(&first[..end], "/" | "~/")).then(|| format!("{}**", globset::escape(&first[..end])))
    };
    let own = folders(examples[0])?;
    let all: Vec<_> = examples.iter().filter_map(|example| folders(example)).flatten().collect();
    shared(&all).or_else(|| shared(&own)).or_else(|| Some(globset::escape(own[0].trim_end_matches('/'))))
}

fn condition(examples: &[&Call]) -> Option<String> {
    let maps = examples.iter().filter_map(|example| match example.argument_values()? {
        Value::Map(fields) => Some(fields),
        _ => None,
    });
    let mut clauses = Vec::new();
    for (name, value) in maps.clone().next()? {
        let values = maps.clone().filter_map(|fields| fields.get(name));
        let has_word = |words: &[&str]| name.split('_').any(|word| words.contains(&word.to_lowercase().as_str()));
        if !name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            continue;
        }
        match value {
            Value::Number(_) if has_word(&AMOUNTS) => {
                let numbers =
                    values.filter_map(|value| if let Value::Number(number) = value { Some(number) } else { None });
                let (least, most) = (numbers.clone().min()?.min(&0.into()).clone(), numbers.max()?);
                let (least, most) = (least.to_plain_string(), most.to_plain_string());
                clauses.push(format!("arguments.{name} >= {least} && arguments.{name} <= {most}"));
            }
            Value::Text(own) if SELECTORS.contains(&name.as_str()) => {
                let texts = values.filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None });
                let texts = Some(texts.collect::<BTreeSet<_>>()).filter(|texts| texts.len() <= MOST_VALUES);
                clauses.push(match texts.filter(|texts| texts.len() > 1) {
                    Some(texts) => format!("arguments.{name} in {}", serde_json::json!(texts)),
                    None => format!("arguments.{name} == {}", serde_json::json!(own)),
                });
            }
            _ => {}
        }
    }
    (!clauses.is_empty()).then(|| clauses.join(" && "))
}
