//! Sayso's entries in an agent's settings file. The rest of the file stays as it was, comments and layout included.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstRootNode},
};
use sayso_core::time::Duration;
use serde_json::{Value, json};

use super::CodingAgent;
use crate::{Error, Result};

/// How long an installed hook waits for a person: past the day after which a held call expires anyway.
const WAIT: Duration = Duration::hours(25);
/// How much longer the agent waits for the hook.
const MARGIN: Duration = Duration::minutes(1);
const BOM: &str = "\u{feff}";

/// The command that an agent is told to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Installation {
    /// The `sayso` program.
    pub program: PathBuf,
    pub profile: String,
    pub only_prompt: bool,
}

impl Installation {
    pub(super) fn words(&self, agent: CodingAgent, wait: Duration) -> Vec<String> {
        // Git Bash and PowerShell both take forward slashes.
        let program = self.program.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let words = [&program, "hook", agent.name(), "--profile", &self.profile, "--timeout", &wait.to_string()];
        words.into_iter().chain(self.only_prompt.then_some("--only-prompt")).map(String::from).collect()
    }

    /// Reads a command that runs Sayso's hook, however the user may have changed it.
    fn parse(command: &str, agent: CodingAgent) -> Option<Self> {
        let words = shlex::split(command)?;
        let is_sayso =
            |word: &str| Path::new(word).file_name().is_some_and(|name| name.to_string_lossy().starts_with("sayso"));
        let call = words.windows(3).find(|call| is_sayso(&call[0]) && call[1] == "hook" && call[2] == agent.name())?;
        let profile = words.windows(2).find(|pair| pair[0] == "--profile").map_or("default", |pair| &pair[1]);
        let only_prompt = words.iter().any(|word| word == "--only-prompt");
        Some(Self { program: call[0].clone().into(), profile: profile.into(), only_prompt })
    }

    /// What goes in the list of one event.
    fn entry(&self, agent: CodingAgent, is_before: bool) -> Result<Value> {
        let mut command = shlex::try_join(self.words(agent, WAIT).iter().map(String::as_str))
            .map_err(Error::cannot("quote the hook's command"))?;
        // Gemini has no switch to fail closed. It does block on exit code 2, so a missing or killed hook gives that.
        if agent == CodingAgent::Gemini && is_before && cfg!(unix) {
            command += " || { echo 'The Sayso hook failed, so nothing ran. Run sayso doctor.' >&2; exit 2; }";
        }
        let milliseconds = if is_before { WAIT.0 + MARGIN.0 } else { MARGIN.0 };
        let timeout = if agent == CodingAgent::Gemini { milliseconds } else { milliseconds / 1000 };
        let mut hook = json!({"type": "command", "command": command, "timeout": timeout});
        match agent {
            CodingAgent::Claude | CodingAgent::Codex if is_before => hook["onFailure"] = "block".into(),
            CodingAgent::Gemini => hook["name"] = "sayso".into(),
            CodingAgent::Cursor if is_before => hook["failClosed"] = true.into(),
            _ => {}
        }
        Ok(if agent == CodingAgent::Cursor { hook } else { json!({"hooks": [hook]}) })
    }
}

pub struct Settings {
    agent: CodingAgent,
    path: PathBuf,
    root: CstRootNode,
    /// The file as it was read.
    saved: String,
}

impl Settings {
    /// The user's own settings, which apply in every project.
    pub fn of(agent: CodingAgent) -> Result<Self> {
        let name = match agent {
            CodingAgent::Claude | CodingAgent::Gemini => "settings.json",
            CodingAgent::Codex | CodingAgent::Cursor => "hooks.json",
        };
        let path = agent.folder()?.join(name);
        let saved = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(Error::cannot(format!("read {}", path.display())))?,
        };
        let root = CstRootNode::parse(saved.trim_start_matches(BOM), &ParseOptions::default())
            .map_err(Error::cannot(format!("read {}", path.display())))?;
        Ok(Self { agent, path, root, saved })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    /// The hook that runs before each tool call, if it is there.
    pub fn installed(&self) -> Option<Installation> {
        self.ours(self.agent.events()[0]).into_iter().next().map(|(_, installation)| installation)
    }

    /// Whether each event has the entry that `install` would write, and no other of ours.
    pub(super) fn is_current(&self, installation: &Installation) -> bool {
        self.agent.events().iter().all(|event| self.has_current(event, installation))
    }

    fn has_current(&self, event: &str, installation: &Installation) -> bool {
        let entry = installation.entry(self.agent, event == self.agent.events()[0]);
        let value = self.value();
        let entries = value["hooks"][event].as_array();
        self.ours(event).len() == 1 && entry.is_ok_and(|entry| entries.is_some_and(|entries| entries.contains(&entry)))
    }

