//! The commands of an agent's side.

mod connect;
mod demo;
mod doctor;
mod hook;
mod mcp;
mod run;

use std::{io::Write, process::ExitCode};

use sayso_core::card::safe;

use crate::session::block_on;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run a command once it is approved
    ///
    /// Exits with the command's own code, or 77 if it was not permitted, or 69 if no answer could be had.
    Run(run::Run),
    /// Ask a person a question and print the answer
    ///
    /// Exits with 77 if there was no answer, or 69 if the question could not be asked.
    Ask(run::Ask),
    /// Try Sayso with a sample agent
    ///
    /// With no server named, it starts a throwaway one and asks in this terminal.
    Demo(demo::Demo),
    /// Put Claude Code, Codex, Gemini CLI or Cursor behind Sayso
    Connect(connect::Connect),
    /// Remove Sayso's hook from a coding agent
    Disconnect(connect::Disconnect),
    /// Check the connected agents, and prove the whole path with a test request
    Doctor(doctor::Doctor),
    /// Gate an MCP server. With none, offer the tools request_approval and ask_human
    Mcp(mcp::Mcp),
    /// Answer a coding agent before a tool call. `sayso connect` installs it
    Hook(hook::Hook),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(run) => block_on(async { Ok(run.run().await) }),
            Self::Ask(ask) => block_on(async { Ok(ask.run().await) }),
            Self::Demo(demo) => block_on(demo.run()),
            Self::Connect(connect) => block_on(connect.run()).map(|()| ExitCode::SUCCESS),
            Self::Disconnect(disconnect) => disconnect.run().map(|()| ExitCode::SUCCESS),
            Self::Doctor(doctor) => block_on(doctor.run()),
            Self::Mcp(mcp) => block_on(mcp.run()).map(|()| ExitCode::SUCCESS),
            Self::Hook(hook) => Ok(hook.run()),
        }
    }
}

/// Tells the person at the terminal. Standard output belongs to the command, the agent or the protocol.
fn say(text: &str) {
    // With nowhere to say it, the exit code still tells.
    let _ = writeln!(std::io::stderr(), "sayso: {}", safe(text));
}
