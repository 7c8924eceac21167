//! Sayso's organization backend: HTTP, storage, deadlines and webhooks.

mod access;
mod audit;
mod directory;
mod following;
mod hindsight;
mod http;
mod join;
mod ledger;
mod metrics;
mod node;
mod operator;
mod outbound;
mod reach;
mod requests;
mod retention;
mod server;
mod sso;
mod store;
mod timers;
mod webhooks;

pub use directory::organization::Founded;
pub use http::openapi;
pub use operator::Operator;
pub use server::{Config, Server};
