//! Under the starter policy, a search or a patch waits if it would print a secret, and runs if it would not.

use sayso_core::policy::Compiled;
use sayso_gate::hooks::{CodingAgent, starter_policy};
use serde_json::json;

use crate::Disk;

/// `.env` was committed and then taken out, `deploy.pem` has an unsaved change, and `.npmrc` is old and untouched.
fn project() -> Disk {
    Disk::new().committed(
        "echo TOKEN=hunter2 | tee .npmrc .env > deploy.pem; echo 'fn main() { TOKEN }' > src/a.rs; mkdir empty
        git add .npmrc deploy.pem src; git commit -qm Start
        git add .env; git commit -qm Oops; git tag -am Slip oops
        git rm -q --cached .env; echo .env > .gitignore; git add .gitignore; git commit -qm Mend
        echo more >> src/b.rs; git commit -qam More
        echo again >> src/b.rs; git add src; echo OTHER=hunter2 >> deploy.pem
        echo DATABASE_URL=hunter2 >> .env; echo hunter2 > ../outside/inner/file",
    )
}

fn starter() -> Compiled {
    Compiled::new(starter_policy(CodingAgent::Claude)).unwrap()
}

/// The lines that wait.
fn waiting<'a>(disk: &Disk, lines: &'a str) -> Vec<&'a str> {
    let policy = starter();
    lines.lines().map(str::trim).filter(|line| !disk.runs(&policy, "Bash", json!({"command": line}))).collect()
}

#[test]
fn whatever_really_prints_a_secret_waits() {
    let disk = project();
    let blob = disk.bash("git rev-parse --short oops:.env");
    let lines = format!(
        r"grep -r DATABASE_URL
        grep -rniE 'nothing|database_url' .
        grep -r 'nothing\|DATABASE' .
        grep -r -e nothing -eDATABASE .
        grep --recursive 'DATABASEX\?' .
        grep --recur DATABASE .
        grep -d recurse DATABASE .
        grep -r '[A-Z]_URL' .
        grep -rE '(nothing)?_URL' .
        grep -r '' .
        grep -rv nothing .
        grep -r -f src/b.rs -e _URL .
        grep -r _URL --include='.e*' .
        grep -r _URL --exclude=a --include='*.rs' .
        grep -r _URL --exclude='{{.env,a}}' .
        grep -r _URL --exclude-dir=.env .
        grep -r _URL -- ../project
        grep -R hunter --include=file .
        cd src && grep -r _URL ..
        mkdir new && grep -r _URL new/..
        diff -N empty .
        diff -N --to-file=. empty
        git log -p
        git log -3 --patch
        git log --oneline -U0 oops
        git log -p -S hunter2
        git log -p --full-diff -- .gitignore
        git show oops
        git show HEAD~1
        git show --stat -p HEAD~2
        git show {blob}git diff
        git diff HEAD
        git diff HEAD~2 HEAD -- . --stat
        git diff --cached oops
        git diff --no-index empty .
        git status -vv
        git grep TOKEN
        cd src && git diff"
    );
    for line in lines.lines() {
        assert!(disk.bash(&format!("{line}\nrm -df new")).contains("hunter2"), "{line} shows nothing");
    }
    assert_eq!(waiting(&disk, &lines), lines.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn everyday_searches_and_patches_beside_those_secrets_run() {
    const LINES: &str = r"grep -rn 'fn main' .
        grep -rniE '^fn \w+|struct' . | head
        grep -r 'main\|more' --color=never
        grep -rn TOKEN src
        grep -rn -A 3 TOKEN --include='*.rs' .
        grep -r _URL --exclude=.env --exclude-dir=.git .
        git log --oneline | grep -v Oops
        diff -r empty src
        git log --stat --weird-option
        git log -p -1
        git log -p -n 1000 -- src
        git show
        git show --stat oops
        git diff --stat
        git diff --cached
        git diff HEAD~1 HEAD
        git diff -U5 -w HEAD -- 'src/*.rs'
        git diff no-such-branch
        cd src && git diff HEAD b.rs";
    let disk = project();
    assert!(!LINES.lines().any(|line| disk.bash(line).contains("hunter2")));
    assert_eq!(waiting(&disk, LINES), [""; 0]);
}

#[test]
fn ripgrep_and_the_agents_own_searches_count_only_the_files_that_they_read() {
    const WAIT: &str = "rg OTHER
        rg -uu _URL
        rg --hidden --no-ignore _URL
        rg -g '.e*' _URL
        rg --passthru nothing";
    const RUN: &str = "rg _URL
        rg -u _URL
        rg --hidden _URL
        rg -t rust TOKEN
        rg -n -g '*.rs' . .
        rg --files -uu";
    let (disk, policy) = (project(), starter());
    assert_eq!((waiting(&disk, WAIT).len(), waiting(&disk, RUN)), (WAIT.lines().count(), vec![]));
    let runs = |arguments| disk.runs(&policy, "Grep", arguments);
    assert!(runs(json!({"pattern": "_URL"})) && runs(json!({"pattern": "TOKEN", "glob": "*.{rs,ts}"})));
    assert!(!runs(json!({"pattern": "token"})) && !runs(json!({"pattern": "_URL", "glob": "*.rs,.e*"})));

    let policy = Compiled::new(starter_policy(CodingAgent::Gemini)).unwrap();
    assert!(!disk.runs(&policy, "grep_search", json!({"pattern": "_URL", "no_ignore": true})));
    assert!(!disk.runs(&policy, "read_many_files", json!({"include": ["."]})));
    assert!(disk.runs(&policy, "read_many_files", json!({"include": ["src"]})));
}

#[test]
fn looking_does_nothing_that_the_call_or_another_repository_asks_for() {
    let disk = project();
    disk.bash(
        "git config diff.external 'touch ran'; git config core.fsmonitor 'touch ran'
        git init -q inner; cd inner; echo '* filter=x' > .gitattributes; git add .
        git config filter.x.clean 'touch ../ran'; touch .gitattributes",
    );
    const LINES: &str = "git diff --ext-diff
        git diff --output=ran
        git log -p --grep -- --output=ran
        cd inner && git diff";
    assert_eq!((waiting(&disk, LINES).len(), waiting(&disk, "git diff src").len()), (4, 0));
    assert!(!disk.root.join("project/ran").exists());
}
