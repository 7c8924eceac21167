//! The Rust SDK of Sayso: a typed, asynchronous client for every call of the HTTP API.
//!
//! An agent submits what it is about to do, waits, and runs only the arguments that come back:
//!
//! ```no_run
//! use sayso_client::Client;
//! use sayso_core::{arguments::Arguments, request::{Status, Submission}};
//!
//! # async fn refund() -> Result<(), sayso_client::Error> {
//! let client = Client::new("https://sayso.example.com", "sayso_agent_…")?;
//! let request = client
//!     .submit(&Submission {
//!         key: Some("run-81/call-3".into()),
//!         tool: Some("issue_refund".into()),
//!         arguments: Some(Arguments::parse(r#"{"order": 81, "amount": 10.50}"#)?),
//!         ..Submission::default()
//!     })
//!     .await?;
//!
//! let claimant = sayso_client::random_text();
//! let claimed = loop {
//!     let claimed = client.claim(request.state.id, &claimant, 60).await?;
//!     if claimed.status != Status::Pending {
//!         break claimed;
//!     }
//! };
//! match claimed.arguments {
//!     Some(arguments) if claimed.run => println!("refunding {}", arguments.text()),
//!     _ => println!("{}", claimed.message),
//! }
//! # Ok(())
//! # }
//! ```
//!
//! # On the network
//!
//! - Plain `http://` is for loopback only. `https://` trusts the system's certificates and uses the system's proxy.
//! - A server may live under a path prefix. Redirects are never followed.
//! - A call is tried three times when repeating it cannot do anything twice: any read, claim, decision, outcome or
//!   withdrawal, and a submission with a `key`. Other calls are repeated only when no connection was made.
//! - No call hangs: each gives up after 15 seconds of silence beyond its own `wait`.
//! - [`Error::is_transient`] tells a caller that outlasts outages when to try again, and [`Backoff`] how soon.

mod address;
mod administering;
mod client;
mod error;
mod exports;
mod links;
mod profiles;
mod requests;
mod sso;

pub use address::Address;
pub use administering::{Saved, Scope, Versioned};
pub use client::{Backoff, Client, Reply, random_text};
pub use error::{Error, Result};
pub use exports::{Export, Progress};
pub use links::{Entrance, Invite, Link};
pub use profiles::{Profile, Profiles};
