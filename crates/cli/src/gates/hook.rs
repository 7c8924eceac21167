//! `sayso hook`: what a coding agent runs before and after each tool call.

use std::process::ExitCode;

use sayso_core::time::Duration;
use sayso_gate::hooks::{self, CodingAgent};

use crate::{
    output::print,
    session::{AgentOptions, block_on},
};

/// The one exit code on which every agent blocks the call.
const BLOCK: u8 = 2;

#[derive(clap::Args)]
pub struct Hook {
    /// claude, codex, gemini or cursor
    agent: CodingAgent,
    /// How long to wait for a person. The agent's own timeout for the hook must be longer
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Duration>,
    /// Let what the policy allows skip Claude Code's own prompt
    #[arg(long)]
    only_prompt: bool,
    #[command(flatten)]
    key: AgentOptions,
}

impl Hook {
    pub fn run(self) -> ExitCode {
        let Self { agent, timeout, only_prompt, key } = self;
        let hook = hooks::Hook { agent, profile: key.profile, only_prompt, timeout };
        match std::panic::catch_unwind(|| block_on(async { print(&hook.run().await) })) {
            Ok(Ok(())) => ExitCode::SUCCESS,
            _ => {
                super::say("the hook could not answer, so nothing ran");
                ExitCode::from(BLOCK)
            }
        }
    }
}
