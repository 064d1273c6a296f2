//! Shows whether Pulse helped: what it delivered, what the agent did with it, what the session
//! cost, and where it went wrong.
//!
//! Hooks append to the [`log`]. Everything else runs on demand, on a [`Conversation`] read from the
//! runtime's own session file. This crate never reads the index and never calls a model.

pub mod analysis;
pub mod audit;
mod conversation;
mod corrections;
pub mod cost;
mod formats;
pub mod holdout;
pub mod log;
mod loops;
pub mod pages;
pub mod replay;
pub mod summary;

pub use crate::analysis::Analysis;
pub use crate::conversation::{Conversation, pattern, sentences};
pub use crate::corrections::{Correction, Corrections, repeated_corrections};
pub use crate::formats::{session_files, steps};
pub use crate::loops::{Loop, LoopDetector};
