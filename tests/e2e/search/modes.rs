use harness::mcp::Mcp;
use harness::{Repo, Sandbox};
use insta::assert_snapshot;
use serde_json::json;

use super::{paths, project, search};

const PAY: &str = "def refund(order):\n    log('refund (full)')\n    return order\n\n\ndef void(order):\n    refund(order)\n    refund(order.twin)\n";

fn two_repositories(sandbox: &Sandbox) -> Repo<'_> {
    let api = sandbox.repo(
        "api",
        &[
            ("src/pay/pay.py", PAY),
            ("src/ui/pay.ts", "export const label = 'refund';\n"),
            ("tests/test_pay.py", "def test_it():\n    refund(1)\n"),
            ("docs/pay.md", "# Paying\nA refund takes a day.\n"),
            ("rates.csv", "refund(1)\n"),
        ],
    );
    let web = sandbox.repo("web", &[("shop.js", "function undo() {\n  api.refund(1);\n}\n")]);
    sandbox.project("shop", &[&api, &web]);
    api
}

#[test]
fn filters_narrow_by_path_component_language_and_kind() {
    let sandbox = Sandbox::new();
    let api = two_repositories(&sandbox);
    api.pulse(&["component", "add", "screens", "--path", "src/ui"]).ok();
    let web = sandbox.path("code/web");
    for (filter, expected) in [
        (["--only-path", "./src/pay"], "src/pay/pay.py"),
        (["--only-path", "*.md"], "docs/pay.md"),
        (["--only-path", web.to_str().unwrap()], "shop.js"),
        (["--component", "screens"], "src/ui/pay.ts"),
        (["--language", "typescript"], "src/ui/pay.ts"),
        (["--language", "js"], "shop.js"),
        (["--kind", "test"], "tests/test_pay.py"),
        (["--kind", "doc"], "docs/pay.md"),
    ] {
        assert_eq!(paths(&api, &["refund", filter[0], filter[1]]), [expected], "{filter:?}");
        assert_eq!(
            paths(&api, &["refund", "--exact", filter[0], filter[1]]),
            [expected],
            "{filter:?}"
        );
    }
    let nothing = search(&api, &["refund", "--kind", "test", "--language", "js"]);
    assert!(nothing["warnings"][0].as_str().unwrap().contains("filters"), "{nothing}");
    for wrong in [["--language", "klingon"], ["--component", "nothing"], ["--regex", "("]] {
        assert_eq!(api.pulse(&["search", "refund"]).args(wrong).error()["code"], "invalid_input");
    }
}

#[test]
fn an_exact_search_lists_every_line_by_declaration_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    let api = two_repositories(&sandbox);
    let mut server = Mcp::start(api.pulse(&["mcp"]));
    let listed =
        server.call("context_search", json!({"query": "refund(", "exact": true, "colour": "red"}));
    assert_snapshot!(sandbox.portable(&listed), @r"
    api: src/pay/pay.py:1-3 refund [api:src/pay/pay.py:1-3]
      1: def refund(order):

    api: src/pay/pay.py:6-8 void [api:src/pay/pay.py:6-8]
      7: refund(order)
      8: refund(order.twin)

    web: [sandbox]/code/web/shop.js:1-3 undo [web:shop.js:1-3]
      2: api.refund(1);

    api: tests/test_pay.py:1-2 test_it [api:tests/test_pay.py:1-2]
      2: refund(1)

    Note: not searched: 1 file of data, minified code or excessive size, such as api: rates.csv
    Note: `colour` was ignored, since context_search has no such argument.
    ");

    let cut = search(&api, &[r"^\s+refund\(\w+", "--regex", "--limit", "1"]);
    assert_eq!((&cut["mode"], &cut["total"]), (&json!("exact"), &json!(3)));
    assert_eq!(cut["results"][0]["matches"], json!([{"line": 7, "text": "    refund(order)"}]));
    assert!(
        cut["warnings"][0].as_str().unwrap().starts_with("the list is cut: 3 lines in 2 files")
    );
}

#[test]
fn an_exact_search_cannot_probe_a_masked_secret() {
    let sandbox = Sandbox::new();
    let repo = project(&sandbox, &[("db.py", "password = \"k8Zq2LmX9vTw4RbN7cYd\"\n")]);
    assert_eq!(search(&repo, &["password", "--exact"])["total"], 1);
    assert_eq!(search(&repo, &["k8Zq2", "--exact"])["total"], 0);
}

#[test]
fn a_budget_buys_whole_declarations_and_is_never_exceeded() {
    let sandbox = Sandbox::new();
    let long =
        format!("def reconcile(rows):\n{}    return rows", "    rows = rows.next()\n".repeat(150));
    let repo = project(
        &sandbox,
        &[("a.py", &format!("import os\n\n\n{long}\n")), ("b.py", "reconcile(1)\n")],
    );

    let roomy = search(&repo, &["reconcile", "--budget", "2000"]);
    assert_eq!(
        (&roomy["results"][0]["excerpt"], &roomy["results"][0]["endLine"]),
        (&json!(long), &json!(155))
    );
    let tight = search(&repo, &["reconcile", "--budget", "100"]);
    assert!(tight["results"][0]["excerpt"].as_str().unwrap().len() < 300, "{tight}");
    assert_eq!(tight["warnings"], json!(["1 more hit did not fit in the budget"]));
}

#[test]
fn an_excerpt_starts_at_what_matched_and_not_at_attributes() {
    let sandbox = Sandbox::new();
    let fields: String = (0..20).map(|n| format!("    field{n}: u8,\n")).collect();
    let source =
        format!("\n#[derive(Debug)]\n#[serde(default)]\npub struct Voucher {{\n{fields}}}\n");
    let repo = project(&sandbox, &[("a.rs", &source)]);
    assert_eq!(search(&repo, &["Voucher"])["results"][0]["startLine"], 4);
    assert_eq!(search(&repo, &["serde default"])["results"][0]["startLine"], 3);
}
