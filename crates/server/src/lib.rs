//! Sayso's organization backend: HTTP, storage, deadlines and webhooks.

mod access;
mod audit;
mod directory;
mod following;
mod hindsight;
mod http;
mod ledger;
mod node;
mod operator;
mod reach;
mod requests;
mod retention;
mod server;
mod store;
mod timers;

pub use directory::organization::Founded;
pub use http::openapi;
pub use operator::Operator;
pub use server::{Config, Server};
