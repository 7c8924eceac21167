//! The client against servers that misbehave. The command line's tests run it against the real one.
#![allow(clippy::unwrap_used)]

mod links;
mod network;
mod profiles;
