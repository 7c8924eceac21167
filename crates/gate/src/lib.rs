//! An agent's side of Sayso. [`Gate`] is the one loop that submits a call, waits, claims the result and reports the
//! outcome. The hooks, the MCP proxy, guarded commands and the sample agent are translations around it.

mod context;
mod error;
mod gate;
pub mod hooks;
mod json;
pub mod mcp;
mod pipes;
mod process;
pub mod sample;
pub mod shell;

pub use context::{Place, host};
pub use error::{Error, Result};
pub use gate::{Gate, LEASE, Passage, Submitted, Ticket};
pub use process::{Signal, Signals};

/// Compiles the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/sdks.md")]
struct Manual;
