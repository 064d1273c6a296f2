//! The live MCP server.

use harness::fixtures::context::{Shop, normalise};
use harness::mcp::{Mcp, stateless_request};
use harness::{Sandbox, column};
use insta::assert_snapshot;
use serde_json::{Value, json};

#[test]
fn the_four_main_tools_are_listed_first_and_answer() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.add_record("rule", "Small commits", "One idea a commit.");
    shop.billing
        .pulse(&["knowledge", "add", "--type", "rule", "--title", "Cents", "--body", "No floats."])
        .ok();
    shop.web
        .pulse(&["component", "add", "tokens", "--repo", "auth", "--purpose", "Mints tokens."])
        .ok();
    shop.web.pulse(&["relationship", "add", "repo:web", "calls", "component:tokens"]).ok();
    let id = shop.web.pulse(&["search", "invoice total"]).json()["results"][0]["id"].take();
    let calls = json!([
        ["context_search", {"query": "invoice total", "repo": "billing", "limit": 1}],
        ["context_get", {"id": id}],
        ["context_relationships", {"of": "auth"}],
        ["context_rules", {}],
        ["context_search", {"query": 7}],
    ]);

    let mut server = Mcp::start(shop.web.pulse(&["mcp"]));

    let listed = server.request("tools/list", json!({}));
    let four = &listed["result"]["tools"].as_array().unwrap()[..4];
    assert_eq!(
        column(&json!(four), "name"),
        ["context_search", "context_get", "context_relationships", "context_rules"]
    );
    for tool in four {
        assert_eq!(
            (&tool["annotations"]["readOnlyHint"], &tool["_meta"]["anthropic/alwaysLoad"]),
            (&json!(true), &json!(true))
        );
    }
    let call = |call: &Value| {
        server.request("tools/call", json!({"name": call[0], "arguments": call[1]}))["result"]
            .take()
    };
    let results: Vec<_> = calls.as_array().unwrap().iter().map(call).collect();
    let shown = |result: &Value| {
        format!(
            "== error: {}\n{}",
            result["isError"],
            result["content"][0]["text"].as_str().unwrap()
        )
    };
    assert_snapshot!(normalise(&sandbox, &results.iter().map(shown).collect::<Vec<_>>().join("\n")), @r#"
    == error: false
    billing: [sandbox]/code/billing/invoices.py:1-4 calculate_invoice_total [id]
      def calculate_invoice_total(lines, tax_rate):
          """Adds up the invoice lines, and applies the tax rate."""
          subtotal = sum(line.price * line.quantity for line in lines)
          return round(subtotal * (1 + tax_rate), 2)

    Note: only words were matched: semantic search is not set up; run `pulse semantic setup`
    == error: false
    billing: [sandbox]/code/billing/invoices.py:1-4 calculate_invoice_total [id]
    def calculate_invoice_total(lines, tax_rate):
        """Adds up the invoice lines, and applies the tax rate."""
        subtotal = sum(line.price * line.quantity for line in lines)
        return round(subtotal * (1 + tax_rate), 2)

    == error: false
    repo:web calls component:tokens

    repo:auth ([sandbox]/code/auth)
    component:tokens (in auth): Mints tokens.
    repo:web ([sandbox]/code/web)
    == error: false
    ## Small commits (project)
    One idea a commit.

    Other repositories have rules of their own (pass repo): billing (1)
    == error: true
    bad arguments for context_search: query: invalid type: integer `7`, expected a string
    "#);
}

#[test]
fn discovery_needs_no_handshake_and_a_project_made_later_is_seen() {
    let sandbox = Sandbox::new();
    let shop = Shop::unregistered(&sandbox);
    let mut server = Mcp::start(shop.web.pulse(&["mcp"]));
    let rules = json!({"name": "context_rules", "arguments": {}});

    let discovered = server.request("server/discover", json!({}));
    assert!(
        discovered["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .contains(&json!("2026-07-28"))
    );
    assert_eq!(server.request("tools/call", rules)["result"]["isError"], true);
    assert_eq!(server.request("tools/call", json!({"name": "nope"}))["error"]["code"], -32602);

    sandbox.project("shop", &[&shop.web]);
    assert_eq!(server.call("context_rules", json!({})), "No rules apply here.");
}

#[test]
fn the_server_ends_with_its_client_whatever_it_is_doing() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    let search = stateless_request(
        "tools/call",
        json!({"name": "context_search", "arguments": {"query": "tax"}}),
    );
    for round in 0..10 {
        let mut server = shop.web.pulse(&["mcp"]).spawn();
        if round % 2 == 1 {
            shop.billing.write("post.py", format!("TAX = {round}\n"));
            server.write_line(&search.to_string());
        }
        assert_eq!(server.finish().status, Some(0));
    }
}
