//! A snapshot's server with real MCP clients, and behind a real proxy.

mod mcp;
mod nginx;
