//! The official MCP client, from the TypeScript SDK.

use std::path::Path;

use harness::Sandbox;
use serde_json::Value;

use crate::tools;

/// Runs `calls` through the official SDK. `server` has a `url`, or a `command` and its `args`.
pub(crate) fn with_sdk(sandbox: &Sandbox, cwd: &Path, mut server: Value, calls: Value) -> Value {
    server["calls"] = calls;
    let script = tools::script("mcp-sdk.mjs");
    let sdk = tools::npm(&["@modelcontextprotocol/sdk@1.32.3"]);
    sandbox.program("node").cwd(cwd).args([script, sdk]).stdin(server.to_string()).ok().json()
}
