//! Standard input and output. Tokio's own hand every read and write to another thread, which is a fair part of what a
//! call costs. An agent's pipes and sockets can be polled instead.

use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(unix)]
use tokio::net::unix::pipe;

pub(crate) fn stdin() -> Box<dyn AsyncRead + Unpin + Send> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = pollable(std::io::stdin()).map(pipe::Receiver::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdin())
}

pub(crate) fn stdout() -> Box<dyn AsyncWrite + Unpin + Send> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = pollable(std::io::stdout()).map(pipe::Sender::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdout())
}

/// A terminal is left alone: the shell shares it, and would find it non-blocking afterwards.
#[cfg(unix)]
fn pollable(stream: impl std::os::fd::AsFd) -> Option<std::fs::File> {
    use std::os::unix::fs::FileTypeExt;
    let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
    file.metadata().ok().filter(|it| it.file_type().is_fifo() || it.file_type().is_socket())?;
    rustix::io::ioctl_fionbio(&file, true).ok()?;
    Some(file)
}
