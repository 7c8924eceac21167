//! The card that is on screen.

use std::time::{Duration, Instant};

use console::{Term, style};
use sayso_core::{
    card::{Card, Sheet},
    request::{Action, NewDecision, Request},
};

use super::{
    card::Frame,
    keyboard::{Choice, HELP},
};
use crate::{input::now, output::print};

/// A line that comes sooner than this after a card appears was meant for something else.
const SETTLING: Duration = Duration::from_millis(500);

pub struct Open {
    pub card: Card,
    request: Request,
    sheet: Sheet,
    shown_rows: usize,
    shown_at: Instant,
    /// Whether a person is typing, as opposed to a script.
    interactive: bool,
    asking: Asking,
}

/// What the next line is taken for.
enum Asking {
    Choice,
    Reason,
    Answer,
    Confirmation { note: Option<String> },
}

pub enum Step {
    Stay,
    Decide(NewDecision),
    Skip,
    Quit,
}

impl Open {
    pub fn show(request: Request, interactive: bool) -> anyhow::Result<Self> {
        let sheet = Sheet::of(&request);
        let card = Card::of(&request, &sheet);
        let mut frame = Frame::new();
        frame.head(&card);
        let mut open =
            Self { card, request, sheet, shown_rows: 0, shown_at: Instant::now(), interactive, asking: Asking::Choice };
        open.show_rows(frame, open.screenful())?;
        Ok(open)
    }

    fn screenful(&self) -> usize {
        let rows = Term::stdout().size_checked().filter(|_| self.interactive);
        rows.map_or(usize::MAX, |(rows, _)| usize::from(rows).saturating_sub(6))
    }

    /// Adds rows until the frame has `most_lines`, though always a few.
    fn show_rows(&mut self, mut frame: Frame, most_lines: usize) -> anyhow::Result<()> {
        let most_lines = most_lines.max(frame.lines.len() + 8);
        while frame.lines.len() < most_lines && self.unseen_rows() > 0 {
            self.sheet.rows(self.shown_rows..self.shown_rows + 1).iter().for_each(|row| frame.row(row));
            self.shown_rows += 1;
        }
        frame.foot(&self.card, self.unseen_rows(), now());
        frame.print()
    }

    fn unseen_rows(&self) -> usize {
        self.sheet.len() - self.shown_rows
    }

    pub fn prompt(&self) -> anyhow::Result<()> {
        let words = match (&self.asking, &self.card.question) {
            (Asking::Reason, _) => "Why? The agent is told (Enter alone goes back)".into(),
            (Asking::Answer, _) => "Your answer (Enter alone goes back)".into(),
            (Asking::Confirmation { .. }, _) => {
                format!("{} lines have not been shown. Type yes to approve them unread", self.unseen_rows())
            }
            (Asking::Choice, question) => {
                let options = question.as_ref().map_or(0, |question| question.options.len());
                let offers = [
                    (question.is_none(), "[a]pprove and run".into()),
                    (options > 0, format!("[1-{options}] pick")),
                    (question.as_ref().is_some_and(|question| question.allow_text), "[a]nswer in words".into()),
                    (true, "[r]eject".into()),
                    (self.unseen_rows() > 0, "[m]ore".into()),
                    (true, "[s]kip  [q]uit  [?]".into()),
                ];
                offers
                    .into_iter()
                    .filter(|(offered, _)| *offered)
                    .map(|(_, words)| words)
                    .collect::<Vec<String>>()
                    .join("  ")
            }
        };
        print(&format!("{words} {} ", style("›").cyan().bold()))
    }

    pub fn read(&mut self, line: String) -> anyhow::Result<Step> {
        let choice = match std::mem::replace(&mut self.asking, Asking::Choice) {
            Asking::Choice => Choice::read(&line, self.card.question.as_ref()),
            Asking::Reason if !line.is_empty() => Choice::Reject { reason: Some(line) },
            Asking::Answer if !line.is_empty() => Choice::Answer { text: Some(line), note: None },
            Asking::Confirmation { note } if line.eq_ignore_ascii_case("yes") => {
                return Ok(self.decide(Action::Approve, note, None));
            }
            _ => return Ok(Step::Stay),
        };
        match choice {
            Choice::Quit => return Ok(Step::Quit),
            _ if self.interactive && self.shown_at.elapsed() < SETTLING => {
                print("That came as this card appeared, so it was ignored.\n")?
            }
            Choice::Approve { note } if self.unseen_rows() > 0 => self.asking = Asking::Confirmation { note },
            Choice::Approve { note } => return Ok(self.decide(Action::Approve, note, None)),
            Choice::Reject { reason: None } => self.asking = Asking::Reason,
            Choice::Reject { reason } => return Ok(self.decide(Action::Reject, reason, None)),
            Choice::Answer { text: None, .. } => self.asking = Asking::Answer,
            Choice::Answer { text, note } => return Ok(self.decide(Action::Answer, note, text)),
            Choice::More | Choice::Everything if self.unseen_rows() == 0 => {}
            Choice::More => self.show_rows(Frame::new(), self.screenful())?,
            Choice::Everything => self.show_rows(Frame::new(), usize::MAX)?,
            Choice::Raw => {
                (self.sheet, self.shown_rows) = (Sheet::raw(&self.request), 0);
                self.show_rows(Frame::new(), self.screenful())?;
            }
            Choice::Skip => return Ok(Step::Skip),
            Choice::Help => print(HELP)?,
        }
        Ok(Step::Stay)
    }

    fn decide(&self, action: Action, reason: Option<String>, answer: Option<String>) -> Step {
        let read_ms = u32::try_from(self.shown_at.elapsed().as_millis()).ok();
        Step::Decide(NewDecision { digest: self.card.digest, action, reason, answer, read_ms })
    }
}
