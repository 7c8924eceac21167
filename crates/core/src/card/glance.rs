//! A request in short: a row in a list, a notification, and the text that searches match.

use serde::Serialize;
use ts_rs::TS;

use super::{
    Card, Deadline, Sheet, Standing, Text,
    text::head,
    tree::{COMMAND_FIELDS, command_line, skip_value, unquoted},
};
use crate::{
    arguments::Tokens,
    ids::RequestId,
    request::{Request, Status, Submission},
    time::Time,
};

const PREVIEW_CHARS: usize = 120;
const TARGET_FIELDS: [&str; 5] = ["file_path", "path", "notebook_path", "url", "agent"];

/// A row in a list or a menu. Nothing may be approved from it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Glance {
    pub id: RequestId,
    pub agent: Text,
    pub heading: Text,
    /// The last part of the project's path.
    pub project: Option<Text>,
    pub preview: Option<Preview>,
    pub is_question: bool,
    pub status: Status,
    pub blocking: bool,
    pub deadline: Option<Deadline>,
    pub standing: Standing,
    pub created_at: Time,
    pub version: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Preview {
    pub text: Text,
    /// Whether the arguments hold more than this.
    pub partial: bool,
}

impl Glance {
    pub fn of(request: &Request) -> Self {
        let Request { sent, state } = request;
        let project = sent.context.as_ref().and_then(|context| context.project.as_deref());
        Self {
            id: state.id,
            agent: Text::line(&state.agent),
            heading: Text::clipped(sent.heading(), PREVIEW_CHARS),
            project: project
                .and_then(|path| path.rsplit(['/', '\\']).find(|part| !part.is_empty()))
                .map(|name| Text::clipped(name, 40)),
            preview: Preview::of(sent),
            is_question: sent.question.is_some(),
            status: state.status,
            blocking: state.blocking,
            deadline: Deadline::of(request),
            standing: Standing::of(request),
            created_at: state.created_at,
            version: state.version,
        }
    }
}

impl Preview {
    /// The command or the file when there is one, and else the first fields.
    pub fn of(sent: &Submission) -> Option<Self> {
        let whole = sent.arguments.as_ref()?.text();
        let mut tokens = Tokens(whole);
        if tokens.next() != Some("{") {
            return Some(Self::clipping(whole, false));
        }
        let (mut fields, mut main, mut count, mut nested) = (Vec::new(), None, 0, false);
        let (folder, mut asides) = (sent.context.as_ref().and_then(|context| context.cwd.as_deref()), 0);
        while let Some((name, value)) = tokens.next().and_then(unquoted).zip(tokens.next()).filter(|_| count < 16) {
            let is_command = COMMAND_FIELDS.contains(&&*name);
            let command = (is_command && value == "[").then(|| command_line(&mut tokens)).flatten();
            let text = match (command, value) {
                (Some(command), _) => command.into(),
                (None, "{" | "[") => {
                    skip_value(value, &mut tokens);
                    nested = true;
                    if value == "{" { "{…}" } else { "[…]" }.into()
                }
                _ => unquoted(value).unwrap_or(value.into()),
            };
            count += 1;
            // The row names the project already, and a command's description does nothing.
            asides += usize::from(name == "cwd" && Some(&*text) == folder || name == "description");
            fields.push(format!("{}: {}", head(&name, PREVIEW_CHARS), head(&text, PREVIEW_CHARS)));
            if is_command || main.is_none() && TARGET_FIELDS.contains(&&*name) {
                main = Some((text, is_command));
            }
        }
        match main {
            Some((main, is_command)) => {
                Some(Self::clipping(&main, nested || count > 1 + if is_command { asides } else { 0 }))
            }
            None => (count > 0).then(|| Self::clipping(&fields.join(", "), nested || count == 16)),
        }
    }

    fn clipping(text: &str, has_more: bool) -> Self {
        let start = head(text, PREVIEW_CHARS);
        Self { text: Text::line(start), partial: has_more || start.len() < text.len() }
    }
}

/// The plain form, which says when it is partial.
impl std::fmt::Display for Preview {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.text, if self.partial { " …" } else { "" })
    }
}

/// A notification, as plain text. Where the body is markup, it still needs escaping.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub title: String,
    pub body: String,
    /// Whether it shows all that would be approved, of a request that may be approved from there.
    pub approvable: bool,
    /// A short question's options, as they were sent and are safe to show. Empty for any other request.
    pub options: Vec<String>,
}

impl Notice {
    /// What every system's notification shows without cutting it off.
    const BODY_CHARS: usize = 220;
    const BODY_LINES: usize = 5;

