//! `pulse graph`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::browser::Browser;
use crate::harness::{Run, Sandbox, column};

const MARKUP: &str = r#"</script><img src=x onerror="alert(1)"> "quoted" \"#;

/// Three repositories, described by the files that a team would share.
fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    let repos = json!([
        {"name": "web", "purpose": "The storefront"},
        {"name": "api", "purpose": "Orders and checkout", "tags": ["backend"]},
        {"name": "auth", "purpose": MARKUP},
    ]);
    let components = json!([
        {"name": "orders", "repo": "api", "purpose": "Takes orders"},
        {"name": "billing", "repo": "api"},
    ]);
    let evidence = json!([
        {"repo": "web", "path": "src/cart.ts", "line": 12},
        {"repo": "api", "path": "src/routes.ts", "line": 7},
    ]);
    let edges = json!([
        {"from": "repo:web", "type": "calls", "to": "component:orders", "evidence": evidence},
        {"from": "component:orders", "type": "uses", "to": "component:billing"},
        {"from": "repo:api", "type": "depends-on", "to": "repo:auth"},
        {"from": "repo:web", "type": "calls", "to": "repo:auth", "status": "suggested"},
        {"from": "repo:auth", "type": "calls", "to": "repo:web", "status": "rejected"},
    ]);
    describe(&sandbox, "shop", &repos, &components, &edges);
    let note = ["--type", "decision", "--title", "Orders are idempotent", "--body", MARKUP];
    in_shop(&sandbox, &["knowledge", "add", "--repo", "api"]).args(note).ok();
    sandbox
}

fn describe(sandbox: &Sandbox, id: &str, repos: &Value, components: &Value, edges: &Value) {
    sandbox.pulse(&["project", "create", id]).ok();
    let folder = sandbox.pulse_home().join("projects").join(id);
    let manifest = json!({"id": id, "name": id, "repos": repos, "components": components});
    fs::write(folder.join("project.yaml"), manifest.to_string()).unwrap();
    fs::write(folder.join("relationships.yaml"), json!({"relationships": edges}).to_string())
        .unwrap();
}

fn in_shop(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.pulse(arguments).args(["--project", "shop"])
}

/// Thirty repositories: apps call services, which call each other and share a few libraries.
fn describe_estate(sandbox: &Sandbox) {
    let tiers = [("app", 5), ("service", 17), ("library", 5), ("tool", 3)];
    let names = tiers
        .iter()
        .flat_map(|(tier, count)| (0..*count).map(move |number| format!("{tier}-{number}")));
    let repos: Vec<_> =
        names.map(|name| json!({"purpose": format!("What {name} is for"), "name": name})).collect();
    let components: Vec<_> = (0..6).map(|number| json!({"name": format!("part-{number}"), "repo": format!("service-{}", number / 2)})).collect();

    let mut random = fastrand::Rng::with_seed(3);
    let mut edges =
        vec![json!({"from": "repo:service-16", "type": "notifies", "to": "repo:app-0"})];
    for number in 0..17 {
        let caller = if number < 8 {
            format!("app-{}", number % 5)
        } else {
            format!("service-{}", random.usize(..8))
        };
        let status = if number % 4 == 0 { "suggested" } else { "confirmed" };
        let service = format!("repo:service-{number}");
        edges.push(json!({"from": format!("repo:{caller}"), "type": "calls", "to": service, "status": status}));
        edges.push(json!({"from": service, "type": "depends-on", "to": format!("repo:library-{}", random.usize(..5))}));
    }
    describe(sandbox, "estate", &json!(repos), &json!(components), &json!(edges));
}

#[test]
fn mermaid_and_dot_draw_suggestions_dashed_and_leave_rejections_out() {
    let sandbox = shop();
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
    let sandbox = shop();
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

/// The repositories whose boxes overlap, leave the window, or are too small for their text.
const UNREADABLE: &str = "(() => {
    const window = document.querySelector('svg').getBoundingClientRect();
    const nodes = [...document.querySelectorAll('.node:not(.component)')];
    const box = node => node.querySelector('rect').getBoundingClientRect();
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    return nodes.filter(node => !inside(box(node), window) || box(node).width < 100
        || [...node.querySelectorAll('text')].some(text => !inside(text.getBoundingClientRect(), box(node)))
        || nodes.some(other => other !== node && meet(box(node), box(other)))).map(node => node.dataset.node);
})()";

#[test]
fn the_page_is_readable_and_a_click_shows_details() {
    let sandbox = shop();
    let page = sandbox.path("graph.html");
    let draw = |project| sandbox.pulse(&["graph", "--project", project, "--out"]).arg(&page).ok();
    let mut browser = Browser::start(&sandbox);

    draw("shop");
    browser.open(&page);
    browser.screenshot("graph-3");
    assert_eq!(browser.evaluate(UNREADABLE), json!([]));
    let dashes = "[...document.querySelectorAll('.line')].map(line => getComputedStyle(line).strokeDasharray !== 'none')";
    assert_eq!(browser.evaluate(dashes), json!([false, false, false, true]));

    browser.click("[data-node='repo:api'] .name");
    browser.screenshot("graph-3-selected");
    assert_eq!(browser.texts("aside h1"), ["api"]);
    assert_eq!(browser.texts("aside code"), ["web:src/cart.ts:12", "api:src/routes.ts:7"]);
    assert_eq!(browser.texts("aside .body"), [MARKUP]);
    browser.click("[data-node='repo:auth'] .name");
    assert_eq!(browser.texts("aside h1 + p"), [MARKUP]);
    browser.click(".edge.suggested text");
    assert_eq!(browser.texts("aside article"), ["web calls auth suggested"]);

    // The spot is where the automatic layout puts web, which has to give way.
    in_shop(&sandbox, &["graph", "place", "auth", "10", "20"]).ok();
    draw("shop");
    browser.open(&page);
    let position = "document.querySelector(`[data-node='repo:auth']`).getAttribute('transform')";
    assert_eq!(browser.evaluate(position), "translate(10 20)");
    assert_eq!(browser.evaluate(UNREADABLE), json!([]));

    describe_estate(&sandbox);
    draw("estate");
    browser.open(&page);
    browser.screenshot("graph-30");
    assert_eq!(browser.texts(".node:not(.component) .name").len(), 30);
    assert_eq!(browser.evaluate(UNREADABLE), json!([]));
    browser.click("[data-node='repo:service-1'] .name");
    browser.screenshot("graph-30-selected");
}
