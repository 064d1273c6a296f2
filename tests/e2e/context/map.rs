use harness::Sandbox;
use harness::fixtures::context::{Shop, normalise, text};
use insta::assert_snapshot;
use serde_json::Value;

const MANDATORY: &str = "Signs users in, and is the only service that may mint tokens.";

fn described(sandbox: &Sandbox) -> Shop<'_> {
    let shop = Shop::new(sandbox);
    shop.web.pulse(&["repo", "edit", "auth", "--mandatory", "--purpose", MANDATORY]).ok();
    let optional = format!("Charges customers. {}", "It keeps every ledger for years. ".repeat(12));
    shop.web
        .pulse(&["repo", "edit", "billing", "--tags", "payment,dunning", "--purpose", &optional])
        .ok();
    shop.web.pulse(&["relationship", "add", "repo:web", "calls", "repo:auth"]).ok();
    shop.web.pulse(&["relationship", "add", "repo:web", "submits-orders-to", "repo:billing"]).ok();
    shop.web
        .pulse(&["relationship", "add", "repo:billing", "verifies-users-with", "repo:auth"])
        .ok();
    shop
}

fn map_within(shop: &Shop, tokens: usize) -> Value {
    shop.set("sessionTokens", &tokens.to_string());
    shop.web.pulse(&["context", "map"]).json()
}

#[test]
fn the_map_names_every_repository_relationship_and_rule() {
    let sandbox = Sandbox::new();
    let shop = described(&sandbox);
    shop.web.pulse(&["repo", "edit", "billing", "--purpose", "Charges customers."]).ok();
    let rule = [
        "--type",
        "rule",
        "--title",
        "No inline styles",
        "--tags",
        "css",
        "--body",
        "Use classes.",
    ];
    shop.web.pulse(&["knowledge", "add"]).args(rule).ok();

    assert_snapshot!(normalise(&sandbox, &shop.start("s", "startup")), @r#"
    <pulse-context>
    - This is the project shop, in the repository web. Pulse's context_search covers all of it.
    - The index is built (files: 3, knowledge records: 1). [id]
    Repositories:
    - auth (TypeScript, [sandbox]/code/auth)
    - billing (Python, [sandbox]/code/billing)
    - web (Go, [sandbox]/code/web)
    Purposes:
    - auth: Signs users in, and is the only service that may mint tokens.
    - billing: Charges customers.
    Relationships:
    - repo:web calls repo:auth
    - repo:web submits-orders-to repo:billing
    - repo:billing verifies-users-with repo:auth
    Rules:
    - 1 rule applies here. context_rules returns it, to be read before planning or editing [id]
      "No inline styles" (css)
    </pulse-context>
    "#);
    assert_snapshot!(text(&map_within(&shop, 0)), @"<pulse-context>- This is the project shop, in the repository web. Pulse's context_search covers all of it.</pulse-context>");
}

#[test]
fn optional_purposes_shorten_then_go_then_relationships_become_a_pointer() {
    let sandbox = Sandbox::new();
    let shop = described(&sandbox);
    let (mut tokens, mut stages) = (1000, Vec::new());
    loop {
        let map = map_within(&shop, tokens);
        let text = text(&map);
        assert!(text.contains(MANDATORY) && text.contains("\n- billing"), "{text}");
        assert_eq!(map["overBudget"], text.len() > tokens * 3);
        stages.push(match () {
            () if map["overBudget"] == true => "over budget",
            () if text.contains("3 confirmed") => "relationships pointed to",
            () if !text.contains("Charges") => "purpose gone",
            () if text.contains('…') => "purpose shortened",
            () => "whole",
        });
        if map["overBudget"] == true {
            break;
        }
        tokens = (text.len() - 1) / 3;
    }
    stages.dedup();
    assert_eq!(
        stages,
        ["whole", "purpose shortened", "purpose gone", "relationships pointed to", "over budget"]
    );

    shop.start("s", "startup");
    assert_eq!(
        shop.web.pulse(&["status"]).json()["projects"][0]["sessions"][0]["mapOverBudget"],
        true
    );
}

#[test]
fn a_purpose_that_the_map_left_out_comes_once_with_its_tag() {
    let sandbox = Sandbox::new();
    let shop = described(&sandbox);
    shop.set("sessionTokens", "0");
    shop.start("s", "startup");

    assert_eq!(shop.prompt("s", "is prepayment possible?"), "");
    assert!(shop.prompt("s", "who handles Payments?").contains("- billing: Charges customers."));
    assert_eq!(shop.prompt("s", "and dunning?"), "");

    shop.set("sessionTokens", "1000");
    assert!(shop.start("whole", "startup").contains("- billing: Charges customers."));
    assert_eq!(shop.prompt("whole", "who handles payments?"), "");
}
