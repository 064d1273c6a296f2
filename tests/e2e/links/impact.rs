use harness::{Sandbox, column};
use serde_json::{Value, json};

use super::{address, rows, set_up};

pub(super) const SHOP: &str = include_str!("systems/shop.txt");
pub(super) const CALLER: &str = "web:src/profile.ts:2 calls GET /users/:id";

pub(super) fn affected(impact: &Value) -> Vec<String> {
    rows(&impact["affected"])
        .map(|it| format!("{} {}", address(it), it["via"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_function_reaches_other_repositories_through_the_route_that_it_serves() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, SHOP);
    let expected = [
        CALLER,
        "api:src/handlers.ts:1 uses loadAccount",
        "api:src/handlers.ts:5 uses loadAccount",
    ];
    assert_eq!(affected(&sandbox.pulse(&["impact", "loadAccount"]).json()), expected);
    assert_eq!(affected(&sandbox.pulse(&["impact", "api:src/accounts.ts"]).json()), expected);
    assert_eq!(affected(&sandbox.pulse(&["impact", "unrelated"]).json()), [""; 0]);
}

#[test]
fn generated_copies_are_left_out_and_a_line_is_listed_once() {
    let sandbox = Sandbox::new();
    let system = "=== cart:cart.proto\nservice Cart {\n  rpc Empty(Id) returns (Id);\n}\n\
                  === cart:server.py\nclass Cart:\n  def Empty(self): ...\n\
                  add_CartServicer_to_server(Cart(), grpc.server())\n\
                  === web:cart_pb2_grpc.py\nclass Cart:\n  def Empty(it): it.Empty()\n\
                  === web:page.py\nstub = CartStub(grpc.channel())\ndef clear(stub): stub.Empty()\n";
    set_up(&sandbox, system);
    let impact = sandbox.pulse(&["impact", "Empty"]).json();
    assert_eq!(column(&impact["targets"], "path"), ["cart.proto", "server.py"]);
    assert_eq!(affected(&impact), ["web:page.py:2 calls gRPC Cart.Empty"]);
}

#[test]
fn a_route_is_found_under_any_name_for_its_parameter() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, SHOP);
    for route in ["GET /users/:id", "get /users/{userId}", "/users/7"] {
        assert_eq!(affected(&sandbox.pulse(&["impact", route]).json()), [CALLER], "{route}");
    }
    for unknown in ["DELETE /users/:id", "nothingLikeIt", "api:src/gone.ts"] {
        assert_eq!(
            sandbox.pulse(&["impact", unknown]).error()["code"],
            "invalid_input",
            "{unknown}"
        );
    }
}

#[test]
fn a_diff_names_what_still_uses_the_code_as_it_was() {
    let sandbox = Sandbox::new();
    let api = &set_up(&sandbox, SHOP)["api"];
    assert_eq!(api.pulse(&["impact", "--diff"]).json()["affected"], json!([]));

    api.write("src/routes.ts", api.read("src/routes.ts").replace("user.created", "user.joined"));
    let listener = "mailer:worker.py:2 listens on topic user.created";
    assert_eq!(affected(&api.pulse(&["impact", "--diff"]).json()), [listener]);
    api.commit("Rename the topic");

    api.write("src/accounts.ts", api.read("src/accounts.ts").replace("loadAccount", "readAccount"));
    api.write(
        "src/handlers.ts",
        api.read("src/handlers.ts").replace(
            "{ loadAccount } from \"./accounts\";",
            "{ readAccount }\n  from \"./accounts\";",
        ),
    );
    let forgotten = "api:src/handlers.ts:6 uses loadAccount";
    assert_eq!(affected(&api.pulse(&["impact", "--diff"]).json()), [CALLER, forgotten]);
    assert_eq!(
        affected(&api.pulse(&["impact", "--diff", "HEAD~1"]).json()),
        [listener, CALLER, forgotten]
    );
    assert_eq!(api.pulse(&["impact", "--diff=--output=x"]).error()["code"], "invalid_input");
}

#[test]
fn knowledge_about_the_target_and_its_dependants_comes_along() {
    let sandbox = Sandbox::new();
    let api = &set_up(&sandbox, SHOP)["api"];
    let add = |title: &str, body: &str, anchor: &[&str]| {
        api.pulse(&["knowledge", "add", "--type", "fact", "--title", title, "--body", body])
            .args(anchor)
            .ok();
    };
    add("Cached", "For a minute.", &["--anchor", "api:src/accounts.ts#loadAccount"]);
    add("Polled", "Every second.", &["--anchor", "web:src/profile.ts"]);
    add("Slow", "loadAccount scans the table.", &[]);
    add("Beside it", "Not about it.", &["--anchor", "api:src/accounts.ts#unrelated"]);

    let impact = api.pulse(&["impact", "loadAccount"]).json();
    let mut titles = column(&impact["knowledge"], "title");
    titles.sort();
    assert_eq!(titles, ["Cached", "Polled", "Slow"]);
}

#[test]
fn agents_ask_the_same_questions_over_mcp() {
    let sandbox = Sandbox::new();
    let repos = set_up(&sandbox, SHOP);
    let mut server = repos["api"].pulse(&["mcp"]).spawn();
    let mut ask = |method: &str, params: Value| {
        server.write_line(
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        );
        let answer: Value = serde_json::from_str(&server.read_line()).unwrap();
        sandbox.portable(answer["result"]["content"][0]["text"].as_str().unwrap_or_default())
    };
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    let symbol =
        ask("tools/call", json!({"name": "context_symbol", "arguments": {"name": "loadAccount"}}));
    insta::assert_snapshot!(symbol, @r"
    Defined:
    - api: src/accounts.ts:1 loadAccount: export function loadAccount(id: string) {
    Used:
    - api: src/handlers.ts:1
    - api: src/handlers.ts:5 showLoyaltyTier
    ");
    let impact = ask(
        "tools/call",
        json!({"name": "context_impact", "arguments": {"target": "GET /users/:id"}}),
    );
    insta::assert_snapshot!(impact, @r"
    Depends on it:
    - web: [sandbox]/code/web/src/profile.ts:2 fetchProfile: calls GET /users/:id
    ");
}
