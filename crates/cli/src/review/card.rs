//! A request's card as lines for a terminal. Every line that holds an agent's text starts with the frame, wrapped
//! ones too, so that such text cannot pose as a heading or a prompt.

use console::{Style, Term, style};
use sayso_core::{
    card::{Block, Card, DISGUISE_WARNING, Mood, Row, Standing, Text, Tone},
    request::{Impact, Status, Withheld},
    time::Time,
};

use crate::output::{joined, local, print};

/// Lines under construction, for a terminal of some width.
pub struct Frame {
    pub lines: Vec<String>,
    width: usize,
}

impl Frame {
    pub fn new() -> Self {
        let width = Term::stdout()
            .size_checked()
            .map_or(usize::MAX, |(_, columns)| usize::from(columns).saturating_sub(3).max(20));
        Self { lines: Vec::new(), width }
    }

    /// Prints the lines so far, and lets go of them.
    pub fn print(&mut self) -> anyhow::Result<()> {
        print(&self.lines.drain(..).map(|line| line + "\n").collect::<String>())
    }

    fn framed(&mut self, edge: &str, look: &Style, text: &str) {
        self.lines.push(format!("{} {}", style(edge).dim(), look.apply_to(text)));
    }

    fn prose(&mut self, edge: &str, look: &Style, text: impl ToString) {
        for (index, line) in
            textwrap::wrap(&text.to_string().replace('\t', "    "), self.width.min(110)).iter().enumerate()
        {
            self.framed(if index == 0 { edge } else { "│" }, look, line);
        }
    }

    fn say(&mut self, look: &Style, texts: impl IntoIterator<Item = impl ToString>) {
        texts.into_iter().for_each(|text| self.prose("│", look, text));
    }

    /// Who asks, what they say of it, and why it waits.
    pub fn head(&mut self, card: &Card) {
        let (plain, claimed, dim) = (Style::new(), Style::new().italic(), Style::new().dim());
        let who =
            [Some(&card.agent), card.tool.as_ref()].into_iter().flatten().map(Text::to_string).collect::<Vec<_>>();
        self.prose("┌", &Style::new().cyan(), format!("{} · {}", who.join(" · "), card.id));
        self.say(&Style::new().bold(), [&card.heading]);
        self.say(&claimed, &card.summary);
        self.say(&claimed, card.details.iter().map(block));
        self.say(&plain, [""]);
        if let Some(impact) = card.impact {
            self.say(&risk(impact, card.bands), [format!("{} Impact {}, its own estimate", gauge(impact), impact.0)]);
        }
        self.say(&plain, (!card.categories.is_empty()).then(|| format!("Categories: {}", joined(&card.categories))));
        self.say(&plain, card.because.iter().map(|reason| format!("Because: {reason}")));
        self.say(&plain, [&card.quorum, &card.precedent].into_iter().flatten());
        self.say(&Style::new().yellow(), &card.last_rejection);
        self.say(
            &plain,
            card.barred.as_deref().map(|email| format!("{} asked, and so may not approve", Text::line(email))),
        );

        let asker = card.requested_by.as_ref().map_or(String::new(), |who| format!(" by {who}"));
        self.say(&dim, [format!("Asked{asker} at {}", local(card.created_at))]);
        let folder = card.folder.as_ref().filter(|folder| card.project.as_ref() != Some(folder));
        let place = [
            ("host", card.host.as_ref()),
            ("project", card.project.as_ref()),
            ("branch", card.branch.as_ref()),
            ("folder", folder),
        ];
        let place = joined(place.into_iter().filter_map(|(name, text)| Some(format!("{name} {}", text?))));
        self.say(&dim, (!place.is_empty()).then(|| format!("From {place}")));
        if let Some(source) = &card.source {
            let link = source.link.as_ref().map(|link| link.url.clone());
            let kind = format!("{:?}", source.kind);
            self.say(&dim, [joined([Some(kind), source.id.as_ref().map(Text::to_string), link].into_iter().flatten())]);
            self.say(&claimed.dim(), source.excerpt.as_ref().map(|excerpt| format!("“{excerpt}”")));
        }
        match card.withheld {
            Some(Withheld::NotPermitted) => self.prose("├", &dim, "Your role may not read the arguments."),
            Some(Withheld::Erased) => self.prose("├", &dim, "The arguments were erased under the retention setting."),
            None if card.rows > 0 => {
                self.prose("├", &dim, if card.question.is_some() { "In full" } else { "What will run" })
            }
            None => {}
        }
    }