    /// Says whether the file changed.
    pub fn install(mut self, installation: &Installation) -> Result<bool> {
        let path = self.path.clone();
        let misshapen = |what: &str| Error::Unusable(format!("in {}, {what}; it was left as it is", path.display()));
        for (index, event) in self.agent.events().iter().enumerate() {
            if self.has_current(event, installation) {
                continue;
            }
            self.remove(event);
            let entry = installation.entry(self.agent, index == 0)?;
            let root = self.root.object_value_or_create().ok_or_else(|| misshapen("the settings are not an object"))?;
            if self.agent == CodingAgent::Cursor && root.get("version").is_none() {
                root.append("version", 1.into());
            }
            match self.hooks() {
                None if root.get("hooks").is_some() => return Err(misshapen("\"hooks\" is not an object")),
                None => add_field(root, "hooks", json!({*event: [entry]})),
                Some(hooks) => match hooks.array_value(event) {
                    Some(list) => match on_its_line(&list.to_string(), &entry.to_string()) {
                        Some(text) => drop(list.replace_with(text)),
                        None => drop(list.append(input(entry))),
                    },
                    None if hooks.get(event).is_some() => return Err(misshapen(&format!("\"{event}\" is not a list"))),
                    None => add_field(hooks, event, json!([entry])),
                },
            }
            // What went in as text is not yet part of the tree.
            self.root = CstRootNode::parse(&self.root.to_string(), &ParseOptions::default())
                .map_err(Error::cannot(format!("edit {}", path.display())))?;
        }
        self.save()
    }

    /// Says whether the file changed.
    pub fn uninstall(&self) -> Result<bool> {
        let events: Vec<_> = self.agent.events().iter().filter(|event| !self.ours(event).is_empty()).collect();
        let Some(hooks) = self.hooks().filter(|_| !events.is_empty()) else { return Ok(false) };
        for event in events {
            self.remove(event);
            let is_empty = hooks.array_value(event).is_some_and(|list| list.elements().is_empty());
            hooks.get(event).filter(|_| is_empty).into_iter().for_each(|list| list.remove());
        }
        // Cursor's file is not valid without the field.
        if hooks.properties().is_empty() && self.agent != CodingAgent::Cursor {
            self.root.object_value().and_then(|root| root.get("hooks")).into_iter().for_each(|hooks| hooks.remove());
        }
        self.save()
    }

    fn hooks(&self) -> Option<CstObject> {
        self.root.object_value()?.object_value("hooks")
    }

    /// Our hooks on an event, each with the node that would go with it: its group, unless the user's hooks share that.
    fn ours(&self, event: &str) -> Vec<(CstNode, Installation)> {
        let read = |hook: &CstNode| Installation::parse(hook.to_serde_value()?["command"].as_str()?, self.agent);
        let mut ours = Vec::new();
        for entry in self.hooks().and_then(|hooks| hooks.array_value(event)).iter().flat_map(|list| list.elements()) {
            let group = entry.as_object().and_then(|group| group.array_value("hooks"));
            match group.map_or_else(|| vec![entry.clone()], |group| group.elements()).as_slice() {
                [only] => ours.extend(read(only).map(|installation| (entry, installation))),
                several => ours.extend(several.iter().filter_map(|hook| Some((hook.clone(), read(hook)?)))),
            }
        }
        ours
    }

    fn remove(&self, event: &str) {
        self.ours(event).into_iter().for_each(|(node, _)| node.remove());
    }

    fn save(&self) -> Result<bool> {
        let text = format!("{}{}", if self.saved.starts_with(BOM) { BOM } else { "" }, self.root);
        if text == self.saved {
            return Ok(false);
        }
        // The file may be a link into a repository of dotfiles, and must stay one.
        let path = dunce::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        let write = || {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(text.as_bytes())?;
            if let Ok(old) = fs::metadata(&path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            file.persist(&path).map_err(io::Error::from)
        };
        write().map_err(Error::cannot(format!("write {}", path.display())))?;
        Ok(true)
    }
}

fn add_field(object: CstObject, key: &str, value: Value) {
    match on_its_line(&object.to_string(), &format!("\"{key}\": {value}")) {
        Some(text) => drop(object.replace_with(text)),
        None => drop(object.append(key, input(value))),
    }
}

/// A list or object that is written on one line, with `item` added. The library would spread it over several, and
/// removing the item would not put it back.
fn on_its_line(container: &str, item: &str) -> Option<CstInputValue> {
    let (items, end) = container.split_at(container[..container.len() - 1].trim_end().len());
    let is_plain = items.len() > 1 && !container.contains('\n') && !items.ends_with([',', '/']);
    // A number is the one kind of value that the library writes as it is given.
    is_plain.then(|| CstInputValue::Number(format!("{items},{item}{end}")))
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.into_iter().map(|(key, it)| (key, input(it))).collect()),
    }
}
