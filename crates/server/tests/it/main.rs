//! The server over real HTTP and a real database. With `SAYSO_TEST_ENGINE=postgres` the same tests run on PostgreSQL.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod deadlines;
mod feed;
mod harness;
mod hindsight;
mod histories;
mod input;
mod lives;
mod nodes;
mod people;
mod record;
mod routes;
mod sharing;
mod sso;
mod teams;
mod webhooks;
