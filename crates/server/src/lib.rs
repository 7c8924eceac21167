//! Sayso's organization backend: HTTP, storage, deadlines and webhooks.

mod access;
mod audit;
mod directory;
mod first_start;
mod following;
mod hindsight;
mod http;
mod join;
mod ledger;
mod memory;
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
pub use memory::return_free_memory;
pub use operator::Operator;
pub use server::{Config, Server};
