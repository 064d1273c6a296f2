//! A minimal MCP client that writes and reads lines of JSON.

use serde_json::{Value, json};

use crate::{Process, Run};

/// A server on standard input and output, spoken to in the stateless revision.
pub struct Mcp(pub Process);

impl Mcp {
    pub fn start(server: Run) -> Self {
        Self(server.spawn())
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.0.write_line(&stateless_request(method, params).to_string());
        serde_json::from_str(&self.0.read_line()).unwrap()
    }

    /// The text of a call that succeeds.
    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> String {
        let response = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(response["result"]["isError"], false, "{response}");
        response["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

pub fn stateless_request(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}
