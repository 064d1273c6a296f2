use std::fs;

use harness::Sandbox;
use serde_json::json;

use super::{changes, hits, index, paths, register};

const CART: &str = "def total_price(items):\n    return sum(item.price for item in items)\n";

#[test]
fn the_report_counts_what_is_in_and_what_changed() {
    let sandbox = Sandbox::new();
    let repo = sandbox
        .repo("app", &[("cart.py", CART), ("old.py", "legacy = 1\n"), ("README.md", "# Shop\n")]);
    register(&sandbox, &repo);
    let first = index(&repo);
    assert_eq!(
        first["repos"],
        json!([{"name": "app", "files": 3, "chunks": 3, "added": 3, "changed": 0, "removed": 0, "skipped": {}, "worktrees": 0}])
    );
    assert_eq!((&first["project"], &first["warnings"]), (&json!("shop"), &json!([])));
    assert_eq!(changes(&index(&repo)), [0, 0, 0]);

    repo.write("cart.py", CART.replace("total", "gross"));
    repo.write("README.md", "# Shop\n");
    repo.write("tax.py", "vat = 20\n");
    fs::remove_file(repo.path("old.py")).unwrap();
    assert_eq!(changes(&index(&repo)), [1, 1, 1]);
    assert_eq!(paths(&repo, "gross vat legacy"), ["cart.py", "tax.py"]);
    assert_eq!(changes(&repo.pulse(&["index", "--rebuild", "--force"]).json()), [3, 0, 0]);
}

#[test]
fn a_change_that_keeps_size_and_time_is_noticed() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("rate.py", "alpha = 1\n")]);
    register(&sandbox, &repo);
    index(&repo);
    let modified = fs::metadata(repo.path("rate.py")).unwrap().modified().unwrap();
    let file = repo.write("rate.py", "gamma = 1\n");
    fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
    assert_eq!(changes(&index(&repo)), [0, 1, 0]);
}

#[test]
fn an_id_lasts_as_long_as_its_content() {
    let function =
        |name: &str| format!("def {name}():\n{}\n", format!("    {name}_step()\n").repeat(50));
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("jobs.py", &(function("invoice") + &function("refund")))]);
    register(&sandbox, &repo);
    let found = |query| hits(&repo, query).remove(0);
    index(&repo);
    let (invoice, refund) = (found("invoice"), found("refund"));

    repo.write(
        "jobs.py",
        function("invoice").replace("():", "(late):\n    pass") + &function("refund"),
    );
    repo.pulse(&["index", "--rebuild"]).ok();
    assert_eq!(found("refund")["id"], refund["id"]);
    assert_eq!(found("refund")["startLine"], refund["startLine"].as_u64().unwrap() + 1);
    assert_ne!(found("invoice")["id"], invoice["id"]);
}

#[test]
fn a_file_that_changed_since_indexing_is_stale_but_a_touched_one_is_not() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("cart.py", CART)]);
    register(&sandbox, &repo);
    index(&repo);
    repo.write("cart.py", CART);
    assert_eq!(hits(&repo, "total price")[0]["stale"], false);
    repo.write("cart.py", format!("import os\n{CART}"));
    assert_eq!(hits(&repo, "total price")[0]["stale"], true);
}

#[test]
fn the_report_reads_well() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("cart.py", CART), (".env", "A=1\n"), ("logo.png", "\0")]);
    register(&sandbox, &repo);
    let page = repo.pulse(&["index"]).ok().stdout;
    insta::assert_snapshot!(page.rsplit_once(" (").unwrap().0, @"
    REPOSITORY  FILES  CHUNKS  CHANGES
    app         1      1       1 added

    Left out
    app  1 secret, 1 binary

    ✓ Indexed 1 file
    ");
    assert_eq!(
        repo.pulse(&["index", "--explain", "cart.py"]).ok().stdout,
        "✓ cart.py is included as source, in 1 chunk\n"
    );
}
