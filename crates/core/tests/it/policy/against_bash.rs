//! Bash is the judge of what a line runs. The lines are made of harmless pieces and run in an empty folder.

use std::{fs, process::Command};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

use super::*;

const PIECES: &[&str] = &[
    "ok",
    "ok ",
    "ok ",
    "ok x",
    "bad",
    " bad",
    "bad ",
    "ba",
    "d",
    " ",
    " ",
    "\t",
    "\n",
    "\r",
    ";",
    "; ",
    "&",
    " && ",
    "|",
    "'",
    "\"",
    "\\",
    "\\\n",
    " \\\n",
    "\\ ",
    "#",
    " #",
    "$",
    "$(",
    "(",
    ")",
    "`",
    "${",
    "{",
    "{ ",
    "}",
    "; }",
    "$'",
    "$x",
    "x=",
    "=",
    ",",
    "*",
    "[",
    "]",
    "!",
    "! ",
    "-",
    "1",
    "<",
    ">",
    "2>&1",
    ">&-",
    " >/dev/null ",
    "<(",
    "<<<",
    "<<E\n",
    "<<'E'\n",
    "<<-E",
    "\nE\n",
    "\nE",
    "E",
    "bash -c ",
    "eval ",
    "time ",
    "if ok; then ",
    "; fi",
    "$(bad)",
    "'bad'",
    "\"$(ok)\"",
    "${x:-",
    "$((",
    "==",
    " =~ ",
    "\u{a0}",
    "\u{b}",
];

/// Lines that mention `bad` without running it, until they are edited.
const HARMLESS: &[&str] = &[
    "ok 'a; bad' \"b; bad\"\nok",
    "(ok) # ; bad",
    "ok $(ok '$(bad)') \\; bad",
    "ok <<'E'\nbad\n$(bad)\nE\nok bad",
    "ok <<-E | ok\n\tbad\n\tE\n",
    "ok \"$(ok <<'E'\n); bad\nE\n)\"",
    "ok `ok bad` \"\\`bad\\` $x\" $'bad'",
    "{ ok 2>&1; } <<< bad\nok \\\n bad",
    "for x in bad; do ok ${x:-'$(bad)'}; done",
    "case bad in bad) ok;; esac; [[ bad =~ '$(bad)' ]]",
];

fn line() -> impl Strategy<Value = String> {
    let built = (select(&["", "ok ", "ok "][..]), vec(select(PIECES), 1..9));
    let insertion = (any::<Index>(), select(PIECES), 0..2usize);
    let edited = (select(HARMLESS), vec(insertion, 1..4)).prop_map(|(line, insertions)| {
        let mut line: Vec<_> = line.chars().collect();
        // An edit inside a path could name a file outside the folder.
        for (index, piece, replaced) in insertions.into_iter().filter(|(_, piece, _)| !piece.contains('/')) {
            let at = index.index(line.len());
            line.splice(at..at + replaced, piece.chars());
        }
        line.into_iter().collect()
    });
    prop_oneof![built.prop_map(|(start, pieces)| start.to_string() + &pieces.concat()), edited]
}

const SET_UP: &str = r#"
ok() { return 0; }
bad() { : >> "$MARK"; }
bash() { "$BASH" "$@"; }
FUNCNEST=3
# Keeps the output open until background commands have ended too.
exec 9>&1
"#;

/// Whether bash ran `bad`, and whether it wrote a file.
fn run(line: &str) -> (bool, bool) {
    let scratch = tempfile::tempdir().unwrap();
    let [set_up, mark, work] = ["set-up", "mark", "work"].map(|name| scratch.path().join(name));
    fs::write(&set_up, SET_UP).unwrap();
    fs::create_dir(&work).unwrap();
    let mut bash = Command::new("/bin/bash");
    bash.args(["-c", "--", line]).current_dir(&work).env_clear().env("BASH_ENV", set_up).env("MARK", &mark);
    bash.env("PATH", scratch.path().join("nothing")).output().unwrap();
    (mark.exists(), fs::read_dir(work).unwrap().next().is_some())
}

#[test]
fn what_rules_let_through_is_what_bash_runs() {
    let only_ok = compile(r#"rules = [{ tool = "Bash", command = "ok *", mode = "run" }]"#);
    let all_but_bad =
        compile(r#"rules = [{ tool = "Bash", mode = "run" }, { tool = "Bash", command = "bad", mode = "deny" }]"#);
    proptest!(seeded(4_000), |(line in line())| {
        let [covered, undenied] = [&only_ok, &all_but_bad].map(|policy| handling(policy, &shell(&line)) == Handling::Allowed);
        if covered || undenied && line.contains("ba") {
            let (ran_bad, wrote) = run(&line);
            prop_assert!(!ran_bad, "{line:?} ran the command");
            prop_assert!(!(covered && wrote), "{line:?} wrote a file");
        }
    });
}
