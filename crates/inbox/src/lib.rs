//! A reviewer's side of Sayso, with no GUI: accounts, sync, the cache, the outbox, and what to notify.
//!
//! An [`Inbox`] answers the commands of [`api`], and acts on the world only through the traits of [`shell`]. Whatever
//! changes its state calls `changed`, and a few tasks then work out afresh what the windows, the tray and the
//! notifications should show.

mod account;
mod administering;
pub mod api;
mod cache;
mod exporting;
mod failure;
mod inbox;
mod joining;
mod notifications;
mod outbox;
mod reading;
mod settings;
pub mod shell;
mod store;
mod sync;
mod this_computer;
mod tokens;
mod tray;
mod windows;

pub use failure::{Cause, Failure};
pub use inbox::Inbox;

type Result<T, E = Failure> = std::result::Result<T, E>;
