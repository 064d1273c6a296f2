//! Invariants of the index that take too many updates to check through the executable.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod fixture;
mod incremental;
mod reading;
