//! Where a call would run, and what it would touch. It is all read from files: a subprocess would cost more than a
//! whole hook may.

pub(crate) mod disk;
mod fields;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use disk::{branch, expand, readings, resolve, text};
use fields::named_paths;
use sayso_core::{
    limits::PATHS,
    request::{Context, Submission},
    shell::Line,
};

use crate::{Error, Result, json::Object};

/// Stands among a call's paths for those that cannot be told. No rule for a folder covers it.
pub(crate) const ANYWHERE: &str = "/";
/// The fields in which a tool that runs commands is told where.
const FOLDER_FIELDS: [&str; 5] = ["cwd", "workdir", "working_directory", "dir_path", "directory"];
/// The most folders that one line of shell may be in.
const FOLDERS: usize = 64;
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
            let folders = self.folders(line)?;
            for operand in line.operands() {
                for folder in &folders {
                    found.add(folder, &self.with_home(&operand.text), operand.glob)?;
                }
            }
        }
        Ok(found.paths.into_iter().collect())
    }

    /// Any `cd` may fail or be skipped, so a command may run in any folder so far.
    pub(crate) fn folders(&self, line: &Line) -> Result<BTreeSet<PathBuf>> {
        let mut folders = BTreeSet::from([self.cwd.clone()]);
        for target in line.folders().iter().map(|target| self.with_home(target)) {
            let moved = folders.iter().flat_map(|folder| readings(&folder.join(&target))).collect::<Vec<_>>();
            folders.extend(moved);
            if folders.len() > FOLDERS {
                return Err(Error::Unusable(format!("the line may be in more than the limit of {FOLDERS} folders")));
            }
        }
        Ok(folders)
    }

    pub(crate) fn with_home(&self, name: &str) -> PathBuf {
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
            match expand(folder, name) {
                Some(mut matches) => matches.try_for_each(|path| self.insert(&path))?,
                None => self.insert(Path::new(ANYWHERE))?,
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
