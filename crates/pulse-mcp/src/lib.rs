//! The live MCP server, and the tools that it shares with Pulse's own agent.
//!
//! A tool is one call on the [`Pulse`](pulse_context::Pulse) handle, worded for a model. Nothing
//! here retrieves or ranks, and nothing knows a terminal.

mod server;
mod tools;

pub use crate::server::serve;
pub use crate::tools::{TOOLS, Tool};
