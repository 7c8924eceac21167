//! What is known of particular programs: which start others, and which have subcommands.

use super::{Kind, Line, TOO_LONG, Unreadable, Word};
use crate::limits::{SHELL_BYTES, SHELL_COMMANDS};

const SHELLS: &[&str] = &["ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "rbash", "sh", "tcsh", "zsh"];
/// They start a program that is named among their arguments.
const WRAPPERS: &[&str] = &[
    "arch",
    "builtin",
    "bunx",
    "busybox",
    "bwrap",
    "caffeinate",
    "chroot",
    "chrt",
    "command",
    "coproc",
    "doas",
    "env",
    "exec",
    "fakeroot",
    "firejail",
    "gosu",
    "ionice",
    "ltrace",
    "nice",
    "nocorrect",
    "noglob",
    "nohup",
    "npx",
    "nsenter",
    "pkexec",
    "prlimit",
    "setpriv",
    "setsid",
    "stdbuf",
    "strace",
    "sudo",
    "systemd-run",
    "taskset",
    "time",
    "timeout",
    "unbuffer",
    "unshare",
    "uvx",
    "valgrind",
    "xargs",
    "xvfb-run",
];
/// They do too, and may also hand an argument to a shell.
const SCRIPT_WRAPPERS: &[&str] = &[
    "alias",
    "flock",
    "hyperfine",
    "parallel",
    "runuser",
    "screen",
    "script",
    "sg",
    "ssh",
    "su",
    "tmux",
    "trap",
    "watch",
];
/// These programs start one that is named after one of `RUN_WORDS`.
const RUNNERS: &[&str] = &[
    "bundle", "conda", "direnv", "docker", "fd", "find", "kubectl", "mise", "npm", "pipenv", "pipx", "pnpm", "podman",
    "poetry", "uv", "yarn",
];
const RUN_WORDS: &[&str] = &["exec", "run", "dlx", "-exec", "-execdir", "-ok", "-okdir", "--exec", "-x", "-X"];
/// Built-in commands that evaluate `name[$(command)]` even when it is quoted.
const SUBSCRIPTERS: &[&str] = &[
    "[",
    "declare",
    "export",
    "let",
    "local",
    "mapfile",
    "printf",
    "read",
    "readarray",
    "readonly",
    "test",
    "typeset",
    "unset",
    "wait",
];
const WITH_SUBCOMMANDS: &[&str] = &[
    "apt",
    "apt-get",
    "aws",
    "az",
    "brew",
    "bun",
    "bundle",
    "cargo",
    "deno",
    "docker",
    "dotnet",
    "gcloud",
    "gh",
    "git",
    "go",
    "helm",
    "just",
    "kubectl",
    "make",
    "npm",
    "npx",
    "pip",
    "pip3",
    "pnpm",
    "podman",
    "poetry",
    "rustup",
    "sayso",
    "systemctl",
    "terraform",
    "uv",
    "yarn",
];

/// A place in a command where a program may start.
#[derive(Debug)]
pub(super) struct Start {
    pub command: usize,
    pub word: usize,
    /// As `program_name` gives it.
    pub program: String,
    /// Whether it gets further arguments from its wrapper, as from `xargs`.
    pub fed: bool,
}

/// A program's name without its folder, extension or letter case.
pub(super) fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    // zsh expands `=rm` to the path of rm.
    name.trim_start_matches('=').trim_end_matches(".exe").into()
}

pub(super) fn has_subcommands(program: &str) -> bool {
    WITH_SUBCOMMANDS.contains(&program)
}

pub(super) fn is_flag(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['-', '+'])
}

/// A shell of that name in the project's own folder could be anything.
pub(super) fn is_system_shell(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("/bin", path));
    matches!(folder, "/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin")
        && matches!(name, "bash" | "sh" | "zsh")
}

/// The program, and its subcommand if it is known to have them. Any other argument could be a secret.
pub(super) fn shape(words: &[Word]) -> String {
    let Some((program, arguments)) = words.split_first() else { return String::new() };
    if program.kind != Kind::Literal || program.text.contains(|c: char| c.is_control() || c.is_whitespace()) {
        return "?".into();
    }
    let is_plain = |word: &&Word| word.text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let subcommand = arguments.first().filter(|word| has_subcommands(&program.text) && !is_flag(&word.text));
    match subcommand.filter(is_plain) {
        Some(subcommand) => format!("{} {}", program.text, subcommand.text),
        None => program.text.clone(),
    }
}

/// Whether a command that begins with `words` does one kind of thing, whatever follows.
pub(super) fn settles_what_runs(words: &[Word]) -> bool {
    const OPEN: &[&str] =
        &[">", "<", ".", "awk", "curl", "eval", "node", "perl", "php", "python", "rm", "ruby", "source"];
    let Some((program, arguments)) = words.split_first().filter(|(first, _)| !first.is_assignment()) else {
        return false;
    };
    let program = program_name(&program.text);
    let name = program.trim_end_matches(|c: char| c.is_ascii_digit());
    let starts_others = [SHELLS, WRAPPERS, SCRIPT_WRAPPERS].iter().any(|names| names.contains(&name))
        || RUNNERS.contains(&name) && arguments.last().is_none_or(|word| RUN_WORDS.contains(&word.text.as_str()));
    let has_operand = arguments.iter().any(|word| !is_flag(&word.text));
    !starts_others && (has_operand || !OPEN.contains(&name) && !has_subcommands(name))
}