    /// Its text cannot count down, so `when` words a deadline by the clock, such as "at 10:39".
    pub fn of(request: &Request, show_arguments: bool, when: impl Fn(Time) -> String) -> Self {
        let (glance, Request { sent, state }) = (Glance::of(request), request);
        let title =
            glance.project.iter().fold(glance.agent.to_string(), |agent, project| format!("{agent} · {project}"));
        let deadline = glance.deadline.map(|Deadline { words, at, .. }| {
            let words = words.to_string();
            at.map_or(words.clone(), |at| format!("{} {}", words.strip_suffix(" in").unwrap_or(&words), when(at)))
        });
        let tool = sent.tool.as_deref().filter(|tool| *tool != sent.heading());
        let tool = tool.map(|tool| format!(" ({})", Text::clipped(tool, 40))).unwrap_or_default();
        let whole = Self::whole_body(request, show_arguments, deadline.as_deref());
        let decidable =
            whole.is_some() && state.status == Status::Pending && !state.blocking && state.withheld.is_none();
        let options = sent.question.as_ref().map(|question| question.options()).filter(|options| {
            let is_short = |option: &String| option.chars().count() <= 24 && super::safe_line(option) == *option;
            decidable && options.len() <= 3 && options.iter().all(is_short)
        });
        let preview = glance.preview.filter(|_| show_arguments).map(|preview| preview.to_string());
        let short = [Some(format!("{}{tool}", glance.heading)), preview, deadline].into_iter().flatten();
        Self {
            title,
            body: whole.unwrap_or_else(|| short.collect::<Vec<_>>().join("\n")),
            approvable: decidable && sent.question.is_none(),
            options: options.unwrap_or_default().to_vec(),
        }
    }

    fn whole_body(request: &Request, show_arguments: bool, deadline: Option<&str>) -> Option<String> {
        let sent = &request.sent;
        if sent.details.is_some() || sent.arguments.as_ref().is_some_and(|it| it.text().len() > 4 * Self::BODY_CHARS) {
            return None;
        }
        let sheet = Sheet::of(request);
        let card = Card::of(request, &sheet);
        // A disguise or an earlier rejection deserves the whole card.
        if card.disguised
            || card.last_rejection.is_some()
            || sheet.len() > if show_arguments { Self::BODY_LINES } else { 0 }
        {
            return None;
        }
        let tool = card.tool.filter(|tool| *tool != card.heading).map(|tool| format!(" ({tool})"));
        let mut lines = vec![format!("{}{}", card.heading, tool.unwrap_or_default())];
        lines.extend(card.summary.map(|summary| summary.to_string()));
        let rows = sheet.iter().filter(|row| !COMMAND_FIELDS.iter().any(|name| row.to_string() == format!("{name}:")));
        lines.extend(rows.map(|row| row.to_string().trim_start().to_owned()));
        // The same command is another deed in another place.
        let folder = card.folder.filter(|folder| !lines.contains(&format!("cwd: {folder}")));
        let place = [("in", folder), ("on", card.host), ("branch", card.branch)].into_iter();
        let place: Vec<_> = place.filter_map(|(word, name)| Some(format!("{word} {}", name?))).collect();
        lines.extend(Some(place.join(", ")).filter(|place| !place.is_empty() && sent.question.is_none()));
        lines.extend(deadline.map(String::from));
        let body = lines.join("\n");
        (body.chars().count() <= Self::BODY_CHARS && body.lines().count() <= Self::BODY_LINES).then_some(body)
    }
}

/// What a search matches, in lower case. Conceal the request first for a reader who may not inspect it.
pub fn search_text(Request { sent, state }: &Request) -> String {
    let mut all = String::new();
    let mut add = |text: &str| {
        // PostgreSQL cannot hold a NUL in text.
        all.push_str(&text.to_lowercase().replace('\0', " "));
        all.push('\n');
    };
    add(&state.agent);
    let texts = [&sent.title, &sent.tool, &sent.summary, &sent.details, &sent.requested_by].into_iter();
    let source = sent.source.iter().flat_map(|source| [&source.id, &source.excerpt]);
    let context = sent.context.iter().flat_map(|it| [&it.host, &it.cwd, &it.project, &it.branch]);
    let decision = state.decision.iter().flat_map(|decision| [&decision.reason, &decision.answer]);
    let outcome = state.outcome.iter().map(|outcome| &outcome.text);
    texts.chain(source).chain(context).chain(decision).chain(outcome).flatten().for_each(|text| add(text));
    state.decision.iter().for_each(|decision| add(&decision.by));
    sent.categories().iter().for_each(|category| add(category.as_str()));
    sent.question.iter().flat_map(|question| question.options()).chain(sent.paths()).for_each(|text| add(text));
    let tokens = sent.arguments.iter().flat_map(|arguments| Tokens(arguments.text()));
    tokens
        .filter(|token| !matches!(*token, "{" | "}" | "[" | "]"))
        .for_each(|it| add(&unquoted(it).unwrap_or(it.into())));
    all
}
