//! What the reviewer types. Every choice ends with Enter, so no single stray key decides anything.

use std::io::{self, BufRead, IsTerminal};

use sayso_core::card::Choices;
use tokio::sync::mpsc;

pub struct Keyboard {
    lines: mpsc::Receiver<String>,
    /// False when the lines come from a pipe, where each is meant for the next prompt whenever that comes.
    pub is_terminal: bool,
}

impl Keyboard {
    pub fn open() -> Self {
        let (sender, lines) = mpsc::channel(1);
        std::thread::spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.blocking_send(String::from_utf8_lossy(&line).trim().into()))
        });
        Self { lines, is_terminal: io::stdin().is_terminal() }
    }

    /// `None` at the end of input.
    pub async fn line(&mut self) -> Option<String> {
        self.lines.recv().await
    }

    /// Drops a half-typed line, which was meant for the card before.
    pub fn forget_typing(&self) {
        #[cfg(unix)]
        if self.is_terminal {
            let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Choice {
    Approve { note: Option<String> },
    Reject { reason: Option<String> },
    Answer { text: Option<String>, note: Option<String> },
    More,
    Everything,
    Raw,
    Skip,
    Quit,
    Help,
}

impl Choice {
    pub fn read(line: &str, question: Option<&Choices>) -> Self {
        let (word, rest) = line.split_at(line.find([' ', ':']).unwrap_or(line.len()));
        // Without the colon, "a bad idea" would approve.
        let is_bare_or_noted = rest.is_empty() || rest.starts_with(':');
        let words = Some(rest.trim_start_matches(':').trim().to_owned()).filter(|words| !words.is_empty());
        let option = word.parse::<usize>().ok().and_then(|number| question?.options.get(number.checked_sub(1)?));
        match (word.to_lowercase().as_str(), question, option) {
            (_, _, Some(option)) if is_bare_or_noted => Self::Answer { text: Some(option.answer.clone()), note: words },
            ("a" | "approve" | "y" | "yes", None, _) if is_bare_or_noted => Self::Approve { note: words },
            ("a" | "answer", Some(question), _) if question.allow_text => Self::Answer { text: words, note: None },
            ("r" | "reject", ..) | ("n" | "no", None, _) => Self::Reject { reason: words },
            _ if words.is_some() => Self::Help,
            ("" | "m" | "more", ..) => Self::More,
            ("e" | "everything", ..) => Self::Everything,
            ("v" | "raw", ..) => Self::Raw,
            ("s" | "skip", ..) => Self::Skip,
            ("q" | "quit", ..) => Self::Quit,
            _ => Self::Help,
        }
    }
}

pub const HELP: &str = "Type one of these, then Enter:
  a            approve and run        a: NOTE      with a note for the agent
  1, 2, …      pick an option         a TEXT       answer a question in your own words
  r REASON     reject                 s            skip it for now
  Enter        show more lines        e            show every line
  v            show the raw text      q            quit, leaving the rest waiting
";

#[cfg(test)]
mod tests {
    use sayso_core::card::{self, Text};

    use super::*;

    #[test]
    fn only_a_clear_yes_approves() {
        assert_eq!(Choice::read("A", None), Choice::Approve { note: None });
        assert_eq!(Choice::read("a: go on", None), Choice::Approve { note: Some("go on".into()) });
        assert_eq!(Choice::read("r too risky", None), Choice::Reject { reason: Some("too risky".into()) });
        assert_eq!(Choice::read("", None), Choice::More);
        for unclear in ["a bad idea", "aa", "1", "yes but later"] {
            assert_eq!(Choice::read(unclear, None), Choice::Help, "{unclear}");
        }
    }

    #[test]
    fn a_number_picks_an_option_that_exists() {
        let option = card::Choice { label: Text::line("Wait"), answer: "Wait".into(), is_fallback: false };
        let question = Choices { options: vec![option], allow_text: false };
        assert_eq!(Choice::read("1", Some(&question)), Choice::Answer { text: Some("Wait".into()), note: None });
        for unclear in ["0", "2", "1 more day", "a", "yes"] {
            assert_eq!(Choice::read(unclear, Some(&question)), Choice::Help, "{unclear}");
        }
    }
}
