//! `pulse code` with Node, real MCP servers and a real model.

mod llama;
mod mcp;
mod node;

use harness::fixtures::code::*;
