//! The Node addon: the command line's `run`, and the library API.
//!
//! It holds no product logic. Values cross the boundary as JSON text, made off the event loop, so
//! they have exactly the shapes of `--json`. The JavaScript in `lib/` is the public face of it.

pub mod chunk;
pub mod command;
pub mod engine;
pub mod job;
mod options;
pub mod project;
pub mod run;
pub mod schema;
