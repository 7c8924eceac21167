//! The one card: a request as safe text, for the window, the notification, the tray and the terminal alike.

mod glance;
mod markdown;
mod rows;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod wording;

pub use glance::{Glance, Notice, Preview, search_text};
pub use markdown::{Block, BlockKind, Link, Run};
pub use rows::{Row, Sheet, Tone};
use serde::Serialize;
pub use text::{Span, Text, safe, safe_line};
use ts_rs::TS;
pub use wording::{Deadline, Mood, Standing, countdown};

use crate::{
    digest::Digest,
    ids::{AgentId, RequestId},
    request::{EventKind, Impact, Request, SourceKind, Status, Submission, Withheld},
    time::Time,
};

/// Shown with a card that is `disguised`.
pub const DISGUISE_WARNING: &str =
    "This request holds look-alike, hidden or direction-changing characters, shown as marks.";

/// Everything about a request but the rows of its [`Sheet`]. It stays small whatever was sent.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Card {
    pub id: RequestId,
    pub digest: Digest,
    pub version: u64,
    pub status: Status,
    pub blocking: bool,
    pub agent: Text,
    pub agent_id: AgentId,
    pub tool: Option<Text>,
    /// The title, or else the tool.
    pub heading: Text,
    pub summary: Option<Text>,
    pub details: Vec<Block>,
    pub impact: Option<Impact>,
    pub bands: [Impact; 2],
    pub categories: Vec<Text>,
    pub because: Vec<Text>,
    pub deadline: Option<Deadline>,
    pub standing: Standing,
    pub question: Option<Choices>,
    pub requested_by: Option<Text>,
    pub source: Option<Origin>,
    pub host: Option<Text>,
    pub folder: Option<Text>,
    pub project: Option<Text>,
    pub branch: Option<Text>,
    /// Such as "1 of 2 approvals, from ana@example.com".
    pub quorum: Option<Text>,
    pub approvals_needed: u8,
    /// The emails of those who have approved so far.
    pub approvers: Vec<String>,
    /// The email of the member who asked and so may not approve.
    pub barred: Option<String>,
    pub precedent: Option<Text>,
    pub last_rejection: Option<Text>,
    /// The reason for a rejection, or the note on another decision.
    pub reason: Option<Text>,
    pub answer: Option<Text>,
    pub outcome: Option<Text>,
    pub timeline: Vec<Step>,
    pub withheld: Option<Withheld>,
    /// Whether anything that the agent sent holds a mark that warns.
    pub disguised: bool,
    /// The length of the sheet.
    pub rows: usize,
    pub created_at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Choices {
    pub options: Vec<Choice>,
    pub allow_text: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Choice {
    pub label: Text,
    /// What to send as the answer. It is not safe to show.
    pub answer: String,
    pub is_fallback: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Origin {
    pub kind: SourceKind,
    pub id: Option<Text>,
    pub link: Option<Link>,
    pub excerpt: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Step {
    pub at: Time,
    pub event: EventKind,
    pub by: Text,
    pub note: Option<Text>,
}

impl Card {
    /// `sheet` is `Sheet::of(request)`, which the caller keeps to fetch rows from.
    pub fn of(request: &Request, sheet: &Sheet) -> Self {
        let Request { sent, state } = request;
        let line = |text: &Option<String>| text.as_deref().map(Text::line);
        let lines = |text: &Option<String>| text.as_deref().map(Text::of);
        let [summary, details, excerpt, source_id, host, folder, project, branch] = unbounded(sent);
        let (precedent, last_rejection) = wording::precedent(request);
        let details = match details.text {
            Some(text) if !details.overflows() => markdown::blocks(text),
            _ => Vec::from_iter(
                details.shown().map(|text| Block { runs: vec![Run { text, ..Run::default() }], ..Block::default() }),
            ),
        };
        let mut card = Self {
            id: state.id,
            digest: state.digest,
            version: state.version,
            status: state.status,
            blocking: state.blocking,
            agent: Text::line(&state.agent),
            agent_id: state.agent_id,
            tool: line(&sent.tool),
            heading: Text::line(sent.heading()),
            summary: summary.shown(),
            details,
            impact: sent.impact,
            bands: state.bands,
            categories: sent.categories().iter().map(|category| Text::line(category.as_str())).collect(),
            because: state.because.iter().map(|reason| Text::line(reason)).collect(),
            deadline: Deadline::of(request),
            standing: Standing::of(request),
            question: sent.question.as_ref().map(|question| {
                let is_fallback = |option| question.fallback.as_ref() == Some(option);
                let choice = |option| Choice {
                    is_fallback: is_fallback(option),
                    label: Text::line(option),
                    answer: option.clone(),
                };
                Choices { options: question.options().iter().map(choice).collect(), allow_text: question.allows_text() }
            }),
            requested_by: line(&sent.requested_by),
            source: sent.source.as_ref().map(|source| Origin {
                kind: source.kind,
                id: source_id.shown(),
                link: source.url.as_deref().filter(|url| url.len() <= 8192).and_then(Link::parse),
                excerpt: excerpt.shown(),
            }),
            host: host.shown(),
            folder: folder.shown(),
            project: project.shown(),
            branch: branch.shown(),
            quorum: wording::quorum(state),
            approvals_needed: state.approvals_needed,
            approvers: state.approvals.iter().map(|approval| approval.by.clone()).collect(),
            barred: state.barred.clone(),
            precedent,
            last_rejection,
            reason: state.decision.as_ref().and_then(|decision| lines(&decision.reason)),
            answer: state.decision.as_ref().and_then(|decision| lines(&decision.answer)),
            outcome: state.outcome.as_ref().and_then(|outcome| lines(&outcome.text)),
            timeline: Vec::from_iter(state.timeline.iter().map(|event| Step {
                at: event.at,
                event: event.event,
                by: Text::line(&event.by),
                note: line(&event.note),
            })),
            withheld: state.withheld,
            disguised: false,
            rows: sheet.len(),
            created_at: state.created_at,
        };
        card.disguised = sheet.warns() || card.agents_words().any(Text::warns);
        card
    }

    fn agents_words(&self) -> impl Iterator<Item = &Text> {
        let own =
            [&self.tool, &self.summary, &self.requested_by, &self.host, &self.folder, &self.project, &self.branch];
        let source = self.source.iter().flat_map(|source| [&source.id, &source.excerpt]);
        let options = self.question.iter().flat_map(|question| &question.options).map(|option| &option.label);
        let details = self.details.iter().flat_map(|block| &block.runs).map(|run| &run.text);
        own.into_iter()
            .chain(source)
            .flatten()
            .chain([&self.heading])
            .chain(&self.categories)
            .chain(options)
            .chain(details)
    }
}

/// A text that only the size of the body limits. When it is too long for the card, the sheet holds all of it.
struct Unbounded<'a> {
    name: &'static str,
    text: Option<&'a str>,
    most_chars: usize,
    most_lines: usize,
}

impl Unbounded<'_> {
    fn overflows(&self) -> bool {
        let is_long =
            |text: &str| text.chars().nth(self.most_chars).is_some() || text.split('\n').nth(self.most_lines).is_some();
        self.text.is_some_and(is_long)
    }

    fn shown(&self) -> Option<Text> {
        let text = self.text.filter(|text| !text.is_empty())?;
        if !self.overflows() {
            return Some(Text::of(text));
        }
        let mut start = Text::clipped(text.split('\n').next().unwrap_or_default(), 160);
        start.0.push(Span::Mark { mark: "in full below".into(), warns: false });
        Some(start)
    }
}

fn unbounded(sent: &Submission) -> [Unbounded<'_>; 8] {
    let (source, context) = (sent.source.as_ref(), sent.context.as_ref());
    [
        ("Summary", sent.summary.as_deref(), 600, 6),
        ("Details", sent.details.as_deref(), 20_000, 400),
        ("Excerpt", source.and_then(|source| source.excerpt.as_deref()), 1000, 12),
        ("Source", source.and_then(|source| source.id.as_deref()), 200, 1),
        ("Host", context.and_then(|context| context.host.as_deref()), 200, 1),
        ("Folder", context.and_then(|context| context.cwd.as_deref()), 400, 1),
        ("Project", context.and_then(|context| context.project.as_deref()), 400, 1),
        ("Branch", context.and_then(|context| context.branch.as_deref()), 200, 1),
    ]
    .map(|(name, text, most_chars, most_lines)| Unbounded { name, text, most_chars, most_lines })
}

fn overflow(sent: &Submission) -> impl Iterator<Item = (&'static str, &str)> {
    unbounded(sent).into_iter().filter(Unbounded::overflows).filter_map(|long| Some((long.name, long.text?)))
}
