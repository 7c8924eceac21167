//! Where a call would run, and what it would touch. It is all read from files: a subprocess would cost more than a
//! whole hook may.

use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use reqwest::Url;
use sayso_core::{
    limits::PATHS,
    request::{Context, Submission},
    shell::Line,
};

use crate::{Error, Result, json::Object};

/// The fields in which a tool that runs commands is told where.
const FOLDER_FIELDS: [&str; 5] = ["cwd", "workdir", "working_directory", "dir_path", "directory"];
/// The most folders that one line of shell may be in.
const FOLDERS: usize = 64;
/// The operating system gives up on a path after about as many links.
const LINKS: usize = 64;
/// No system opens a longer path.
const PATH_BYTES: usize = 32 << 10;

/// A folder to work in, and the project that the work belongs to.
#[derive(Clone, Debug)]
pub struct Place {
    cwd: PathBuf,
    /// Where the agent was started. An agent that changes folder does not make another project its own.
    start: PathBuf,
    home: Option<PathBuf>,
}

impl Place {
    pub fn here() -> Result<Self> {
        Ok(Self::at(&std::env::current_dir().map_err(Error::cannot("tell the current folder"))?))
    }

    pub fn at(folder: &Path) -> Self {
        let start = resolve(&std::path::absolute(folder).unwrap_or_else(|_| folder.into()));
        Self { cwd: start.clone(), start, home: dirs::home_dir().as_deref().map(resolve) }
    }

    /// Another folder, in the service of the same project.
    pub fn moved_to(self, folder: &str) -> Self {
        Self { cwd: resolve(&self.cwd.join(self.with_home(folder))), ..self }
    }

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// Gives a submission its context.
    pub fn locate(&self, submission: Submission) -> Result<Submission> {
        let arguments = submission.arguments.as_ref();
        let fields = arguments.and_then(|arguments| Object::parse(arguments.text())).unwrap_or_default();
        let line = arguments.and_then(Line::of);
        let place = match FOLDER_FIELDS.iter().find_map(|field| fields.get::<String>(field)) {
            Some(folder) if line.is_some() => self.clone().moved_to(&folder),
            _ => self.clone(),
        };
        // A repository of dotfiles must not turn the whole home folder into the project.
        let narrow =
            |folder: &&Path| folder.parent().is_some() && !self.home.iter().any(|home| home.starts_with(folder));
        let repository = self.start.ancestors().take_while(narrow).find(|folder| folder.join(".git").exists());
        let context = Context {
            host: Some(host()),
            cwd: Some(text(&place.cwd)),
            project: repository.or(Some(self.start.as_path()).filter(narrow)).map(text),
            branch: repository.and_then(branch),
            home: self.home.as_deref().map(text),
            paths: submission.tool.as_deref().map(|tool| place.paths(tool, &fields, line.as_ref())).transpose()?,
        };
        Ok(Submission { context: Some(context), ..submission })
    }

    fn paths(&self, tool: &str, fields: &Object, line: Option<&Line>) -> Result<Vec<String>> {
        let mut found = Found::default();
        for (name, glob) in named_paths(tool, fields, line.is_some()) {
            found.add(&self.cwd, &self.with_home(&name), glob)?;
        }
        if let Some(line) = line {
            // A command with no operands works on its folder.
            if !self.cwd.starts_with(&self.start) {
                found.insert(&self.cwd)?;
            }
            // Any `cd` may fail or be skipped, so an operand may be meant from any folder so far.
            let mut folders = BTreeSet::from([self.cwd.clone()]);
            for target in line.folders().iter().map(|target| self.with_home(target)) {
                let moved = folders.iter().flat_map(|folder| readings(&folder.join(&target))).collect::<Vec<_>>();
                folders.extend(moved);
                if folders.len() > FOLDERS {
                    return Err(Error::Unusable(format!(
                        "the line may be in more than the limit of {FOLDERS} folders"
                    )));
                }
            }
            for operand in line.operands() {
                for folder in &folders {
                    found.add(folder, &self.with_home(&operand.text), operand.glob)?;
                }
            }
        }
        Ok(found.paths.into_iter().collect())
    }

