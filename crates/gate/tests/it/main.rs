//! What a gate finds out about a call, and what the starter policies make of it. The gates themselves are tested
//! through the `sayso` program.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod context;
mod starter;

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use sayso_core::{arguments::Arguments, request::Submission};
use sayso_gate::Place;
use serde_json::Value;
use tempfile::TempDir;

/// A repository at `/project`, and beside it `/outside`, which two links in the repository lead to.
struct Disk {
    _folder: TempDir,
    root: PathBuf,
}

impl Disk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for file in ["project/.git/HEAD", "project/.env", "project/src/a.rs", "project/src/b.rs", "outside/inner/file"]
        {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "ref: refs/heads/fix/retry\n").unwrap();
        }
        symlink("../outside/inner", root.join("project/link")).unwrap();
        symlink("../outside/new", root.join("project/dangling")).unwrap();
        Self { _folder: folder, root }
    }

    fn call(&self, tool: &str, arguments: Value) -> Submission {
        let arguments = Some(Arguments::of(&arguments).unwrap());
        let submission = Submission { tool: Some(tool.into()), arguments, ..Submission::default() };
        Place::at(&self.root.join("project")).locate(submission).unwrap()
    }
}
