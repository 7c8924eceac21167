//! The terms of the search index.
//!
//! FTS5 answers a prefix query by first merging every match, which takes too long when a million requests match. So
//! the beginnings of words are indexed as terms of their own, as are the filters, and a search reads only as many of
//! the newest matches as it shows.

use sayso_core::{
    card::search_text,
    request::{Request, Status},
};

use crate::api::HistoryFilter;

/// How much of a request's text can be found.
const SEARCHED_BYTES: usize = 64 << 10;
const WORD_CHARS: usize = 64;
const QUERY_WORDS: usize = 32;

/// A request's distinct words, and a tag for each filter that it passes, between spaces.
pub fn of(request: &Request) -> String {
    let (text, state) = (search_text(request), &request.state);
    let mut words: Vec<_> = split(&text[..text.floor_char_boundary(SEARCHED_BYTES)]).collect();
    words.sort_unstable();
    words.dedup();
    let decider = state.decision.as_ref().map(|decision| decision.by.as_str());
    let tags: Vec<_> = tags(Some(state.status), Some(&state.agent), decider).collect();
    words.extend(tags.iter().map(String::as_str));
    words.join(" ")
}

/// What is indexed for those words. A change here needs a new `VERSION` of the cache.
pub fn terms(words: &str) -> String {
    let mut terms = String::with_capacity(words.len() * 4);
    let mut before = "";
    for word in words.split(' ') {
        let beginnings = word.char_indices().skip(1).map(|(end, _)| &word[..end]);
        let beginnings = beginnings.take_while(|start| !word.starts_with('_') && is_indexed(start));
        // The words are sorted, so a beginning that was seen at all was seen in the word before.
        for term in beginnings.filter(|start| !before.starts_with(start)).chain([word]) {
            terms.push_str(term);
            terms.push(' ');
        }
        before = word;
    }
    terms
}

/// The FTS5 query for a filter, unless it needs none.
pub fn query(filter: &HistoryFilter) -> Option<String> {
    let text = filter.text.as_deref().unwrap_or_default().to_lowercase();
    let words =
        split(&text).take(QUERY_WORDS).map(|word| format!("\"{word}\"{}", if is_indexed(word) { "" } else { "*" }));
    let tags = tags(filter.status, filter.agent.as_deref(), filter.decider.as_deref()).map(|tag| format!("\"{tag}\""));
    Some(words.chain(tags).collect::<Vec<_>>().join(" AND ")).filter(|query| !query.is_empty())
}

/// Numbers and ids are many and each is rare, so their longer beginnings are left to FTS5.
fn is_indexed(start: &str) -> bool {
    start.len() <= 3 || start.len() <= 24 && !start.bytes().any(|byte| byte.is_ascii_digit())
}

fn tags(status: Option<Status>, agent: Option<&str>, decider: Option<&str>) -> impl Iterator<Item = String> {
    let named =
        |kind, name: Option<&str>| name.map(|name| format!("_{kind}{}", hex::encode(name.trim().to_lowercase())));
    [status.map(|status| format!("_s{status}")), named('a', agent), named('d', decider)].into_iter().flatten()
}

/// Runs of letters and digits. Each emoji, and each character of a script without spaces, is a word by itself.
fn split(mut text: &str) -> impl Iterator<Item = &str> {
    let stands_alone = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{2600}'..='\u{27bf}' | '\u{3040}'..='\u{9fff}' | '\u{1f000}'..='\u{3ffff}');
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && !stands_alone(c));
        let first = text.chars().next()?.len_utf8();
        let end = text.find(|c: char| !c.is_alphanumeric() || stands_alone(c)).unwrap_or(text.len()).max(first);
        let word;
        (word, text) = text.split_at(end);
        Some(&word[..word.char_indices().nth(WORD_CHARS).map_or(word.len(), |(end, _)| end)])
    })
}
