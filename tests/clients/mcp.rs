//! The live MCP server, through the official SDK.

use harness::fixtures::context::Shop;
use harness::mcp::Mcp;
use harness::pulse_executable;
use serde_json::json;

use crate::drivers::mcp_sdk::with_sdk;
use crate::tools;

/// The default suite checks what the minimal client gets.
#[test]
fn the_official_client_gets_the_same_tools_and_answers_as_the_minimal_one() {
    let sandbox = tools::sandbox();
    let shop = Shop::new(&sandbox);
    shop.add_record("rule", "Small commits", "One idea a commit.");
    shop.web.pulse(&["relationship", "add", "repo:web", "calls", "repo:auth"]).ok();
    let id = shop.web.pulse(&["search", "invoice total"]).json()["results"][0]["id"].take();
    let calls = [
        ("context_search", json!({"query": "invoice total", "repo": "billing", "limit": 1})),
        ("context_get", json!({"id": id})),
        ("context_relationships", json!({"of": "auth"})),
        ("context_rules", json!({})),
        ("context_search", json!({"query": 7})),
    ];
    let server = json!({"command": pulse_executable(), "args": ["mcp"]});

    let seen = with_sdk(&sandbox, &shop.web.root, server, json!(calls));

    let mut minimal = Mcp::start(shop.web.pulse(&["mcp"]));
    assert_eq!(seen["server"]["name"], "pulse");
    assert_eq!(seen["tools"], minimal.request("tools/list", json!({}))["result"]["tools"]);
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let expected = minimal.request("tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(seen["results"][index]["isError"], index == 4, "{name}");
        assert_eq!(seen["results"][index]["content"], expected["result"]["content"], "{name}");
    }
}
