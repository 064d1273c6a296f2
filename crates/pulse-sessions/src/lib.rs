//! Shows whether Pulse helped: what it delivered, what the agent did with it, what the session
//! cost, and where it went wrong.
//!
//! Hooks append to the [`log`]. Everything else runs on demand, on a [`Conversation`] read from
//! the agent's own session file. This crate never knows the index, and never calls a model.

pub mod analysis;
pub mod audit;
mod conversation;
pub mod cost;
pub mod log;
mod loops;
pub mod pages;
mod readers;
pub mod summary;

pub use crate::analysis::Analysis;
pub use crate::conversation::Conversation;
pub use crate::loops::{Loop, LoopDetector};
