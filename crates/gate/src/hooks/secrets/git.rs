//! The files whose patches `git diff`, `git show` or `git log` would print. Only Git can tell, so it is asked for
//! their names. The call has no permission yet, so Git gets none of its options but those that choose commits.

use std::{io::read_to_string, path::Path, process::Stdio, sync::mpsc, thread, time::Instant};

use super::{Look, is_secret};
use crate::{
    context::disk::{git_folder, resolve},
    process::command,
};

const CHOOSING: &str = "-- -<n> -R -c -i -m --all --branches --cached --cc --first-parent --follow --merge-base \
    --merges --no-merges --not --remotes --reverse --staged --tags";
const CHOOSING_BY_VALUE: &str =
    "-G -S -n --after --author --before --diff-filter --grep --max-count --since --skip --until";
/// They ask for a patch, whatever else is asked for.
const PATCH: &str = "-U -W -c -p -u --binary --cc --check --color-words --dd --diff-merges --function-context \
    --patch --patch-with-raw --patch-with-stat --remerge-diff --unified --word-diff --word-diff-regex";
/// They ask for something in place of a patch.
const SUMMARY: &str = "-s --compact-summary --name-only --name-status --no-patch --numstat --quiet --raw --shortstat \
    --stat --summary";
const LOOKS: &str = "-M -U -W -a -b -p -u -w --abbrev --abbrev-commit --binary --check --color --color-words --date \
    --decorate --exit-code --find-renames --format --function-context --graph --histogram --ignore-all-space \
    --ignore-blank-lines --ignore-space-change --minimal --no-color --no-decorate --no-ext-diff --no-prefix \
    --no-renames --oneline --patch --patch-with-stat --patience --pretty --relative --text --unified --word-diff";

/// Nothing that the repository's settings name is started, as far as Git can be told so.
const QUIET_GIT: &str = "git --no-optional-locks -c core.fsmonitor=false -c safe.bareRepository=explicit \
    -c log.showSignature=false";
const NAMES_ONLY: &str =
    "--name-only -z --format= --no-renames --no-relative --no-ext-diff --no-textconv --ignore-submodules";

pub(super) fn look(words: &[String], folder: &Path, look: &mut Look) -> Option<()> {
    let mut words = words.iter().map(String::as_str).skip_while(|word| *word == "--no-pager");
    let Some(subcommand @ ("diff" | "show" | "log")) = words.next() else { return Some(()) };
    let words: Vec<_> = words.collect();
    let options = || words.iter().copied().take_while(|word| *word != "--");
    let asks_for_patch = options().any(|word| is_among(word, PATCH) || has_patch_letter(word));
    if subcommand == "log" && !asks_for_patch || !folder.starts_with(&look.project) {
        return Some(());
    }
    let choice = choice(&words)?;
    if !asks_for_patch && options().any(|word| is_among(word, SUMMARY)) {
        return Some(());
    }

    // A repository that the agent has made or fetched could have settings that start any program.
    let (work_tree, git) = folder.ancestors().find_map(|folder| Some((folder, git_folder(folder)?)))?;
    resolve(&git).starts_with(resolve(&git_folder(&look.project)?)).then_some(())?;
    let fixed = QUIET_GIT.split(' ').chain([subcommand]).chain(NAMES_ONLY.split(' ')).map(String::from);
    let names = output(&fixed.chain(choice).collect::<Vec<_>>(), folder, look.until)?;
    let secrets = names.split(['\0', '\n']).filter(|name| is_secret(Path::new(name)));
    look.found.extend(secrets.map(|name| work_tree.join(name)));
    Some(())
}

/// The words that choose commits and files. `None` if there is an option that is not known.
fn choice(words: &[&str]) -> Option<Vec<String>> {
    let (mut chosen, mut is_value, mut is_path) = (Vec::new(), false, false);
    for word in words {
        if !word.starts_with('-') {
            // A file's content has an id of its own, which Git would show under no name.
            let id = word.split("^{").next().filter(|id| id.len() >= 4 && id.chars().all(|c| c.is_ascii_hexdigit()));
            chosen.push(id.filter(|_| !is_value && !is_path).map_or((*word).into(), |id| format!("{id}^{{commit}}")));
        } else if is_among(word, CHOOSING) || is_among(word, CHOOSING_BY_VALUE) {
            chosen.push((*word).into());
        } else if is_value || !is_among(word, LOOKS) && !is_among(word, SUMMARY) {
            return None;
        }
        is_value = CHOOSING_BY_VALUE.split(' ').any(|name| name == *word);
        is_path |= *word == "--";
    }
    Some(chosen)
}

/// Whether `word` is one of these options, with or without its value.
fn is_among(word: &str, options: &str) -> bool {
    let name = match word.as_bytes() {
        [b'-', b'-', ..] => word.split('=').next().unwrap_or(word),
        [b'-', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => "-<n>",
        [b'-', b'G' | b'S', ..] => &word[..2],
        [b'-', b'M' | b'U' | b'n', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => &word[..2],
        _ => word,
    };
    options.split(' ').any(|option| option == name)
}

/// Whether `word` is a cluster, such as `-wp`, that asks for a patch.
fn has_patch_letter(word: &str) -> bool {
    let letters = word.strip_prefix('-').and_then(|letters| letters.split(['-', 'G', 'S']).next());
    letters.is_some_and(|letters| letters.contains(['U', 'W', 'p', 'u']))
}

/// What Git prints, if it is done in time.
fn output(argv: &[String], folder: &Path, until: Instant) -> Option<String> {
    let mut git = command(argv).ok()?.into_std();
    git.current_dir(folder).env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
    let mut git = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().ok()?;
    let (stdout, stderr, (sender, printed)) = (git.stdout.take(), git.stderr.take(), mpsc::channel());
    thread::spawn(move || sender.send((read_to_string(stdout?).ok()?, read_to_string(stderr?).ok()?)).ok());
    let printed = printed.recv_timeout(until.saturating_duration_since(Instant::now()));
    if printed.is_err() {
        let _ = git.kill();
    }
    let (status, (names, complaint)) = (git.wait().ok()?, printed.ok()?);
    // The call itself will print no more than the same complaint.
    let is_mistaken = ["unknown revision", "bad revision"].iter().any(|words| complaint.contains(words));
    (status.success() || is_mistaken && !complaint.contains("expected commit type")).then_some(names)
}
