//! Two MCP clients: the official SDK, and bare lines of JSON for when only the answer matters.

use std::path::Path;

use serde_json::{Value, json};

use super::{Process, Run, Sandbox, tools};

/// Runs `calls` through the official SDK. `server` has a `url`, or a `command` and its `args`.
pub(crate) fn with_sdk(sandbox: &Sandbox, cwd: &Path, mut server: Value, calls: Value) -> Value {
    server["calls"] = calls;
    let script = tools::workspace().join("tests/clients/mcp-sdk.mjs");
    let sdk = tools::npm(&["@modelcontextprotocol/sdk@1.32.3"]);
    sandbox.program("node").cwd(cwd).args([script, sdk]).stdin(server.to_string()).ok().json()
}

/// A server on standard input and output, spoken to in the stateless revision.
pub(crate) struct Mcp(pub(crate) Process);

impl Mcp {
    pub(crate) fn start(server: Run) -> Self {
        Self(server.spawn())
    }

    /// The whole response.
    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.0.write_line(&stateless_request(method, params).to_string());
        serde_json::from_str(&self.0.read_line()).unwrap()
    }

    /// The text of a call that succeeds.
    #[track_caller]
    pub(crate) fn call(&mut self, name: &str, arguments: Value) -> String {
        let response = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(response["result"]["isError"], false, "{response}");
        response["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

pub(crate) fn stateless_request(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}
