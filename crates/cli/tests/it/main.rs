//! The `sayso` program, run as people run it, against a real server.
#![allow(clippy::unwrap_used, clippy::panic)]

mod administering;
mod audit;
#[cfg(unix)]
mod gates;
mod policies;
mod reviewing;
mod serving;
mod site;
