//! The options of `grep` and `rg`. One that is not known here could widen the search, so it is taken to.

use super::Search;

/// Long options that change how matches are shown, or that make them fewer.
const PLAIN: &str = "basic-regexp byte-offset case-sensitive color colour column count count-matches extended-regexp \
    files-with-matches files-without-match fixed-strings heading ignore-case json line-buffered line-number \
    line-regexp multiline no-filename no-heading no-line-number no-messages null only-matching pcre2 perl-regexp \
    pretty quiet smart-case stats text trim vimgrep with-filename word-regexp";
/// The same, for those that take a value.
const VALUED: &str = "after-context before-context binary-files context max-columns max-count max-depth max-filesize \
    sort threads type-not";

/// The search of folders that these words ask for, if any.
pub(super) fn search(program: &str, words: &[String]) -> Option<Search> {
    let is_rg = program == "rg";
    let search = Search { skips_hidden: is_rg, skips_ignored: is_rg, ..Search::default() };
    let mut options = Options { is_rg, recurses: is_rg, search, ..Options::default() };
    if options.read(words).is_none() {
        return Some(Search::of_everything(&[words, &[".".into()]].concat()));
    }
    let Options { mut search, recurses, names_only, has_patterns, prints_any_line, skipped_folders, .. } = options;
    search.globs.extend(skipped_folders);
    if !has_patterns && !search.roots.is_empty() {
        search.patterns.push(search.roots.remove(0));
    }
    if search.roots.is_empty() {
        search.roots.push(".".into());
    }
    if prints_any_line {
        search.patterns.clear();
    }
    (recurses && !names_only).then_some(search)
}

#[derive(Default)]
struct Options {
    is_rg: bool,
    search: Search,
    recurses: bool,
    names_only: bool,
    has_patterns: bool,
    prints_any_line: bool,
    /// They go after the other globs, since the last that matches decides.
    skipped_folders: Vec<String>,
}

impl Options {
    fn read(&mut self, words: &[String]) -> Option<()> {
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                self.search.roots.extend(words.by_ref().map(String::from));
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                self.set(name, || value.or_else(|| words.next()))?;
            } else if let Some(mut letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                while let Some((letter, rest)) = letters.split_at_checked(1) {
                    letters = rest;
                    let value = || match std::mem::take(&mut letters) {
                        "" => words.next(),
                        attached => Some(attached),
                    };
                    self.set(self.long_name(letter)?, value)?;
                }
            } else {
                self.search.roots.push(word.into());
            }
        }
        Some(())
    }

    /// The long option that a letter stands for, or one that counts the same.
    fn long_name(&self, letter: &str) -> Option<&'static str> {
        Some(match (letter, self.is_rg) {
            ("e", _) => "regexp",
            ("f", _) => "file",
            ("v", _) => "invert-match",
            ("A" | "B" | "C" | "m", _) | ("M" | "T" | "d" | "j" | "r", true) => "context",
            ("r", false) => "recursive",
            ("R", false) | ("L", true) => "dereference-recursive",
            ("g", true) => "glob",
            ("t", true) => "type",
            ("u", true) => "unrestricted",
            (".", true) => "hidden",
            (_, true) if "0FHINPSUabchilnopqswx".contains(letter) => "text",
            (_, false) if "0123456789EFGHILPTUZabchilnoqswxz".contains(letter) => "text",
            _ => return None,
        })
    }

    fn set<'a>(&mut self, name: &str, value: impl FnOnce() -> Option<&'a str>) -> Option<()> {
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        let search = &mut self.search;
        match name {
            "regexp" | "file" => {
                // ripgrep reads `-e=x` as `-e x`, and grep does not.
                search.patterns.push(value()?.trim_start_matches('=').into());
                self.has_patterns = true;
                self.prints_any_line |= name == "file";
            }
            "invert-match" => self.prints_any_line = true,
            "files" | "help" | "version" | "type-list" => self.names_only = true,
            "recursive" => self.recurses = true,
            "dereference-recursive" | "follow" => (self.recurses, search.follows_links) = (true, true),
            "hidden" => search.skips_hidden = false,
            "no-ignore" | "no-ignore-vcs" => search.skips_ignored = false,
            "unrestricted" => search.skips_hidden &= std::mem::take(&mut search.skips_ignored),
            "glob" => search.globs.push(value()?.trim_start_matches('=').into()),
            "type" => search.types.push(value()?.into()),
            "include" | "exclude" | "exclude-dir" => {
                // Past these characters, the two programs read a pattern differently.
                let glob = value().filter(|glob| glob.chars().all(|c| c.is_alphanumeric() || "*?._-".contains(c)))?;
                match name {
                    "include" => search.globs.push(glob.into()),
                    "exclude-dir" => self.skipped_folders.push(format!("!{glob}/")),
                    _ => {
                        // When it comes first, a later `--include` no longer leaves the other files out.
                        search.globs.extend(search.globs.is_empty().then(|| "*".into()));
                        // It leaves out files, and not folders of that name.
                        search.globs.extend([format!("!{glob}"), format!("{glob}/")]);
                    }
                }
            }
            "color" if self.is_rg => return value().map(drop),
            _ if is_among(VALUED) => return value().map(drop),
            _ if is_among(PLAIN) => {}
            _ => return None,
        }
        Some(())
    }
}
