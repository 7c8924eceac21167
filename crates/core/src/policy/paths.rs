//! Patterns for the paths that a call touches.

use globset::{GlobBuilder, GlobMatcher};

use crate::{limits::PATHS, request::Submission};

/// A call's paths and folders. Each is absolute, has no `.` or `..`, and ends in `/`.
#[derive(Debug, Default)]
pub(super) struct Places {
    pub paths: Vec<String>,
    pub cwd: Option<String>,
    home: Option<String>,
    project: Option<String>,
}

impl Places {
    /// `None` when the gate sent no paths, or sent one that cannot be placed.
    pub fn of(sent: &Submission) -> Option<Self> {
        let context = sent.context.as_ref()?;
        let folder = |folder: &Option<String>| tidy(folder.as_deref()?, None);
        let cwd = folder(&context.cwd);
        let paths = context.paths.as_ref().filter(|paths| paths.len() <= PATHS)?;
        let paths = paths.iter().map(|path| tidy(path, cwd.as_deref())).collect::<Option<_>>()?;
        Some(Self { paths, cwd, home: folder(&context.home), project: folder(&context.project) })
    }

    pub fn to_lowercase(&self) -> Self {
        let folder = |folder: &Option<String>| folder.as_deref().map(str::to_lowercase);
        let paths = self.paths.iter().map(|path| path.to_lowercase()).collect();
        Self { paths, cwd: folder(&self.cwd), home: folder(&self.home), project: folder(&self.project) }
    }

    /// The narrowest pattern's start that reaches `path`: `./…` inside the project, `~/…` at home, and else itself.
    pub fn anchored(&self, path: &str) -> String {
        let inside =
            |anchor, folder: &Option<String>| Some(format!("{anchor}/{}", path.strip_prefix(folder.as_deref()?)?));
        inside(".", &self.project).or_else(|| inside("~", &self.home)).unwrap_or_else(|| path.into())
    }
}

fn tidy(path: &str, cwd: Option<&str>) -> Option<String> {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let on_windows =
        path.starts_with(r"\\") || matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
    let separators: &[char] = if on_windows { &['/', '\\'] } else { &['/'] };
    let start = if on_windows || path.starts_with('/') { "/" } else { cwd.filter(|_| !path.starts_with('~'))? };
    let mut tidy = String::with_capacity(start.len() + path.len() + 1) + start;
    for part in path.split(separators) {
        match part {
            "" | "." => {}
            ".." => tidy.truncate(tidy[..tidy.len() - 1].rfind('/').map_or(1, |slash| slash + 1)),
            _ if part.contains('\0') => return None,
            _ => tidy.extend([part, "/"]),
        }
    }
    Some(tidy)
}

#[derive(Debug)]
enum Anchor {
    Root,
    Home,
    Project,
}

#[derive(Debug)]
pub(super) struct PathPattern {
    anchor: Anchor,
    /// What every match begins and ends with, which rules most paths out more cheaply than the glob.
    prefix: String,
    suffix: String,
    glob: GlobMatcher,
    /// Whether it ends in `/**`, and so takes in the folder itself.
    is_tree: bool,
}

impl PathPattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let (anchor, rest) = match pattern.split_at_checked(1) {
            Some(("~", rest)) if rest.starts_with('/') => (Anchor::Home, rest),
            Some((".", rest)) if rest.starts_with('/') => (Anchor::Project, rest),
            _ if pattern.starts_with('/') || pattern.starts_with("**") => (Anchor::Root, pattern),
            _ => return Err("it must start with ./ (the project), ~/ (home), / or **/ (anywhere)".into()),
        };
        if rest.contains("//") || rest.split('/').any(|part| matches!(part, "." | "..")) {
            return Err("paths are resolved before they are matched, so none has //, . or .. in it".into());
        }
        // People write a folder as `secrets/`, and any file of a kind as `**.pem`.
        let rest = if rest.ends_with('/') { format!("{rest}**") } else { rest.into() };
        let rest = match rest.strip_prefix("**") {
            Some("") => "/**".into(),
            Some(name) if !name.starts_with('/') => format!("**/*{name}"),
            _ => rest,
        };
        let glob = GlobBuilder::new(&rest).literal_separator(true).backslash_escape(true).build();
        Ok(Self {
            anchor,
            prefix: rest.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default().into(),
            suffix: rest.rsplit(['*', '?', ']', '}', '\\', '/']).next().unwrap_or_default().into(),
            glob: glob.map_err(|error| error.kind().to_string())?.compile_matcher(),
            is_tree: rest.ends_with("/**"),
        })
    }

    /// `None` when the gate did not say where the pattern's folder is.
    pub fn matches(&self, path: &str, places: &Places) -> Option<bool> {
        let folder = match self.anchor {
            Anchor::Root => "/",
            Anchor::Home => places.home.as_deref()?,
            Anchor::Project => places.project.as_deref()?,
        };
        if !path.starts_with(folder) {
            return Some(false);
        }
        let inside = &path[folder.len() - 1..];
        let name = if self.is_tree { inside } else { &inside[..inside.len() - 1] };
        Some(inside.starts_with(&self.prefix) && name.ends_with(&self.suffix) && self.glob.is_match(name))
    }
}
