//! Rows of text, stored compactly and marked only when they are fetched, so that 8 MiB opens at once.

use std::{fmt, ops::Range, sync::OnceLock};

use serde::Serialize;
use similar::{Algorithm, DiffTag};
use ts_rs::TS;

use super::text::{Text, hides_something};

/// A longer line is split over several rows.
const ROW_BYTES: usize = 600;
/// A longer run of blank lines is one row that counts them, which brings a hidden tail into sight.
const BLANK_LINES: usize = 3;
/// Pairs of lines that the diffs of one sheet may compare. Past it, a change shows as all removed, then all added.
const DIFF_WORK: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    /// The name of what is indented below it.
    Name,
    Text,
    /// A number, `true`, `false`, `null`, or an empty list or object.
    Literal,
    Command,
    Added,
    Removed,
    Unchanged,
    /// Our words and not the agent's.
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Row {
    pub depth: u8,
    /// The name of a value that fits on one row, or an item's number.
    pub key: Option<Text>,
    pub text: Text,
    pub tone: Tone,
    /// Whether it carries on the line of the row before.
    pub continues: bool,
}

/// The plain form. Every row of a block has a gutter, so that text cannot pose as another argument.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (indent, text) = ("  ".repeat(self.depth.into()), &self.text);
        let gutter = match self.tone {
            _ if self.continues => "↪",
            Tone::Added => "+",
            Tone::Removed => "-",
            Tone::Command => "$",
            _ => "│",
        };
        match (&self.key, self.tone) {
            (Some(key), _) => write!(f, "{indent}{key}: {text}"),
            (None, Tone::Name) => write!(f, "{indent}{text}:"),
            (None, Tone::Note) => write!(f, "{indent}({text})"),
            (None, _) => write!(f, "{indent}{gutter} {text}"),
        }
    }
}

/// All that would run, as rows. Nothing is left out.
#[derive(Debug, Default)]
pub struct Sheet {
    text: String,
    slots: Vec<Slot>,
    diff_work: usize,
    /// A card is made again whenever the queue changes, and its sheet is not.
    warns: OnceLock<bool>,
}

/// A row's place in the sheet's text.
#[derive(Clone, Copy, Debug)]
struct Slot {
    start: u32,
    length: u16,
    /// An item's number is worked out when it is fetched, since a list may have millions.
    key: Key,
    depth: u8,
    tone: Tone,
    continues: bool,
}

#[derive(Clone, Copy, Debug)]
enum Key {
    None,
    Bytes(u8),
    Item(u32),
}

/// What a value is called: a field's name, an item's number from 1, or nothing at the top.
#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    Top,
    Field(&'a str),
    Item(u32),
}

impl Sheet {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The rows of `range` that exist.
    pub fn rows(&self, range: Range<usize>) -> Vec<Row> {
        self.slots.iter().take(range.end).skip(range.start).map(|slot| self.row(slot)).collect()
    }

    /// Every row, one at a time.
    pub fn iter(&self) -> impl Iterator<Item = Row> {
        self.slots.iter().map(|slot| self.row(slot))
    }

    /// Whether any row holds a mark that warns.
    pub fn warns(&self) -> bool {
        *self.warns.get_or_init(|| hides_something(&self.text))
    }

    fn row(&self, slot: &Slot) -> Row {
        let text = &self.text[slot.start as usize..][..slot.length.into()];
        let (key, text) = match slot.key {
            Key::None => (None, text),
            Key::Item(number) => (Some(Text::line(&number.to_string())), text),
            Key::Bytes(length) => (Some(Text::line(&text[..length.into()])), &text[usize::from(length) + 1..]),
        };
        Row { depth: slot.depth, key, text: Text::line(text), tone: slot.tone, continues: slot.continues }
    }

    fn slot(&mut self, start: usize, key: Key, depth: u8, tone: Tone, continues: bool) {
        let length = (self.text.len() - start) as u16;
        self.slots.push(Slot { start: start as u32, length, key, depth, tone, continues });
    }

