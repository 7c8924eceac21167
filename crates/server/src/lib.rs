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

/// Hands freed memory back to the system, which glibc otherwise keeps after a burst or a large request.
pub fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches no memory that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}
