//! Starts other people's programs in a sandbox and talks to them.

pub(crate) mod browser;
pub(crate) mod mcp_sdk;
pub(crate) mod runtimes;
