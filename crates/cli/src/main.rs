//! The `sayso` program. It parses arguments and prints; the work is done in the other crates.

mod session;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// People approve or reject what AI agents are about to do.
#[derive(Parser)]
#[command(name = "sayso", version, propagate_version = false, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    // The gates.

    // Reviewing and administration.
    /// Check that a server is up
    Health(session::AgentOptions),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            // The gates.

            // Reviewing and administration.
            Self::Health(agent) => session::block_on(async { Ok(agent.client()?.health().await?) })?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        eprintln!("sayso: {error:#}");
        ExitCode::FAILURE
    })
}
