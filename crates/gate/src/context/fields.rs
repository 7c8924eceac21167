//! The paths that a tool's arguments name.

use std::path::Path;

use reqwest::Url;

use super::{FOLDER_FIELDS, disk::text};
use crate::json::Object;

/// The paths in the fields that tools keep them in, each with whether it is to be expanded.
pub(super) fn named_paths(tool: &str, fields: &Object, is_command: bool) -> Vec<(String, bool)> {
    let (mut names, mut expanded, mut wildcards, mut searches) = (Vec::new(), Vec::new(), Vec::new(), false);
    for field in fields.keys().filter(|field| !is_command || !FOLDER_FIELDS.contains(field)) {
        let strings = || fields.strings(field);
        let ends = ["path", "_file", "filename", "directory", "_dir", "folder"];
        match field.to_lowercase().trim_end_matches('s') {
            "file" | "dir" | "source" | "destination" => names.extend(strings()),
            field if ends.iter().any(|end| field.ends_with(end)) => names.extend(strings()),
            "patch" => names.extend(strings().iter().flat_map(|patch| patched_files(patch)).map(String::from)),
            "include" => expanded.extend(strings()),
            "glob" | "glob_pattern" | "include_pattern" => wildcards.extend(strings()),
            "pattern" if tool.to_lowercase().contains("glob") => wildcards.extend(strings()),
            "pattern" => searches = true,
            _ => {}
        }
    }
    names.extend(names.iter().filter_map(|name| as_tools_tidy_it(name)).collect::<Vec<_>>());
    if names.is_empty() && (searches || !wildcards.is_empty()) {
        names.push(".".into());
    }
    // A wildcard may lead out of the folder that is searched, or pick out a secret in it.
    let within = |wildcard: &String| match names.first() {
        Some(folder) if !wildcard.starts_with("~/") => text(&Path::new(folder).join(wildcard)),
        _ => wildcard.clone(),
    };
    let wildcards: Vec<_> = wildcards.iter().map(within).collect();
    let plain = names.into_iter().chain(wildcards).map(|name| (name, false));
    plain.chain(expanded.into_iter().map(|pattern| (pattern, true))).collect()
}

/// What a forgiving tool makes of a name with spaces or quotes around it, or of a `file:` address.
fn as_tools_tidy_it(name: &str) -> Option<String> {
    let tidy = name.trim().trim_matches(['"', '\'']);
    let address = Url::parse(tidy).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    Some(address.map_or_else(|| tidy.into(), |path| text(&path))).filter(|tidy| tidy != name)
}

/// The files in a patch of the kind that Codex writes.
fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    const HEADS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    patch.lines().filter_map(|line| HEADS.iter().find_map(|head| line.trim().strip_prefix(head))).map(str::trim)
}
