use std::fs;

use harness::Sandbox;
use harness::fixtures::context::{ABOUT_TOKENS, Shop};
use serde_json::Value;

use crate::storage::files_in;

fn named<'a>(report: &'a Value, status: &str) -> Vec<&'a str> {
    let checks =
        report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == status);
    checks.map(|check| check["name"].as_str().unwrap()).collect()
}

#[test]
fn every_problem_is_in_one_report_with_its_fix() {
    let sandbox = Sandbox::new();
    assert_eq!(named(&sandbox.pulse(&["doctor", "--json"]).fails().json(), "problem"), ["home"]);
    let shop = Shop::new(&sandbox);
    assert!(shop.web.pulse(&["doctor"]).ok().stdout.ends_with("All is well.\n"));

    fs::rename(&shop.billing.root, sandbox.path("moved")).unwrap();
    sandbox.write("home/.pulse/projects/shop/knowledge/bad.md", "---\ntype: [\n---\nText\n");
    shop.set("sessionTokens", "20");
    let report = shop.web.pulse(&["doctor", "--json"]).fails().json();

    assert_eq!(named(&report, "problem"), ["shop: billing", "shop: knowledge"]);
    assert_eq!(named(&report, "warning"), ["shop: map"]);
    let mut failing =
        report["checks"].as_array().unwrap().iter().filter(|check| check["status"] != "pass");
    assert!(failing.all(|check| check["hint"].is_string()), "{report:#}");
}

#[test]
fn repair_sets_a_damaged_database_aside_and_rebuilds_a_damaged_index() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let junk = "not a database ".repeat(1000);
    for beside in ["-wal", "-shm"] {
        let _ = fs::remove_file(sandbox.pulse_home().join(format!("state.sqlite{beside}")));
    }
    sandbox.write("home/.pulse/state.sqlite", &junk);
    let index = sandbox.pulse_home().join("index");
    for (path, mut content) in files_in(&index) {
        content.truncate(7);
        fs::write(index.join(path), content).unwrap();
    }

    assert_eq!(
        named(&shop.web.pulse(&["doctor", "--json"]).fails().json(), "problem"),
        ["database", "shop: index"]
    );
    assert_eq!(shop.web.pulse(&["doctor", "--repair"]).json()["healthy"], true);

    let mut files = fs::read_dir(sandbox.pulse_home()).unwrap().map(|entry| entry.unwrap().path());
    assert!(files.any(|file| fs::read_to_string(file).is_ok_and(|text| text == junk)));
    assert!(shop.prompt("s", ABOUT_TOKENS).contains("tokens.ts:"));
}
