//! What a gate finds out about a call, and what the starter policies make of it. The gates themselves are tested
//! through the `sayso` program.
// They compare with what GNU's programs really do.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod context;
mod secrets;
mod starter;

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use sayso_core::{
    arguments::Arguments,
    policy::{Call, Compiled, Facts, verdict},
    request::{Status, Submission},
};
use sayso_gate::{Place, hooks::name_secrets};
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

    /// Whether a hook's call runs with no person.
    fn runs(&self, policy: &Compiled, tool: &str, arguments: Value) -> bool {
        let call = Call::new(name_secrets(self.call(tool, arguments)).into());
        verdict(policy, None, &call, &Facts::default()).status == Status::Allowed
    }

    /// What a script prints in the project.
    fn bash(&self, script: &str) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-c", script]).current_dir(self.root.join("project")).env("HOME", &self.root);
        String::from_utf8_lossy(&bash.output().unwrap().stdout).into()
    }

    /// Makes the repository one that Git can read.
    fn committed(self, script: &str) -> Self {
        let start = "rm -r .git; git init -qb main; git config user.name Ana; git config user.email ana@example.com";
        assert!(self.bash(&format!("set -e; {start}\n{script}\necho done")).ends_with("done\n"));
        self
    }
}
