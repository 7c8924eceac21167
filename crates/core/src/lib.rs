//! Sayso's rules and wire types. Nothing here does I/O or reads a clock: the time and the facts are passed in.

pub mod agents;
pub mod arguments;
pub mod audit;
pub mod card;
pub mod digest;
pub mod ids;
pub mod insights;
pub mod ledger;
pub mod limits;
pub mod members;
pub mod organization;
pub mod permissions;
pub mod policy;
pub mod problem;
pub mod request;
pub mod routing;
pub mod shell;
pub mod sso;
pub mod time;
pub mod webhooks;
