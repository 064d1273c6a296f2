//! Follows a project's files, so that a save is searchable at once.
//!
//! The [`Watcher`] only listens. Whatever takes memory (listing files, parsing, writing the index)
//! is a job for a short-lived [`work`]er process, so an idle watcher stays small however much it
//! has indexed. Nothing else in Pulse depends on a watcher, and it never knows about terminals.

mod endpoint;
mod folders;
mod instance;
mod pending;
mod watcher;
mod worker;

pub use endpoint::token;
pub use instance::{Instance, Mode, Status};
pub use watcher::{Notice, Options, Stopper, Watcher};
pub use worker::work;
