//! The coding agents, and the plain facts in which they differ.

use std::{fmt, path::PathBuf, str::FromStr};

use sayso_core::time::Duration;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodingAgent {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

impl CodingAgent {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor];

    /// Its name on the command line, which is also that of its profile.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
        }
    }

    /// The folder of the user's settings.
    pub fn folder(self) -> Result<PathBuf> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let within = |home: PathBuf| home.join(format!(".{}", self.name()));
        let moved = match self {
            Self::Claude => variable("CLAUDE_CONFIG_DIR"),
            Self::Codex => variable("CODEX_HOME"),
            Self::Gemini => variable("GEMINI_CLI_HOME").map(within),
            Self::Cursor => None,
        };
        moved.or_else(|| dirs::home_dir().map(within)).ok_or_else(|| Error::Unusable("there is no home folder".into()))
    }

    /// Whether it has been used here, or could be.
    pub fn is_installed(self) -> bool {
        let programs = std::env::var_os("PATH").unwrap_or_default();
        self.folder().is_ok_and(|folder| folder.is_dir())
            || std::env::split_paths(&programs).any(|folder| folder.join(self.name()).is_file())
    }

    /// The events of a tool call: the one before it, and then those after.
    pub(super) fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["PreToolUse", "PostToolUse", "PostToolUseFailure"],
            Self::Codex => &["PreToolUse", "PostToolUse"],
            Self::Gemini => &["BeforeTool", "AfterTool"],
            Self::Cursor => &["preToolUse", "postToolUse", "postToolUseFailure"],
        }
    }

    /// How long a hook may wait when the agent's own timeout has not been raised.
    pub(super) fn shortest_wait(self) -> Duration {
        match self {
            Self::Claude | Self::Codex => Duration::minutes(9),
            Self::Gemini | Self::Cursor => Duration::seconds(50),
        }
    }

    /// Whether `tool` is the one with which it asks its user a question.
    pub(super) fn asks_with(self, tool: &str) -> bool {
        tool == match self {
            Self::Claude => "AskUserQuestion",
            Self::Codex => "request_user_input",
            Self::Gemini => "ask_user",
            Self::Cursor => "AskQuestion",
        }
    }
}

impl fmt::Display for CodingAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
        })
    }
}

impl FromStr for CodingAgent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().replace(['-', '_'], " ");
        let is_named =
            |agent: &Self| [agent.name(), &agent.to_string()].iter().any(|it| it.eq_ignore_ascii_case(&text));
        let found = Self::ALL.into_iter().find(is_named);
        found.ok_or_else(|| Error::Unusable("expected claude, codex, gemini or cursor".into()))
    }
}

/// What a tool does, in words that give none of its arguments away.
pub(super) fn title(tool: &str) -> Option<&'static str> {
    Some(match tool {
        "Bash" | "PowerShell" | "Shell" | "run_shell_command" => "Run a command",
        "Edit" | "MultiEdit" | "StrReplace" | "replace" => "Edit a file",
        "apply_patch" | "ApplyPatch" => "Apply a patch",
        "Write" | "write_file" => "Write a file",
        "NotebookEdit" => "Edit a notebook",
        "Delete" => "Delete a file",
        "Read" | "read_file" | "view_image" => "Read a file",
        "read_many_files" => "Read files",
        "Glob" | "Grep" | "glob" | "grep_search" | "list_directory" => "Search files",
        "WebFetch" | "web_fetch" => "Fetch a web page",
        "WebSearch" | "google_web_search" => "Search the web",
        "Agent" | "Task" | "spawn_agent" | "invoke_agent" => "Start a subagent",
        "ExitPlanMode" | "exit_plan_mode" => "Carry out a plan",
        super::doctor::TOOL => "A test from sayso doctor. Nothing runs either way.",
        _ => return None,
    })
}
