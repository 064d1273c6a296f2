use harness::Sandbox;
use serde_json::{Value, json};

use super::{address, files_of, rows, set_up};

const SHOP: &str = include_str!("systems/shop.txt");

/// `from type to: evidence…`
fn edges(list: &Value) -> Vec<String> {
    let describe = |edge: &Value| {
        let [from, kind, to] = ["from", "type", "to"].map(|key| edge[key].as_str().unwrap());
        format!(
            "{from} {kind} {to}: {}",
            rows(&edge["evidence"]).map(address).collect::<Vec<_>>().join(" ")
        )
    };
    rows(list).map(describe).collect()
}

#[test]
fn suggestions_wait_for_a_decision_which_is_remembered() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, SHOP);
    let suggested = sandbox.pulse(&["relationship", "discover"]).json();
    let expected = [
        "repo:api publishes-to repo:mailer: api:src/routes.ts:4 mailer:worker.py:2",
        "repo:web calls repo:api: web:src/profile.ts:2 api:src/routes.ts:3",
        "repo:web depends-on repo:api: web:package.json:1 api:package.json:1",
    ];
    assert_eq!(edges(&suggested), expected);
    assert!(rows(&suggested).all(|edge| edge["status"] == "suggested"));
    let map = || sandbox.pulse(&["context", "map"]).ok().stdout;
    assert!(!map().contains("calls"));

    sandbox.pulse(&["relationship", "reject", suggested[0]["id"].as_str().unwrap()]).ok();
    assert_eq!(edges(&sandbox.pulse(&["relationship", "discover"]).json()), expected[1..]);
    assert_eq!(edges(&sandbox.pulse(&["relationship", "confirm", "--all"]).json()), expected[1..]);
    assert_eq!(sandbox.pulse(&["relationship", "discover"]).json(), json!([]));
    assert!(map().contains("calls") && !map().contains("publishes-to"));
    assert_eq!(sandbox.pulse(&["relationship", "confirm", "r-0"]).error()["code"], "invalid_input");
}

#[test]
fn setup_offers_what_it_finds_and_only_a_person_confirms_it() {
    let sandbox = Sandbox::new();
    for (name, files) in files_of(SHOP) {
        sandbox.repo(name, &files);
    }
    let unattended = sandbox.pulse(&["setup", "--yes"]).json();
    assert_eq!(edges(&unattended["suggested"]).len(), 3);
    assert!(!unattended["map"]["text"].as_str().unwrap().contains("calls"));

    let mut terminal = sandbox.pulse(&["setup"]).in_terminal();
    terminal.expect("MB");
    terminal.press("n\r");
    terminal.expect("GET /users/:id");
    terminal.expect("Tell agents of them? [Y/n]");
    terminal.press("\r");
    terminal.expect("repo:web calls repo:api");
    assert!(terminal.finish().success(), "{}", terminal.text());
    assert_eq!(sandbox.pulse(&["relationship", "discover"]).json(), json!([]));
}

#[test]
fn a_route_that_two_repositories_serve_needs_a_name_to_tell_them_apart() {
    let sandbox = Sandbox::new();
    let system = "=== billing-service:a.js\napp.get('/reports', list);\n\
                  === stock:a.js\napp.get('/reports', list);\n\
                  === vague:a.js\nfetch(`${BASE}/reports`);\n\
                  === web:a.js\nfetch(`${BILLING_URL}/reports`);\n\
                  === whole:a.js\napp.get('/reports', list);\nfetch('/reports');\n";
    set_up(&sandbox, system);
    let suggested = sandbox.pulse(&["relationship", "discover"]).json();
    assert_eq!(
        edges(&suggested),
        ["repo:web calls repo:billing-service: web:a.js:1 billing-service:a.js:1"]
    );
}

#[test]
fn a_packet_about_a_route_points_at_its_caller_while_the_link_holds() {
    let sandbox = Sandbox::new();
    let repos = set_up(&sandbox, SHOP);
    let other_side = || {
        let packet = repos["api"]
            .pulse(&["context", "resolve", "change what showLoyaltyTier returns"])
            .json();
        let item = rows(&packet["items"]).find(|item| item["repo"] == "web")?;
        Some(format!(
            "{}:{} {}",
            item["path"].as_str()?,
            item["startLine"],
            item["title"].as_str()?
        ))
    };
    assert_eq!(other_side().unwrap(), "src/profile.ts:2 fetchProfile, which calls GET /users/:id");

    let profile = repos["web"].read("src/profile.ts");
    repos["web"].write("src/profile.ts", format!("// Moved down.\n{profile}"));
    assert_eq!(other_side().unwrap(), "src/profile.ts:3 fetchProfile, which calls GET /users/:id");
    repos["web"].write("src/profile.ts", profile.replace("/users/", "/people/"));
    assert_eq!(other_side(), None);

    repos["web"].write("src/profile.ts", profile);
    let suggested = sandbox.pulse(&["relationship", "discover"]).json();
    sandbox.pulse(&["relationship", "reject", suggested[1]["id"].as_str().unwrap()]).ok();
    assert_eq!(other_side(), None);
}
