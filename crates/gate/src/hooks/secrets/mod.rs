//! Secrets that a call would print without naming them, as a search of a folder or a Git patch does.
//!
//! They join the call's paths, so the rule that holds `cat .env` holds these too. Holding every search would teach
//! people to approve without reading, so a secret counts only if this very call could print from it.

mod git;
mod grep;
mod search;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::{Duration, Instant},
};

use globset::{Glob, GlobSet};
use sayso_core::{
    limits::PATHS,
    request::Submission,
    shell::{Line, Operand},
};
use search::Search;

use crate::{
    Place,
    context::{
        ANYWHERE,
        disk::{expand, text},
    },
    json::Object,
};

/// In lower case, as path rules write them.
pub(super) const SECRET_FILES: [&str; 4] = [
    "**/{*.env,.env[_~-]*,.envrc,.env.*.local}",
    // Every ending but those of .env.example, .env.sample and .env.template.
    "**/.env.{[!est]*,e[!x]*,ex[!a]*,s[!a]*,sa[!m]*,t[!e]*,te[!m]*,temp}",
    "**/{*.pem,*.key,*.p12,*.pfx,id_rsa,id_ecdsa,id_ed25519}",
    "**/{.netrc,.npmrc,.pypirc,.pgpass,.git-credentials,credentials.json,credentials.toml}",
];
/// The longest that the hook looks. The call itself reads all the same folders, and their files too.
const LOOK_FOR: Duration = Duration::from_secs(3);
/// One is enough for a rule, and a few for a reviewer.
const NAMED: usize = 20;

/// Adds the secrets that a located call would print to its paths.
pub fn name_secrets(mut call: Submission) -> Submission {
    let (Some(tool), Some(arguments), Some(context)) = (&call.tool, &call.arguments, &mut call.context) else {
        return call;
    };
    let (Some(cwd), Some(project), Some(paths)) = (&context.cwd, &context.project, &mut context.paths) else {
        return call;
    };
    let mut look = Look { project: project.into(), until: Instant::now() + LOOK_FOR, found: BTreeSet::new() };
    let place = Place::at(Path::new(cwd));
    let finished = match Line::of(arguments) {
        Some(line) => look.at_line(&line, &place),
        None => Search::of_tool(tool, || Object::parse(arguments.text()).unwrap_or_default())
            .map_or(Some(()), |search| search.run(place.cwd(), &mut look)),
    };
    let found = look.found.iter().take(NAMED).map(|path| text(path));
    paths.extend(found.chain(finished.is_none().then(|| ANYWHERE.into())));
    paths.sort_unstable();
    paths.dedup();
    call
}

/// Each way of looking gives `None` when it cannot tell what the call would print.
struct Look {
    /// Nothing outside it is looked at: no starter rule lets a call run there.
    project: PathBuf,
    until: Instant,
    found: BTreeSet<PathBuf>,
}

impl Look {
    fn at_line(&mut self, line: &Line, place: &Place) -> Option<()> {
        let mut seen = BTreeSet::new();
        for folder in place.folders(line).ok()?.iter().filter(|folder| folder.is_dir()) {
            for program in ["grep", "egrep", "fgrep", "rg", "diff", "git"] {
                for arguments in line.arguments_to(program) {
                    let words = self.expanded(arguments, folder, place)?;
                    if !seen.insert((folder.clone(), program, words.clone())) {
                        continue;
                    }
                    match program {
                        "git" => git::look(&words, folder, self)?,
                        "diff" => Search::of_everything(&words).run(folder, self)?,
                        _ => grep::search(program, &words).map_or(Some(()), |search| search.run(folder, self))?,
                    }
                }
            }
        }
        Some(())
    }

    /// The words as the program gets them from a shell in `folder`.
    fn expanded(&self, arguments: Vec<Operand>, folder: &Path, place: &Place) -> Option<Vec<String>> {
        let mut words = Vec::new();
        for Operand { text: word, glob } in arguments {
            self.has_time()?;
            let (word, before) = (place.with_home(&word), words.len());
            if glob {
                let matches = expand(folder, &word)?.take(PATHS);
                words.extend(matches.map(|path| text(path.strip_prefix(folder).unwrap_or(&path))));
            }
            if words.len() == before {
                words.push(text(&word));
            }
        }
        Some(words)
    }

    fn has_time(&self) -> Option<()> {
        (Instant::now() < self.until).then_some(())
    }
}

fn is_secret(path: &Path) -> bool {
    static NAMES: LazyLock<Option<GlobSet>> =
        LazyLock::new(|| GlobSet::new(SECRET_FILES.into_iter().flat_map(Glob::new)).ok());
    let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
    NAMES.as_ref().is_none_or(|names| names.is_match(name))
}
