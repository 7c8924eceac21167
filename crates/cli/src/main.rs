//! The `sayso` program. It parses arguments and prints; the work is done in the other crates.

mod agents;
mod audit;
mod gates;
mod input;
mod insights;
mod login;
mod manual;
mod members;
mod organizations;
mod output;
mod policies;
mod profiles;
mod review;
mod serving;
mod session;
mod sso;
mod webhooks;

use std::{io, path::PathBuf, process::ExitCode};

use clap::{Args, CommandFactory, Parser, Subcommand};
use output::Output;
use review::steps;
use session::as_member;

/// People approve or reject what AI agents are about to do
#[derive(Parser)]
#[command(name = "sayso", version, max_term_width = 110, after_help = ENVIRONMENT)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const ENVIRONMENT: &str = "Commands find their server in SAYSO_URL and their credential in SAYSO_TOKEN. An agent's commands \
    can use a saved profile instead. New here? Try `sayso demo`.";

// Deferred, so that a hook does not pay for building every other command's arguments.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Gate(gates::Command),
    /// Manage the agents' keys that are saved on this computer
    Profile(Group<profiles::Command>),

    /// Sign in with an invite, and print the two variables to set. It stores nothing
    Login(login::Login),
    /// Revoke the token in SAYSO_TOKEN
    Logout(Output),
    /// Show who SAYSO_TOKEN belongs to, or else the default profile
    Whoami(Output),
    /// Stop being notified for a while
    Away(login::Away),
    /// Decide each request as it arrives
    Review,
    /// List the requests that are waiting, or past ones
    List(steps::List),
    /// Show one request in full
    Show(steps::Show),
    /// Approve a request, which lets it run once
    Approve(steps::Approve),
    /// Reject a request, with a reason
    Reject(steps::Reject),
    /// Answer a question
    Answer(steps::Answer),

    /// Manage agents, their keys and their routes
    Agent(Group<agents::Command>),
    /// Get, apply and try policies
    Policy(Group<policies::Command>),
    /// Manage members, their groups and their devices
    Member(Group<members::Command>),
    /// Send events to other programs or to a team's channel
    Webhook(Group<webhooks::Command>),
    /// Set up single sign-on
    Sso(Group<sso::Command>),
    /// List, export and verify the record
    Audit(Group<audit::Command>),
    /// Show how often people are asked, how fast they answer, and what nobody saw
    Insights(insights::Options),

    /// Run the backend
    Serve(serving::Serve),
    /// Create organizations, get back into one, and change its settings
    Org(Group<organizations::Command>),
    /// Make a consistent copy of a live SQLite database
    Backup(serving::Backup),
    /// Make a database safe to use after it was restored by other means
    Recover(serving::Recover),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

// Subcommands that share `--json`.
#[derive(Args)]
struct Group<C: Subcommand> {
    #[command(subcommand)]
    command: C,
    #[command(flatten)]
    output: Output,
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        let done = match self {
            Self::Gate(command) => return command.run(),
            Self::Profile(Group { command, output }) => command.run(output),
            Self::Login(login) => login.run(),
            Self::Logout(output) => login::logout(output),
            Self::Whoami(output) => login::whoami(output),
            Self::Away(away) => away.run(),
            Self::Review => as_member(review::run),
            Self::List(list) => as_member(async |client| list.run(client).await),
            Self::Show(show) => as_member(async |client| show.run(client).await),
            Self::Approve(approve) => as_member(async |client| approve.run(client).await),
            Self::Reject(reject) => as_member(async |client| reject.run(client).await),
            Self::Answer(answer) => as_member(async |client| answer.run(client).await),
            Self::Agent(Group { command, output }) => as_member(async |client| command.run(client, output).await),
            Self::Policy(Group { command, output }) => command.run(output),
            Self::Member(Group { command, output }) => as_member(async |client| command.run(client, output).await),
            Self::Webhook(Group { command, output }) => as_member(async |client| command.run(client, output).await),
            Self::Sso(Group { command, output }) => as_member(async |client| command.run(client, output).await),
            Self::Audit(Group { command, output }) => return command.run(output),
            Self::Insights(options) => as_member(async |client| options.run(client).await),
            Self::Serve(serve) => serve.run(),
            Self::Org(Group { command, output }) => command.run(output),
            Self::Backup(backup) => backup.run(),
            Self::Recover(recover) => recover.run(),
            Self::Completions { shell } => manual::completions(shell, Cli::command()),
            Self::Man { folder } => manual::man_pages(&folder, Cli::command()),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        let written = match error.downcast_ref() {
            Some(sayso_client::Error::Write(cause)) => Some(cause),
            _ => error.downcast_ref::<io::Error>(),
        };
        // A reader such as `head` that has seen enough needs no message.
        if written.is_none_or(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("sayso: {}", sayso_core::card::safe(&format!("{error:#}")));
        }
        ExitCode::FAILURE
    })
}

#[test]
fn the_command_line_is_consistent() {
    Cli::command().debug_assert();
}

#[test]
fn shared_options_do_not_replace_a_commands_own_help() {
    fn compare(listed: &clap::Command, opened: &clap::Command) {
        assert_eq!(listed.get_about(), opened.get_about(), "{}", listed.get_name());
        listed.get_subcommands().zip(opened.get_subcommands()).for_each(|(listed, opened)| compare(listed, opened));
    }
    let mut opened = Cli::command();
    opened.build();
    compare(&Cli::command(), &opened);
}
