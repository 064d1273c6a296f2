use harness::{Sandbox, column};
use serde_json::json;

use super::{address, assert_same, marked, rows, set_up};

const NAMES: &str = include_str!("systems/names.txt");
const SHOP: &str = include_str!("systems/shop.txt");

#[test]
fn references_follow_imports_scope_and_types_in_every_language() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, NAMES);
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for name in ["Token.renew", "issue", "tokens", "var.region"] {
        let symbols = sandbox.pulse(&["symbol", name]).json();
        for reference in rows(&symbols["references"]) {
            let mark = if reference["confident"] == true { "USES" } else { "MAYBE" };
            found.push(format!("{} {mark} {name}", address(reference)));
        }
        for mark in ["USES", "MAYBE"] {
            let lines = marked(NAMES, mark)
                .into_iter()
                .filter(|(_, names)| names.split(' ').any(|it| it == name));
            expected.extend(lines.map(|(line, _)| format!("{line} {mark} {name}")));
        }
    }
    assert_same(found, expected);
}

#[test]
fn a_name_can_be_narrowed_by_module_or_by_file() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, NAMES);
    let defined_in =
        |name| column(&sandbox.pulse(&["symbol", name]).json()["definitions"], "path").join(" ");
    assert_eq!(defined_in("shop_auth.token.issue"), "shop_auth/token.py");
    assert_eq!(defined_in("auth:src/token.rs#Token::renew"), "src/token.rs");
    assert_eq!(defined_in("Shop.Auth.Lease"), "Token.cs Token.php");
    assert_eq!(defined_in("Nobody.renew"), "");
}

#[test]
fn a_worktree_is_read_as_it_is_now_with_secrets_masked() {
    let sandbox = Sandbox::new();
    let repos = set_up(&sandbox, SHOP);
    let worktree = repos["api"].worktree(sandbox.path("code/feature"), "feature");
    worktree.write("src/new.ts", "\u{feff}// New.\r\nconst DSN = 'postgres://app:hunter2@db';\r\n");

    let found = worktree.pulse(&["symbol", "DSN"]).json();
    assert_eq!(address(&found["definitions"][0]), "api:src/new.ts:2");
    assert_eq!(found["definitions"][0]["text"], "const DSN = 'postgres://app:[masked]@db';");
    assert_eq!(repos["api"].pulse(&["symbol", "DSN"]).json()["definitions"], json!([]));
}

#[test]
fn the_terminal_shows_definitions_references_and_outlines() {
    let sandbox = Sandbox::new();
    let repos = set_up(&sandbox, SHOP);
    insta::assert_snapshot!(repos["web"].pulse(&["symbol", "loadAccount"]).ok().stdout, @r#"
    Definitions (1)
    api  src/accounts.ts:1  function  loadAccount

    References (2)
    api  src/handlers.ts:1                   import { loadAccount } from "./accounts";
    api  src/handlers.ts:5  showLoyaltyTier  response.json(loadAccount(request.params.id));
    "#);
    insta::assert_snapshot!(repos["api"].pulse(&["symbol", "--outline", "src/handlers.ts"]).ok().stdout, @"4-6  function  showLoyaltyTier  Answers with the loyalty tier of a customer.");
}

#[test]
fn no_argument_reads_outside_the_indexed_files() {
    let sandbox = Sandbox::new();
    let repos = set_up(&sandbox, SHOP);
    let outside = sandbox.write("code/outside.py", "def hidden(): ...\n");
    repos["api"].write("secrets.yaml", "key: value\n");
    for file in ["../outside.py", "api:../outside.py", outside.to_str().unwrap(), "secrets.yaml"] {
        assert_eq!(
            repos["api"].pulse(&["symbol", "--outline", file]).error()["code"],
            "invalid_input",
            "{file}"
        );
    }
    assert_eq!(repos["api"].pulse(&["symbol", "::"]).error()["code"], "invalid_input");
}
