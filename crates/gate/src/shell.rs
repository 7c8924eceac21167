//! A guarded command: the tool `shell`, whose arguments are a program's words and the folder to run it in.

use std::{io::ErrorKind, path::PathBuf};

use sayso_core::{
    arguments::Arguments,
    request::{RunResult, Submission},
};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Place, Result, Signal, Signals,
    process::{command, exit_code, terminate},
};

#[derive(Serialize, Deserialize)]
struct Call {
    argv: Vec<String>,
    cwd: PathBuf,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub code: u8,
    /// Whether the program started at all.
    pub started: bool,
    pub text: String,
}

impl Ended {
    pub fn result(&self) -> RunResult {
        if self.code == 0 { RunResult::Succeeded } else { RunResult::Failed }
    }
}

/// Completes what the caller says about a command with the command itself.
pub fn submission(argv: Vec<String>, place: &Place, about: Submission) -> Result<Submission> {
    let arguments = Arguments::of(&Call { argv, cwd: place.cwd().into() })?;
    place.locate(Submission {
        tool: Some("shell".into()),
        title: about.title.or_else(|| Some("Run a command".into())),
        arguments: Some(arguments),
        ..about
    })
}

/// Runs the arguments that a ruling gave, on this program's own terminal.
pub async fn run(approved: &Arguments, signals: &mut Signals) -> Result<Ended> {
    let Call { argv, cwd } = serde_json::from_str(approved.text()).map_err(|_| Error::Contradiction)?;
    let mut child = match command(&argv)?.current_dir(cwd).spawn() {
        Ok(child) => child,
        Err(error) => {
            let code = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
            let hint = if argv[0].contains(' ') { ". For a line of shell, use `-- sh -c 'LINE'`" } else { "" };
            return Ok(Ended { code, started: false, text: format!("cannot start {:?}: {error}{hint}", argv[0]) });
        }
    };
    let status = loop {
        tokio::select! {
            status = child.wait() => break status.map_err(Error::cannot("wait for the command"))?,
            // The terminal sends Ctrl-C to the child itself.
            () = signals.wait() => if signals.last == Some(Signal::Terminate) { terminate(&mut child) },
        }
    };
    Ok(Ended { code: exit_code(status), started: true, text: status.to_string() })
}
