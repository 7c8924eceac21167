//! An agent's Markdown as plain blocks: HTML stays text, images are never fetched, and links show their host.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::Serialize;
use ts_rs::TS;
use url::Url;

use super::Text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Block {
    pub kind: BlockKind,
    /// How many lists it is inside.
    pub depth: usize,
    /// The bullet or number, on an item's first block.
    pub bullet: Option<String>,
    pub quoted: bool,
    pub runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    #[default]
    Paragraph,
    Heading,
    Code,
}

/// A stretch of text in one style.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Run {
    pub text: Text,
    pub strong: bool,
    pub emphasis: bool,
    pub code: bool,
    /// On the run that ends a link, which has no text of its own.
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Link {
    pub url: String,
    /// In ASCII, so that a look-alike name shows as one.
    pub host: String,
}

impl Link {
    /// Only `http` and `https` addresses are links.
    pub fn parse(address: &str) -> Option<Self> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        Some(Self { host: url.host_str()?.into(), url: url.into() })
    }
}

pub fn blocks(markdown: &str) -> Vec<Block> {
    let mut page = Page::default();
    Parser::new(markdown).for_each(|event| page.read(event));
    page.end_block();
    page.blocks
}

#[derive(Default)]
struct Page {
    blocks: Vec<Block>,
    block: Block,
    style: Run,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    quotes: usize,
    addresses: Vec<String>,
}

impl Page {
    fn read(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.write(&text, false),
            Event::Code(text) => self.write(&text, true),
            Event::SoftBreak | Event::HardBreak => self.write("\n", false),
            _ => self.end_block(),
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.style.strong = true,
            Tag::Emphasis => self.style.emphasis = true,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => self.addresses.push(dest_url.to_string()),
            _ => {
                self.end_block();
                match tag {
                    Tag::Heading { .. } => self.block.kind = BlockKind::Heading,
                    Tag::CodeBlock(_) => self.block.kind = BlockKind::Code,
                    Tag::BlockQuote(_) => self.quotes += 1,
                    Tag::List(first) => self.lists.push(first),
                    Tag::Item => {
                        let number = self.lists.last_mut().and_then(Option::as_mut);
                        let bullet = number.map(|next| format!("{}.", std::mem::replace(next, *next + 1)));
                        self.block.bullet = bullet.or(Some("•".into()));
                    }
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style.strong = false,
            TagEnd::Emphasis => self.style.emphasis = false,
            TagEnd::Link | TagEnd::Image => {
                let address = self.addresses.pop().unwrap_or_default();
                match Link::parse(&address) {
                    Some(link) => self.block.runs.push(Run { link: Some(link), ..Run::default() }),
                    None => self.write(&format!(" ({address})"), false),
                }
            }
            _ => {
                self.end_block();
                self.block = Block::default();
                match tag {
                    TagEnd::BlockQuote(_) => self.quotes -= 1,
                    TagEnd::List(_) => drop(self.lists.pop()),
                    _ => {}
                }
            }
        }
    }

    fn write(&mut self, text: &str, code: bool) {
        self.block.runs.push(Run { text: Text::of(text), code, ..self.style.clone() });
    }

    fn end_block(&mut self) {
        if !self.block.runs.is_empty() {
            self.blocks.push(Block {
                depth: self.lists.len(),
                quoted: self.quotes > 0,
                ..std::mem::take(&mut self.block)
            });
        }
    }
}
