//! All that passes between the inbox and a window. TypeScript's copy, in `ui/src/generated`, is made from these types.
//!
//! A window sends a [`Command`] and gets its reply or a [`Failure`]. Whenever anything changes it is sent a new
//! [`Snapshot`], and fetches again the ranges that it has on screen.

mod commands;
mod lists;
mod snapshot;

pub use commands::*;
pub use lists::*;
pub use snapshot::*;

pub use crate::{
    failure::{Cause, Failure},
    settings::{QuietHours, Settings},
};
