//! What a name means on this disk.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

/// The operating system gives up on a path after about as many links.
const LINKS: usize = 64;

/// No fewer files than a shell in `folder` would find for `pattern`. `None` if it may make more of it than we can.
pub(crate) fn expand(folder: &Path, pattern: &Path) -> Option<impl Iterator<Item = PathBuf> + use<>> {
    let parts: Vec<_> = text(pattern).split('/').map(without_classes).collect();
    let pattern = Path::new(&glob::Pattern::escape(&text(folder))).join(parts.join("/"));
    // With this option the library skips every hidden file, even one that the pattern asks for.
    let require_literal_leading_dot = !parts.iter().any(|part| part.starts_with('.') && part.contains(['*', '?']));
    let options = glob::MatchOptions { require_literal_leading_dot, ..glob::MatchOptions::new() };
    Some(glob::glob_with(&text(&pattern), options).ok()?.flatten())
}

/// A pattern for one name that matches no less than `pattern` does. Shells read `[^a]` and `[[:alpha:]]`, and the
/// library does not.
fn without_classes(pattern: &str) -> String {
    match pattern.split_once('[').and_then(|(before, rest)| Some((before, rest.rsplit_once(']')?.1))) {
        Some((before, after)) => format!("{}*{}", before.trim_end_matches('*'), after.trim_start_matches('*')),
        None => pattern.into(),
    }
}

/// Every file that a program could take an absolute path to mean.
pub(super) fn readings(path: &Path) -> Vec<PathBuf> {
    let mut readings = vec![resolve(path)];
    // Removing or renaming a link touches the link, and a rule may know a secret only by the link's name.
    if let (true, Some(folder), Some(name)) = (path.is_symlink(), path.parent(), path.file_name()) {
        readings.push(resolve(folder).join(name));
    }
    // The system reads `link/..` as the parent of the link's target. Node and `cd` strike out both first.
    if path.components().any(|part| part == Component::ParentDir) {
        readings.push(resolve(&follow(path, 0)));
    }
    readings
}

/// An absolute path with its links followed, also where it leads to something that does not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| follow(path, LINKS))
}

fn follow(path: &Path, mut links: usize) -> PathBuf {
    let (mut done, mut rest) = (PathBuf::new(), path.to_owned());
    'link: loop {
        let mut parts = rest.components();
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(done.pop()),
                _ => done.push(part),
            }
            if let (1.., Ok(target)) = (links, fs::read_link(&done)) {
                done.pop();
                (rest, links) = (target.join(parts.as_path()), links - 1);
                continue 'link;
            }
        }
        return done;
    }
}

/// Where a work tree's repository is kept.
pub(crate) fn git_folder(work_tree: &Path) -> Option<PathBuf> {
    let git = work_tree.join(".git");
    // In a linked work tree or a submodule, `.git` is a file that points to the folder.
    if git.is_file() {
        return Some(work_tree.join(fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim()));
    }
    git.exists().then_some(git)
}

pub(super) fn branch(work_tree: &Path) -> Option<String> {
    let head = fs::read_to_string(git_folder(work_tree)?.join("HEAD")).ok()?;
    match head.trim().strip_prefix("ref: refs/heads/") {
        Some(name) => Some(name.into()),
        None => head.get(..7).filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit())).map(String::from),
    }
}

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}