    fn with_home(&self, name: &str) -> PathBuf {
        let (Some(rest), Some(home)) = (name.strip_prefix('~'), &self.home) else { return name.into() };
        match rest.split_once('/').unwrap_or((rest, "")) {
            ("", inside) => home.join(inside.trim_start_matches('/')),
            // Another user's home. It is most likely beside ours, and certainly not in the project.
            _ => home.parent().unwrap_or(home).join(rest),
        }
    }
}

/// This computer's name.
pub fn host() -> String {
    gethostname::gethostname().to_string_lossy().into()
}

#[derive(Default)]
struct Found {
    paths: BTreeSet<String>,
}

impl Found {
    fn add(&mut self, folder: &Path, name: &Path, glob: bool) -> Result<()> {
        if name.as_os_str().len() > PATH_BYTES {
            return self.insert(folder);
        }
        self.insert(&folder.join(name))?;
        if glob {
            let name: Vec<_> = text(name).split('/').map(without_classes).collect();
            let pattern = Path::new(&glob::Pattern::escape(&text(folder))).join(name.join("/"));
            // With this option the library skips every hidden file, even one that the pattern asks for.
            let require_literal_leading_dot =
                !name.iter().any(|part| part.starts_with('.') && part.contains(['*', '?']));
            let options = glob::MatchOptions { require_literal_leading_dot, ..glob::MatchOptions::new() };
            match glob::glob_with(&text(&pattern), options) {
                Ok(matches) => matches.flatten().try_for_each(|path| self.insert(&path))?,
                // The shell may make more of the pattern than we can, so it could mean anything.
                Err(_) => self.insert(Path::new("/"))?,
            }
        }
        Ok(())
    }

    fn insert(&mut self, path: &Path) -> Result<()> {
        self.paths.extend(readings(path).iter().map(|path| text(path)));
        if self.paths.len() > PATHS {
            return Err(Error::Unusable(format!("the call names more than the limit of {PATHS} paths")));
        }
        Ok(())
    }
}

/// A pattern for one name that matches no less than `pattern` does. Shells read `[^a]` and `[[:alpha:]]`, and the
/// library does not.
fn without_classes(pattern: &str) -> String {
    match pattern.split_once('[').and_then(|(before, rest)| Some((before, rest.rsplit_once(']')?.1))) {
        Some((before, after)) => format!("{}*{}", before.trim_end_matches('*'), after.trim_start_matches('*')),
        None => pattern.into(),
    }
}

/// The paths in the fields that tools keep them in, each with whether it is to be expanded.
fn named_paths(tool: &str, fields: &Object, is_command: bool) -> Vec<(String, bool)> {
    let (mut names, mut expanded, mut wildcards, mut searches) = (Vec::new(), Vec::new(), Vec::new(), false);
    for field in fields.keys().filter(|field| !is_command || !FOLDER_FIELDS.contains(field)) {
        let strings = || fields.get(field).map(|one| vec![one]).or_else(|| fields.get(field)).unwrap_or_default();
        let ends = ["path", "_file", "filename", "directory", "_dir", "folder"];
        match field.to_lowercase().trim_end_matches('s') {
            "file" | "dir" | "source" | "destination" => names.extend(strings()),
            field if ends.iter().any(|end| field.ends_with(end)) => names.extend(strings()),
            "patch" => names.extend(strings().iter().flat_map(|patch: &String| patched_files(patch)).map(String::from)),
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

/// Every file that a program could take an absolute path to mean.
fn readings(path: &Path) -> Vec<PathBuf> {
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
fn resolve(path: &Path) -> PathBuf {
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

fn branch(repository: &Path) -> Option<String> {
    let mut git = repository.join(".git");
    // In a linked work tree or a submodule, `.git` is a file that points to the folder.
    if git.is_file() {
        git = repository.join(fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim());
    }
    let head = fs::read_to_string(git.join("HEAD")).ok()?;
    match head.trim().strip_prefix("ref: refs/heads/") {
        Some(name) => Some(name.into()),
        None => head.get(..7).filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit())).map(String::from),
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}
