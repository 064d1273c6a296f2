//! The live MCP server.
