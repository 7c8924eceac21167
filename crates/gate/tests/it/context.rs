use std::{fs, os::unix::fs::symlink};

use sayso_core::{arguments::Arguments, request::Submission};
use sayso_gate::Place;
use serde_json::{Value, json};

use crate::Disk;

#[track_caller]
fn check(disk: &Disk, tool: &str, arguments: Value, expected: &str) {
    let paths = disk.call(tool, arguments).paths().join(" ");
    assert_eq!(paths.replace(disk.root.to_str().unwrap(), ""), expected);
}

#[test]
fn links_are_followed_even_to_what_does_not_exist_yet() {
    let disk = Disk::new();
    check(&disk, "Write", json!({"file_path": "src/../new/file"}), "/project/new/file");
    check(&disk, "Write", json!({"file_path": "link/new"}), "/outside/inner/new");
    check(&disk, "Write", json!({"file_path": "dangling"}), "/outside/new /project/dangling");
    check(&disk, "Read", json!({"file_path": "link/../x"}), "/outside/x /project/x");
    symlink("loop", disk.root.join("project/loop")).unwrap();
    check(&disk, "Read", json!({"file_path": "loop/x"}), "/project/loop/x");
}

#[test]
fn each_kind_of_tool_names_its_paths() {
    let disk = Disk::new();
    check(&disk, "move_file", json!({"source": "a", "destination": "../b"}), "/b /project/a");
    check(&disk, "read", json!({"paths": ["a", "b"], "content": "c"}), "/project/a /project/b");
    check(&disk, "Read", json!({"file_path": " ../a"}), "/a /project/ ../a");
    check(&disk, "Read", json!({"file_path": "file:///no/%2Eenv"}), "/no/.env /project/file:/no/%2Eenv");
    check(&disk, "Grep", json!({"pattern": "/api/users"}), "/project");
    check(&disk, "Glob", json!({"pattern": "../../*", "path": "src"}), "/* /project/src");
    check(
        &disk,
        "read_many_files",
        json!({"include": ["src/*"]}),
        "/project/src/* /project/src/a.rs /project/src/b.rs",
    );
    let patch = "*** Begin Patch\r\n*** Update File: a\r\n*** Move to: ../b\n+*** Add File: no\n *** Delete File: c\n";
    check(&disk, "apply_patch", json!({"patch": patch}), "/b /project/a /project/c");
    check(&disk, "act", json!(["not", "an", "object"]), "");
}

#[test]
fn a_command_names_its_operands_from_every_folder_it_may_be_in() {
    let disk = Disk::new();
    check(&disk, "Bash", json!({"command": "cat .e* > out"}), "/project/.e* /project/.env /project/out");
    check(
        &disk,
        "Bash",
        json!({"command": "cd src; cat a"}),
        "/project/a /project/src /project/src/a /project/src/src",
    );
    check(&disk, "run_shell_command", json!({"command": "ls", "dir_path": "link"}), "/outside/inner");
    let home = dirs::home_dir().unwrap().canonicalize().unwrap();
    check(&disk, "Bash", json!({"command": "cat ~/no-such-file"}), home.join("no-such-file").to_str().unwrap());
}

#[test]
fn the_project_stays_the_one_where_the_agent_started() {
    let disk = Disk::new();
    let context = |place: Place| place.locate(Submission::default()).unwrap().context.unwrap();
    let moved = context(Place::at(&disk.root.join("project/src")).moved_to("../link"));
    assert_eq!(moved.cwd.as_deref(), disk.root.join("outside/inner").to_str());
    assert_eq!(moved.project.as_deref(), disk.root.join("project").to_str());
    assert_eq!(moved.branch.as_deref(), Some("fix/retry"));

    fs::write(disk.root.join("outside/.git"), "gitdir: ../project/.git\n").unwrap();
    assert_eq!(context(Place::at(&disk.root.join("outside"))).branch.as_deref(), Some("fix/retry"));
    for everything in ["/".into(), dirs::home_dir().unwrap()] {
        assert_eq!(context(Place::at(&everything)).project, None);
    }
}

#[test]
fn too_many_paths_are_refused_and_not_left_out() {
    let paths: Vec<_> = (0..=10_000).map(|number| number.to_string()).collect();
    let arguments = Some(Arguments::of(&json!({"paths": paths})).unwrap());
    let call = Submission { tool: Some("read".into()), arguments, ..Submission::default() };
    let error = Place::at(&Disk::new().root).locate(call).unwrap_err();
    assert_eq!(error.to_string(), "the call names more than the limit of 10000 paths");
}
