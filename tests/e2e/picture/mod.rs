//! `pulse graph`.

use harness::fixtures::picture::{in_shop, shop};
use harness::{Sandbox, column};
use serde_json::json;

#[test]
fn mermaid_and_dot_draw_suggestions_dashed_and_leave_rejections_out() {
    let sandbox = Sandbox::new();
    shop(&sandbox);
    assert_eq!(
        in_shop(&sandbox, &["graph"]).ok().stdout,
        r#"flowchart LR
  n0["web"]
  subgraph n1["api"]
    n2["orders"]
    n3["billing"]
  end
  n4["auth"]
  n0 -->|"calls"| n2
  n2 -->|"uses"| n3
  n1 -->|"depends-on"| n4
  n0 -.->|"calls"| n4
"#
    );
    assert_eq!(
        in_shop(&sandbox, &["graph", "--format", "dot"]).ok().stdout,
        r#"digraph "shop" {
  rankdir=LR;
  node [shape=box, style=rounded];
  "repo:web" [label="web", tooltip="The storefront"];
  subgraph cluster_1 {
    "repo:api" [label="api", tooltip="Orders and checkout"];
    "component:orders" [label="orders", shape=component, tooltip="Takes orders"];
    "component:billing" [label="billing", shape=component];
  }
  "repo:auth" [label="auth", tooltip="</script><img src=x onerror=\"alert(1)\"> \"quoted\" \\"];
  "repo:web" -> "component:orders" [label="calls"];
  "component:orders" -> "component:billing" [label="uses"];
  "repo:api" -> "repo:auth" [label="depends-on"];
  "repo:web" -> "repo:auth" [label="calls", style=dashed];
}
"#
    );
}

#[test]
fn a_placed_node_keeps_its_position() {
    let sandbox = Sandbox::new();
    shop(&sandbox);
    let placed = in_shop(&sandbox, &["graph", "place", "auth", "-40", "300"]).json();
    assert_eq!(placed, json!({"node": "repo:auth", "x": -40.0, "y": 300.0}));

    let picture = in_shop(&sandbox, &["graph", "--format", "json"]).json();
    assert_eq!(
        column(&picture["nodes"], "id"),
        ["repo:web", "repo:api", "component:orders", "component:billing", "repo:auth"]
    );
    assert_eq!(picture["nodes"][4]["position"], json!({"x": -40.0, "y": 300.0}));
    assert_eq!(column(&picture["nodes"][1]["knowledge"], "title"), ["Orders are idempotent"]);

    assert_eq!(
        in_shop(&sandbox, &["graph", "place", "nowhere", "0", "0"]).error()["code"],
        "invalid_input"
    );
    assert_eq!(
        in_shop(&sandbox, &["graph", "place", "web", "NaN", "0"]).error()["code"],
        "invalid_input"
    );
}
