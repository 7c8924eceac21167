//! The `sayso` program, run as people run it, against a real server.
// On Windows no variable moves the home folder, so these would write to the tester's own.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic)]

mod administering;
mod audit;
mod gates;
mod policies;
mod reviewing;
mod serving;
mod site;
