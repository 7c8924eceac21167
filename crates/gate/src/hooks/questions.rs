//! An agent's own tool for asking its user. Each of its questions becomes a request.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use sayso_core::{
    limits::{CHOICES, TITLE_CHARS},
    request::{Claimed, Question, Submission},
};
use serde::Deserialize;

use super::{Answer, CodingAgent, Event, cancelled};
use crate::{Error, Gate, Result, gate::clip, json::Object};

#[derive(Deserialize)]
struct Asked {
    #[serde(alias = "prompt")]
    question: String,
    options: Option<Vec<Choice>>,
    #[serde(default, rename = "multiSelect", alias = "allow_multiple")]
    takes_several: bool,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
    description: Option<String>,
}

pub(super) async fn ask(gate: &Gate, agent: CodingAgent, event: &Event, about: Submission) -> Result<Answer> {
    let input = Object::parse(event.arguments().text()).unwrap_or_default();
    let questions = input.get::<Vec<Asked>>("questions").filter(|all| (1..=CHOICES).contains(&all.len()));
    let questions = questions.ok_or_else(|| Error::Unusable("the call's questions cannot be read".into()))?;
    let submissions: Vec<_> = questions.iter().map(|asked| asked.submission(about.clone())).collect();
    submissions.iter().try_for_each(Submission::check)?;
    let passages = join_all(submissions.into_iter().map(|submission| gate.pass(submission, |_| {}, cancelled()))).await;

    let (mut answers, mut report) = (BTreeMap::new(), Vec::new());
    for (asked, passage) in questions.iter().zip(passages) {
        let ruling = passage.map(|passage| passage.ruling);
        let message = ruling.as_ref().map_or_else(Error::refusal, |ruling| ruling.message.clone());
        report.push(format!("\"{}\": {message}", asked.question));
        if let Ok(Claimed { answer: Some(answer), reason, .. }) = ruling {
            answers.insert(&asked.question, reason.map_or(answer.clone(), |note| format!("{answer} (note: {note})")));
        }
    }
    if agent == CodingAgent::Claude && answers.len() == questions.len() {
        return Ok(Answer::Answered(input.with("answers", &answers)));
    }
    // The other agents let a hook speak to the model only by refusing the call.
    Ok(Answer::Deny(format!("This went to the user through Sayso, so do not ask it again.\n{}", report.join("\n"))))
}

impl Asked {
    fn submission(&self, about: Submission) -> Submission {
        let choices = self.options.as_deref().unwrap_or_default();
        let options = match self.kind.as_deref() {
            Some("yesno") => vec!["Yes".into(), "No".into()],
            _ => choices.iter().map(|choice| choice.label.clone()).collect(),
        };
        let title = clip(&self.question, TITLE_CHARS);
        let described = |choice: &Choice| {
            Some(format!(
                "- **{}**: {}",
                choice.label.trim(),
                choice.description.as_deref().filter(|it| !it.is_empty())?
            ))
        };
        let whole = (title != self.question).then(|| format!("{}\n", self.question));
        let details: Vec<_> = whole.into_iter().chain(choices.iter().filter_map(described)).collect();
        Submission {
            title: Some(title),
            summary: self.takes_several.then(|| "To choose several, type them with commas between.".into()),
            details: Some(details.join("\n")).filter(|details| !details.is_empty()),
            question: Some(Question { options: Some(options), allow_text: Some(true), fallback: None }),
            ..about
        }
    }
}