    /// A row is broken at the terminal's edge and not between words, so that no space in it is lost.
    pub fn row(&mut self, row: &Row) {
        let look = match row.tone {
            _ if row.text.warns() => Style::new().red().bold(),
            Tone::Command => Style::new().bold(),
            Tone::Added => Style::new().green(),
            Tone::Removed => Style::new().red(),
            Tone::Note => Style::new().yellow(),
            Tone::Name | Tone::Unchanged => Style::new().dim(),
            Tone::Text | Tone::Literal => Style::new(),
        };
        let text = row.to_string().replace('\t', "⇥   ");
        for (index, piece) in textwrap::core::Word::from(&text).break_apart(self.width).enumerate() {
            self.framed(if index == 0 { "│" } else { "↪" }, &look, &piece);
        }
    }

    /// What comes last, and so is on screen with the prompt: warnings, options, and the deadline or the result.
    pub fn foot(&mut self, card: &Card, unseen_rows: usize, now: Time) {
        let warning = Style::new().yellow().bold();
        if unseen_rows > 0 {
            self.prose("├", &warning, format!("{unseen_rows} more lines"));
        }
        if card.disguised {
            self.prose("├", &Style::new().red().bold(), DISGUISE_WARNING);
        }
        for (option, number) in card.question.iter().flat_map(|question| &question.options).zip(1..) {
            let fallback = if option.is_fallback { " (the fallback)" } else { "" };
            self.prose("├", &Style::new(), format!("{number}. {}{fallback}", option.label));
        }
        let reason = if card.status == Status::Rejected { "Reason" } else { "Note" };
        for (name, text) in [("Answer", &card.answer), (reason, &card.reason), ("Outcome", &card.outcome)] {
            text.iter().for_each(|text| self.prose("├", &Style::new(), format!("{name}: {text}")));
        }
        match &card.deadline {
            Some(deadline) => {
                // The line is printed once, so the clock time keeps it true.
                let at = deadline.at.map_or(String::new(), |at| format!(" (at {})", local(at)));
                self.prose("└", &if deadline.proceeds { warning } else { Style::new() }, deadline.sentence(now) + &at);
            }
            None => self.prose("└", &mood(card.standing.mood), standing(&card.standing)),
        }
    }
}

pub fn standing(standing: &Standing) -> String {
    standing.run.map_or(standing.sentence.to_string(), |run| format!("{} · {run}", standing.sentence))
}

pub fn mood(mood: Mood) -> Style {
    match mood {
        Mood::Good => Style::new().green(),
        Mood::Bad => Style::new().red(),
        Mood::Unsure => Style::new().yellow(),
        Mood::Waiting | Mood::Neutral => Style::new(),
    }
}

fn block(block: &Block) -> String {
    let runs =
        block.runs.iter().map(|run| run.link.as_ref().map_or(run.text.to_string(), |link| format!(" <{}>", link.url)));
    let bullet = block.bullet.as_ref().map_or(String::new(), |bullet| format!("{bullet} "));
    let quote = if block.quoted { "> " } else { "" };
    format!("{quote}{}{bullet}{}", "  ".repeat(block.depth.min(8)), runs.collect::<String>().trim_end())
}

fn gauge(impact: Impact) -> String {
    (0..20).map(|step| if step * 5 < impact.0 { '█' } else { '░' }).collect()
}

fn risk(impact: Impact, [ask_at, block_at]: [Impact; 2]) -> Style {
    mood(if impact >= block_at {
        Mood::Bad
    } else if impact >= ask_at {
        Mood::Unsure
    } else {
        Mood::Neutral
    })
}
