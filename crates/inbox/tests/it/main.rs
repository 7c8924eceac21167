//! The inbox against the real server, with no window.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail the test")]

mod accounts;
mod administering;
mod generated;
mod history;
mod notifications;
mod outbox;
mod sync;
mod this_computer;
mod tray;
mod world;
