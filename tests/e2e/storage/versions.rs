//! Homes that other releases wrote.

use std::fs;

use harness::Sandbox;
use harness::fixtures::system::shop;
use rusqlite::Connection;

use super::files_in;
use crate::knowledge::add;

#[test]
fn a_home_from_a_newer_pulse_is_refused_and_not_touched() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("a.md", "# Ledger")]);
    shop(&sandbox, &[&api]);
    let state = Connection::open(sandbox.pulse_home().join("state.sqlite")).unwrap();
    state.pragma_update(None, "user_version", 99).unwrap();
    drop(state);
    let before = files_in(&sandbox.pulse_home());

    for command in [
        &["init"][..],
        &["project", "create", "other"],
        &["project", "list"],
        &["project", "remove", "shop", "--force"],
        &["repo", "add"],
        &["config"],
        &["config", "set", "contextTokens", "5"],
        &["knowledge", "list"],
        &["search", "ledger", "--path", "."],
        &["semantic", "remove"],
    ] {
        assert_eq!(api.pulse(command).error()["code"], "database_newer", "{command:?}");
    }
    assert!(files_in(&sandbox.pulse_home()) == before);
}

#[test]
fn each_file_of_a_later_format_is_refused_even_if_it_no_longer_parses() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    add(&api, "fact", "T", "B").ok();
    let relate = &["relationship", "add", "web", "calls", "api"][..];
    api.pulse(relate).ok();

    for (name, later, command) in [
        ("registry.json", r#"{"version": 2, "projects": []}"#, relate),
        ("config.json", r#"{"version": 2}"#, &["config", "set", "contextTokens", "5"]),
        ("projects/shop/project.yaml", "version: 2\nrepos: {api: {}}\n", relate),
        ("projects/shop/relationships.yaml", "version: 2\n", relate),
    ] {
        let file = sandbox.pulse_home().join(name);
        let own = fs::read(&file).unwrap();
        fs::write(&file, later).unwrap();
        assert_eq!(api.pulse(command).error()["code"], "database_newer", "{name}");
        assert_eq!(fs::read_to_string(&file).unwrap(), later);
        fs::write(&file, own).unwrap();
    }
}
