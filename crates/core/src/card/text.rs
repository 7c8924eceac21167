//! Text from an agent, made safe to show: whatever could hide or disguise something becomes a visible mark.

use std::fmt;

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, Emoji, GeneralCategory, Ideographic},
};
use serde::Serialize;
use ts_rs::TS;

/// `Display` gives the plain form, for terminals, notifications and menus.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Text(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(untagged)]
pub enum Span {
    Plain(String),
    /// Stands for something that cannot be seen. One that `warns` may be a disguise.
    Mark {
        mark: String,
        warns: bool,
    },
}

/// The plain form of [`Text::of`]: line breaks and tabs stay.
pub fn safe(text: &str) -> String {
    Text::of(text).to_string()
}

/// The plain form of [`Text::line`].
pub fn safe_line(text: &str) -> String {
    Text::line(text).to_string()
}

/// More blanks than this in a row could push what follows out of sight.
const BLANKS: usize = 48;

/// Cyrillic and Greek letters that pass for Latin ones when they stand among them.
const LOOK_LATIN: &str = "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХІЈЅοιΑΒΕΖΗΙΚΜΝΟΡΤΥΧ";

impl Text {
    /// Keeps line breaks.
    pub fn of(text: &str) -> Self {
        Self::marking(text, true)
    }

    /// Shows line breaks as marks.
    pub fn line(text: &str) -> Self {
        Self::marking(text, false)
    }

    /// One line of at most `most` characters of `text`, with an ellipsis when there are more.
    pub fn clipped(text: &str, most: usize) -> Self {
        let start = head(text, most);
        let mut clipped = Self::line(start);
        if start.len() < text.len() {
            clipped.push("…");
        }
        clipped
    }

    pub fn warns(&self) -> bool {
        self.0.iter().any(|span| matches!(span, Span::Mark { warns: true, .. }))
    }

    pub(super) fn push(&mut self, plain: &str) {
        match self.0.last_mut() {
            _ if plain.is_empty() => {}
            Some(Span::Plain(last)) => last.push_str(plain),
            _ => self.0.push(Span::Plain(plain.into())),
        }
    }

    fn marking(text: &str, breaks: bool) -> Self {
        let mut marked = Self::default();
        let (mut plain_from, mut at) = (0, 0);
        while let Some(next) = text[at..].chars().next() {
            let rest = &text[at..];
            let blanks = rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let (length, mark) = match next {
                _ if blanks > BLANKS => (blanks, Some((format!("{blanks} spaces"), false))),
                _ if blanks > 0 => (blanks, None),
                '\n' if breaks => (1, None),
                '\n' => {
                    let count = rest.bytes().take_while(|byte| *byte == b'\n').count();
                    (count, Some(("↵".repeat(count.min(3)), false)))
                }
                '\r' if rest.starts_with("\r\n") || rest.len() == 1 => (1, Some(("CR".into(), false))),
                _ if is_hidden(text, at, next) => (next.len_utf8(), Some((code_point(next), true))),
                _ => (next.len_utf8(), None),
            };
            if let Some((mark, warns)) = mark {
                marked.push(&text[plain_from..at]);
                marked.0.push(Span::Mark { mark, warns });
                plain_from = at + length;
            }
            at += length;
        }
        marked.push(&text[plain_from..]);
        marked
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| match span {
            Span::Plain(plain) => f.write_str(plain),
            Span::Mark { mark, .. } => write!(f, "⟨{mark}⟩"),
        })
    }
}

/// The first `most` characters.
pub(super) fn head(text: &str, most: usize) -> &str {
    text.char_indices().nth(most).map_or(text, |(end, _)| &text[..end])
}

/// Whether marking `text` would warn, found without building the marks.
pub(super) fn hides_something(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.iter().enumerate().any(|(at, byte)| match byte {
        b' '..=b'~' | b'\n' | b'\t' | 0x80..=0xBF => false,
        b'\r' => bytes.get(at + 1).is_some_and(|next| *next != b'\n'),
        _ => text[at..].chars().next().is_some_and(|next| is_hidden(text, at, next)),
    })
}

fn code_point(hidden: char) -> String {
    match hidden {
        '\0' => "NUL".into(),
        '\r' => "CR".into(),
        '\x1b' => "ESC".into(),
        _ => format!("U+{:04X}", u32::from(hidden)),
    }
}

/// Whether the character at `at` is a control, invisible, look-alike or direction-changing one with no ordinary job there.
fn is_hidden(text: &str, at: usize, this: char) -> bool {
    if this.is_ascii() {
        return this.is_ascii_control();
    }
    let category = |of| CodePointMapData::<GeneralCategory>::new().get(of);
    let before = || text[..at].chars().next_back();
    let after = || text[at + this.len_utf8()..].chars().next();
    let pictured = |it: char| !it.is_ascii() && CodePointSetData::new::<Emoji>().contains(it);
    let joins = |it: char| ('\u{620}'..='\u{dff}').contains(&it);
    match this {
        // Persian and the Indic scripts spell with joiners, and so do families of emoji.
        '\u{200c}' | '\u{200d}' if before().is_some_and(joins) && after().is_some_and(joins) => false,
        '\u{200d}' => !(before().is_some_and(|it| it == '\u{fe0f}' || pictured(it)) && after().is_some_and(pictured)),
        '\u{fe0e}' | '\u{fe0f}' => !(before().is_some_and(pictured) || after() == Some('\u{20e3}')),
        '\u{e0020}'..='\u{e007f}' => !is_in_flag(text, at),
        '\u{e0100}'..='\u{e01ef}' => !before().is_some_and(|it| CodePointSetData::new::<Ideographic>().contains(it)),
        _ if LOOK_LATIN.contains(this) => [before(), after()].into_iter().flatten().any(|it| it.is_ascii_alphabetic()),
        // A blank Braille cell, and annotations.
        '\u{2800}' | '\u{fff9}'..='\u{fffc}' => true,
        _ => match category(this) {
            GeneralCategory::Control
            | GeneralCategory::PrivateUse
            | GeneralCategory::LineSeparator
            | GeneralCategory::ParagraphSeparator => true,
            // Chinese has a space of its own. In a command, an odd space only looks like the gap between two words.
            GeneralCategory::SpaceSeparator => {
                ![before(), after()].into_iter().flatten().any(|it| !it.is_ascii() && !it.is_whitespace())
            }
            _ => CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(this),
        },
    }
}

/// Tag characters can carry a whole hidden message, so only the three flags that are spelt with them pass.
fn is_in_flag(text: &str, at: usize) -> bool {
    let Some((start, _)) = text[..at].char_indices().rev().take(6).find(|(_, it)| *it == '🏴') else { return false };
    let tags = || text[start..].chars().skip(1).take(6).map(|tag| u32::from(tag).wrapping_sub(0xe0000));
    ["gbeng\x7f", "gbsct\x7f", "gbwls\x7f"].iter().any(|flag| tags().eq(flag.chars().map(u32::from)))
}
