//! Immutable, cited snapshots of context, and their MCP server.