impl Line {
    /// Finds every place where a program may start, reading the scripts that commands hand to shells as it goes.
    pub(super) fn find_starts(&mut self) -> Result<(), Unreadable> {
        let (mut command, mut allowance) = (0, SHELL_BYTES);
        while command < self.commands.len() {
            for script in self.starts_in(command)? {
                allowance = allowance.checked_sub(script.len()).ok_or(TOO_LONG)?;
                // What a rule lets run as written stays covered, whatever is inside.
                let intricate = self.intricate;
                self.opaque |= self.add_script(&script, true).is_err();
                self.intricate = intricate;
            }
            command += 1;
        }
        Ok(())
    }

    /// Returns the scripts that the command hands to a shell.
    fn starts_in(&mut self, command: usize) -> Result<Vec<String>, Unreadable> {
        let words = &self.commands[command].words;
        let mut scripts = Vec::new();
        // A wrapper's own options are not known, so any later word may be its program. An unknown word is held against
        // the line only until a word that surely is the program has passed.
        let (mut wrapped, mut expecting, mut fed, mut runner, mut takes_scripts) = (false, true, false, false, false);
        for (index, word) in words.iter().enumerate() {
            let (text, rest) = (word.text.as_str(), &words[index + 1..]);
            if takes_scripts && text.contains([' ', '\t', '\n', ';', '|', '&', '$', '`', '\\', '\'', '"', '=']) {
                self.opaque |= !word.is_known();
                let script = text
                    .strip_prefix("-S")
                    .or(text.split_once('=').filter(|(name, _)| !name.contains(' ')).map(|it| it.1));
                scripts.extend([text].into_iter().chain(script).map(String::from));
            }
            if runner && RUN_WORDS.contains(&text) {
                (wrapped, expecting) = (true, true);
                fed |= is_flag(text);
                continue;
            }
            if !(wrapped || expecting) || wrapped && is_flag(text) && word.kind == Kind::Literal {
                continue;
            }
            if self.starts.len() == SHELL_COMMANDS {
                return Err(TOO_LONG);
            }
            if word.is_assignment() {
                self.opaque |= hides_a_command(word);
                self.starts.push(Start { command, word: index, program: text.to_lowercase(), fed });
                continue;
            }
            let (_, known_end) = word.ends();
            if word.kind != Kind::Literal && !known_end.contains('/') || fed && text == "{}" {
                self.opaque |= expecting;
                continue;
            }

            let program = program_name(known_end);
            let name = program.as_str();
            let splits = name == "env" && rest.iter().any(|it| it.text.starts_with("--split") || has_letter(it, 'S'));
            takes_scripts |= splits || SCRIPT_WRAPPERS.contains(&name);
            runner |= RUNNERS.contains(&name);
            let looks_up = name == "command" && rest.first().is_some_and(|it| it.text.eq_ignore_ascii_case("-v"));
            let wraps = !looks_up && WRAPPERS.contains(&name) || SCRIPT_WRAPPERS.contains(&name);
            let is_value =
                wrapped && (is_flag(&words[index - 1].text) || text.starts_with(|c: char| c.is_ascii_digit()));
            expecting = wraps || expecting && is_value;
            wrapped |= wraps;
            if name == "eval" {
                self.opaque |= rest.iter().any(|word| word.kind != Kind::Literal);
                let rest = rest.iter().map(|word| word.text.as_str()).skip_while(|text| *text == "--");
                scripts.push(rest.collect::<Vec<_>>().join(" "));
            } else if SHELLS.contains(&name) || matches!(name, "source" | ".") && !wrapped {
                match shell_input(rest, fed) {
                    Input::Script(script) => scripts.push(script.into()),
                    Input::File => {}
                    Input::Unknown => self.opaque = true,
                }
            } else if SUBSCRIPTERS.contains(&name) && rest.iter().any(hides_a_command) {
                (self.intricate, self.opaque) = (true, true);
            }
            let feeds = matches!(name, "xargs" | "parallel");
            self.starts.push(Start { command, word: index, program, fed });
            fed |= feeds;
            if scripts.iter().map(String::len).sum::<usize>() > SHELL_BYTES {
                return Err(TOO_LONG);
            }
        }
        Ok(scripts)
    }
}

fn hides_a_command(word: &Word) -> bool {
    word.text.split_once('[').is_some_and(|(_, subscript)| subscript.contains("$(") || subscript.contains('`'))
}

/// Whether `word` is a cluster of short flags, such as `-lc`, with this one among them.
pub(super) fn has_letter(word: &Word, letter: char) -> bool {
    word.text
        .strip_prefix('-')
        .is_some_and(|flags| flags.chars().take_while(char::is_ascii_alphanumeric).any(|c| c == letter))
}

enum Input<'a> {
    Script(&'a str),
    /// Rules see a file's name and not what is in it.
    File,
    Unknown,
}

/// What a shell that is given `arguments` would run.
fn shell_input(arguments: &[Word], fed: bool) -> Input<'_> {
    let (mut inline, mut is_value) = (false, false);
    for word in arguments {
        let text = word.text.as_str();
        if std::mem::take(&mut is_value) {
            continue;
        }
        if word.kind == Kind::Literal && is_flag(text) {
            match text {
                "--version" | "--help" => return Input::File,
                _ if has_letter(word, 's') && !has_letter(word, 'c') && !inline => return Input::Unknown,
                _ => inline |= has_letter(word, 'c') || text == "--command",
            }
            is_value =
                matches!(text, "--rcfile" | "--init-file") || !text.starts_with("--") && text.ends_with(['o', 'O']);
            continue;
        }
        let is_stream = text == "-" || text.starts_with("<(") || text.contains("/dev/") || text.contains("/proc/");
        return match word.kind {
            _ if fed && text.contains("{}") => Input::Unknown,
            Kind::Literal if inline && text != "-" => Input::Script(text),
            _ if inline || is_stream || word.kind != Kind::Literal && !word.ends().1.contains('/') => Input::Unknown,
            _ => Input::File,
        };
    }
    Input::Unknown
}
