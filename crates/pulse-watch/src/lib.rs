//! Follows a project's files, so that a save is searchable at once.
//!
//! The [`Watcher`] only listens for changes. Anything that needs memory (listing files, parsing,
//! writing the index) runs in a short-lived [`work`]er process, so an idle watcher stays small. The
//! rest of Pulse never requires a watcher, and this crate never writes to a terminal.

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
