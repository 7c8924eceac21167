//! What commands print: JSON for programs, or a page in which no text can act on the terminal.

use std::io::{self, IsTerminal, Write};

use console::{Style, measure_text_width};
use sayso_core::{card::safe_line, time::Time};
use serde::Serialize;

#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Output {
    /// Prints `value` as one line of JSON, or the page that `describe` fills.
    pub fn show<T: Serialize>(self, value: &T, describe: impl FnOnce(&mut Page)) -> anyhow::Result<()> {
        if self.json {
            let json = serde_json::to_string(value)? + "\n";
            return print(&if io::stdout().is_terminal() { without_hidden(&json) } else { json });
        }
        let mut page = Page::default();
        describe(&mut page);
        page.print()
    }

    /// For a change that has nothing to show for itself.
    pub fn done(self, sentence: &str) -> anyhow::Result<()> {
        self.show(&serde_json::json!({ "done": sentence }), |page| page.line(sentence))
    }
}

/// Writes to standard output as it is. Unlike `print!`, it does not panic when a pipe's reader has gone.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}

/// The same JSON, with an escape for each character that could act on a terminal or hide in it.
fn without_hidden(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    // JSON has carriage returns only as white space, which a line of it can do without.
    for c in json.chars().filter(|c| *c != '\r') {
        if c < '\x7f' || safe_line(c.encode_utf8(&mut [0; 4])).chars().eq([c]) {
            shown.push(c);
        } else {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    shown
}

/// Passes an export on to a terminal, a line at a time, with its control and hidden characters as marks.
pub struct Marking<W> {
    out: W,
    unfinished: Vec<u8>,
}

impl<W> Marking<W> {
    pub fn new(out: W) -> Self {
        Self { out, unfinished: Vec::new() }
    }
}

impl<W: Write> Write for Marking<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished);
                writeln!(self.out, "{}", safe_line(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n'])))?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[derive(Default)]
pub struct Page {
    text: String,
}

impl Page {
    pub fn print(self) -> anyhow::Result<()> {
        print(&self.text)
    }

    pub fn styled(&mut self, style: &Style, text: impl AsRef<str>) {
        self.text += &format!("{}\n", style.apply_to(safe_line(text.as_ref())));
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.styled(&Style::new(), text);
    }

    pub fn note(&mut self, text: impl AsRef<str>) {
        self.styled(&Style::new().dim(), text);
    }

    /// A heading, set off from what came before.
    pub fn heading(&mut self, text: impl AsRef<str>) {
        if !self.text.is_empty() {
            self.line("");
        }
        self.styled(&Style::new().bold(), text);
    }

    /// Something to copy, alone on its line.
    pub fn copyable(&mut self, introduction: impl AsRef<str>, text: &str) {
        self.line(introduction);
        self.line("");
        self.styled(&Style::new().bold(), format!("  {text}"));
        self.line("");
    }

    pub fn list(&mut self, items: &[String]) {
        items.iter().for_each(|item| self.line(format!("  - {item}")));
    }

    /// Names and values, without the empty ones.
    pub fn fields<const N: usize>(&mut self, fields: [(&str, String); N]) {
        let width = fields.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            self.text += &format!("{:width$}  {}\n", console::style(name).dim(), safe_line(value));
        }
    }

    /// Aligned columns, or the sentence `none` when there are no rows.
    pub fn table<const N: usize>(
        &mut self,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
        none: &str,
    ) {
        let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| safe_line(&cell))).collect();
        if rows.is_empty() {
            return self.note(none);
        }
        let header = header.map(str::to_uppercase);
        let widest = |column: usize| rows.iter().chain([&header]).map(|row| measure_text_width(&row[column])).max();
        let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0) + 2);
        let aligned = |row: &[String; N]| {
            let padded = |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width - measure_text_width(cell));
            row.iter().zip(widths).map(padded).collect::<String>().trim_end().to_owned()
        };
        self.text += &format!("{}\n", console::style(aligned(&header)).dim());
        rows.iter().for_each(|row| self.text += &(aligned(row) + "\n"));
    }
}

/// A time in the reader's own zone, to the minute.
pub fn local(time: Time) -> String {
    time.timestamp().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The values with commas between them. It also turns an `Option` into its text or nothing.
pub fn joined(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_that_is_printed_to_a_terminal_cannot_act_on_it() {
        let json = serde_json::to_string("é\u{1b}\u{9b}2K\u{202e}\u{e0041}").unwrap();
        assert_eq!(without_hidden(&json), r#""é\u001b\u009b2K\u202e\udb40\udc41""#);

        let mut screen = Marking::new(Vec::new());
        "a,é\u{1b}[2K\u{202e}\r\nb\n".bytes().for_each(|byte| screen.write_all(&[byte]).unwrap());
        assert_eq!(String::from_utf8(screen.out).unwrap(), "a,é⟨ESC⟩[2K⟨U+202E⟩\nb\n");
    }
}
