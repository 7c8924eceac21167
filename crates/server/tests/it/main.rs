//! The server over real HTTP and a real database. With `SAYSO_TEST_ENGINE=postgres` the same tests run on PostgreSQL.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod harness;
mod lives;