    /// A value beside its label when both are short, and else beneath it.
    pub(super) fn value(&mut self, depth: u8, label: Label, tone: Tone, value: &str) {
        let start = self.text.len();
        let fits = tone != Tone::Command && value.len() <= 120 && !value.contains('\n');
        let key = match label {
            Label::Item(number) if fits => Key::Item(number),
            Label::Field(name) if fits && name.len() <= 40 => {
                self.text.extend([name, "\n"]);
                Key::Bytes(name.len() as u8)
            }
            _ => {
                let depth = self.open(depth, label);
                return self.lines(depth, value.split('\n').map(|line| (tone, line)));
            }
        };
        self.text.push_str(value);
        self.slot(start, key, depth, tone, false);
        self.text.push('\n');
    }

    /// One command, however many lines its quoted arguments have.
    pub(super) fn one_command(&mut self, depth: u8, label: Label, command: &str) {
        let depth = self.open(depth, label);
        let first = self.slots.len();
        self.lines(depth, command.split('\n').map(|line| (Tone::Command, line)));
        for at in first + 1..self.slots.len() {
            let [before, this] = [self.slots[at - 1], self.slots[at]];
            // The line break that follows each line in the text becomes part of its row, and so shows as a mark.
            self.slots[at - 1].length += u16::from(before.tone == Tone::Command && !this.continues);
            self.slots[at].continues |= this.tone == Tone::Command;
        }
    }

    /// Names what follows, and gives its depth.
    pub(super) fn open(&mut self, depth: u8, label: Label) -> u8 {
        match label {
            Label::Top => return depth,
            Label::Field(name) => self.line(depth, Tone::Name, name),
            Label::Item(number) => self.line(depth, Tone::Name, &number.to_string()),
        }
        depth.saturating_add(1)
    }

    pub(super) fn line(&mut self, depth: u8, tone: Tone, mut line: &str) {
        let mut continues = false;
        loop {
            let mut end = line.floor_char_boundary(ROW_BYTES);
            if end < line.len() {
                // After a space when there is one, so that words and emoji stay whole.
                end = line[..end].rfind(' ').filter(|space| *space > ROW_BYTES / 2).map_or(end, |space| space + 1);
            }
            let start = self.text.len();
            self.text.push_str(&line[..end]);
            self.slot(start, Key::None, depth, tone, continues);
            (line, continues) = (&line[end..], true);
            if line.is_empty() {
                return self.text.push('\n');
            }
        }
    }

    pub(super) fn lines<'a>(&mut self, depth: u8, lines: impl Iterator<Item = (Tone, &'a str)>) {
        let is_blank = |line: &str| line.bytes().all(|byte| matches!(byte, b' ' | b'\t'));
        let mut lines = lines.peekable();
        let mut run = Vec::new();
        while let Some((tone, line)) = lines.next() {
            let mut count = 1;
            run.push(line);
            while let Some((_, blank)) = lines.next_if(|next| is_blank(line) && next.0 == tone && is_blank(next.1)) {
                count += 1;
                if count <= BLANK_LINES {
                    run.push(blank);
                }
            }
            if count > BLANK_LINES {
                let change = match tone {
                    Tone::Added => " added",
                    Tone::Removed => " removed",
                    _ => "",
                };
                self.line(depth, Tone::Note, &format!("{count} blank lines{change}"));
                run.clear();
            }
            run.drain(..).for_each(|line| self.line(depth, tone, line));
        }
    }

    /// Every line of both texts, unchanged ones too.
    pub(super) fn diff(&mut self, depth: u8, old: &str, new: &str) {
        fn split(text: &str) -> impl Iterator<Item = &str> {
            text.split('\n').skip(text.is_empty().into())
        }
        let count = |text: &str| text.bytes().filter(|byte| *byte == b'\n').count() + 1;
        let work = (count(old) + count(new)).saturating_pow(2) / 4;
        if work > DIFF_WORK - self.diff_work {
            self.lines(depth, split(old).map(|line| (Tone::Removed, line)));
            return self.lines(depth, split(new).map(|line| (Tone::Added, line)));
        }
        self.diff_work += work;
        let (old, new): (Vec<_>, Vec<_>) = (split(old).collect(), split(new).collect());
        for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, before, after) = step.as_tag_tuple();
            let tone = if tag == DiffTag::Equal { Tone::Unchanged } else { Tone::Removed };
            self.lines(depth, old[before].iter().map(|line| (tone, *line)));
            if tag != DiffTag::Equal {
                self.lines(depth, new[after].iter().map(|line| (Tone::Added, *line)));
            }
        }
    }
}
