//! Walks folders as a search would, to the secret files in which it could find a match.

use std::{fs, path::Path};

use ignore::{WalkBuilder, overrides::OverrideBuilder, types::TypesBuilder};

use super::{Look, is_secret};
use crate::{context::disk::resolve, json::Object};

/// A larger file is taken to match.
const READ_BYTES: u64 = 1 << 20;

/// By default it prints all of every file.
#[derive(Default)]
pub(super) struct Search {
    pub roots: Vec<String>,
    /// Regular expressions of any dialect. With none, every line is printed.
    pub patterns: Vec<String>,
    /// As ripgrep's `--glob` takes them.
    pub globs: Vec<String>,
    /// As ripgrep's `--type` takes them.
    pub types: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    pub follows_links: bool,
}

impl Search {
    /// For a program that may print whatever is in the folders among its words.
    pub fn of_everything(words: &[String]) -> Self {
        let values = words.iter().filter_map(|word| Some(word.split_once('=')?.1.into()));
        Self { roots: words.iter().cloned().chain(values).collect(), follows_links: true, ..Self::default() }
    }

    /// For the agents' own tools, which take in hidden files and leave out what Git ignores.
    pub fn of_tool(tool: &str, fields: impl FnOnce() -> Object) -> Option<Self> {
        let fields = matches!(tool, "Grep" | "grep_search" | "read_many_files").then(fields)?;
        let strings = |names: &[&str]| names.iter().flat_map(|name| fields.strings(name)).collect::<Vec<_>>();
        let written = strings(&["glob", "include", "include_pattern"]);
        let globs = written.iter().flat_map(|globs| globs.split_whitespace());
        let globs = globs.flat_map(|glob| if glob.contains('{') { vec![glob] } else { glob.split(',').collect() });
        // The tools differ on where a pattern starts from, and on whether a folder stands for all that is in it.
        let globs = globs.flat_map(|glob| match glob.trim_start_matches("./").trim_end_matches('/') {
            "" | "." => vec!["**".into()],
            glob if glob.starts_with('!') => vec![glob.into()],
            glob => vec![format!("**/{glob}"), format!("**/{glob}/**")],
        });
        let roots = strings(&["path", "dir_path"]);
        Some(Self {
            roots: if roots.is_empty() { vec![".".into()] } else { roots },
            patterns: strings(&["pattern"]),
            globs: globs.collect(),
            types: strings(&["type"]),
            skips_ignored: fields.raw("no_ignore").is_none_or(|flag| flag.get() == "false"),
            ..Self::default()
        })
    }

    pub fn run(&self, folder: &Path, look: &mut Look) -> Option<()> {
        let roots = self.roots.iter().map(|root| resolve(&folder.join(root)));
        let roots: Vec<_> = roots.filter(|root| root.starts_with(&look.project) && root.is_dir()).collect();
        let beginnings = beginnings(&self.patterns);
        for root in roots {
            for entry in self.walk(&root, folder)?.flatten() {
                look.has_time()?;
                let path = entry.path();
                if self.follows_links && entry.path_is_symlink() {
                    let target = resolve(path);
                    if !target.starts_with(&look.project) {
                        look.found.insert(target);
                        return Some(());
                    }
                    look.found.extend(Some(target).filter(|target| is_secret(target)));
                }
                let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
                if is_file && is_secret(path) && beginnings.as_ref().is_none_or(|texts| may_hold(path, texts)) {
                    look.found.insert(path.into());
                }
            }
        }
        Some(())
    }

    fn walk(&self, root: &Path, folder: &Path) -> Option<ignore::Walk> {
        let mut walk = WalkBuilder::new(root);
        walk.standard_filters(self.skips_ignored).hidden(self.skips_hidden).follow_links(self.follows_links);
        let mut globs = OverrideBuilder::new(folder);
        self.globs.iter().try_for_each(|glob| globs.add(glob).ok().map(drop))?;
        walk.overrides(globs.build().ok()?);
        if !self.types.is_empty() {
            let mut types = TypesBuilder::new();
            self.types.iter().fold(types.add_defaults(), |types, name| types.select(name));
            walk.types(types.build().ok()?);
        }
        Some(walk.build())
    }
}

/// Plain texts in lower case, one of which is part of every match. Dialects differ on all but the letters that an
/// alternative starts with, so only those are used.
fn beginnings(patterns: &[String]) -> Option<Vec<String>> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " _-:=/,;'\"<>@#%&!~".contains(c);
    let beginning = |alternative: &str| {
        let alternative = alternative.trim_start_matches('^').trim_start_matches("\\b").trim_start_matches("\\<");
        let (plain, rest) = alternative.split_at(alternative.find(|c| !is_plain(c)).unwrap_or(alternative.len()));
        // What follows may make the last letter optional.
        let length = plain.len().saturating_sub(usize::from(!matches!(rest, "" | "\\")));
        (length > 0).then(|| plain[..length].to_ascii_lowercase())
    };
    // `(?x)` changes what letters mean.
    if patterns.is_empty() || patterns.iter().any(|pattern| pattern.contains("(?")) {
        return None;
    }
    patterns.iter().flat_map(|pattern| pattern.split(['|', '\n'])).map(beginning).collect()
}

fn may_hold(file: &Path, texts: &[String]) -> bool {
    let content = fs::metadata(file).ok().filter(|it| it.len() <= READ_BYTES).and_then(|_| fs::read(file).ok());
    content.is_none_or(|mut content| {
        // Without its zeros, UTF-16 reads as ASCII does.
        content.retain(|byte| *byte != 0);
        let content = String::from_utf8_lossy(&content).to_ascii_lowercase();
        texts.iter().any(|text| content.contains(text))
    })
}
