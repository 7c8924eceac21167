//! Other programs, and the signals that end this one.

use std::{ffi::OsStr, future::pending, process::ExitStatus};

use tokio::process::{Child, Command};

use crate::{Error, Result};

/// A program to start. It never gets the gate's key, nor the secret of its clients.
pub(crate) fn command(argv: &[impl AsRef<OsStr>]) -> Result<Command> {
    let (program, arguments) = argv.split_first().ok_or_else(|| Error::Unusable("the command is empty".into()))?;
    let mut command = Command::new(program);
    command.args(arguments).env_remove("SAYSO_TOKEN").env_remove("SAYSO_MCP_SECRET");
    Ok(command)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    Terminate,
}

impl Signal {
    /// The exit code by which shells tell that a program ended on this signal.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Interrupt => 130,
            Self::Terminate => 143,
        }
    }
}

/// Ctrl-C and `kill`. From when this is made, they no longer end the program by themselves.
pub struct Signals {
    #[cfg(unix)]
    streams: [Option<tokio::signal::unix::Signal>; 2],
    /// The latest one that came.
    pub last: Option<Signal>,
}

impl Signals {
    #[cfg(unix)]
    pub fn listen() -> Self {
        use tokio::signal::unix::{SignalKind, signal};
        Self { streams: [SignalKind::interrupt(), SignalKind::terminate()].map(|kind| signal(kind).ok()), last: None }
    }

    #[cfg(not(unix))]
    pub fn listen() -> Self {
        Self { last: None }
    }

    pub async fn wait(&mut self) {
        #[cfg(unix)]
        let signal = match &mut self.streams {
            [Some(interrupt), Some(terminate)] => tokio::select! {
                _ = interrupt.recv() => Signal::Interrupt,
                _ = terminate.recv() => Signal::Terminate,
            },
            _ => pending().await,
        };
        #[cfg(not(unix))]
        let signal = match tokio::signal::ctrl_c().await {
            Ok(()) => Signal::Interrupt,
            Err(_) => pending().await,
        };
        self.last = Some(signal);
    }
}

/// Asks a child to end, in the way that lets it tidy up.
pub(crate) fn terminate(child: &mut Child) {
    #[cfg(unix)]
    if let Some(pid) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        let _ = rustix::process::kill_process(pid, rustix::process::Signal::TERM);
    }
    #[cfg(not(unix))]
    let _ = child.start_kill();
}

/// A child's ending as a shell would report it.
pub(crate) fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let code = status.code().or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}

/// Ends when the program that started this one has gone, or has stopped reading what it prints.
#[cfg(unix)]
pub(crate) async fn abandoned() {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let parent = rustix::process::getppid();
    let unread = || {
        let stdout = std::io::stdout();
        let mut polled = [PollFd::new(&stdout, PollFlags::OUT)];
        poll(&mut polled, Some(&Timespec::default())).is_ok()
            && polled[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    };
    loop {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        if rustix::process::getppid() != parent || unread() {
            return;
        }
    }
}

#[cfg(not(unix))]
pub(crate) async fn abandoned() {
    pending().await
}
