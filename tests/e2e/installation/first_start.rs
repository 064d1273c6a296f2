//! What a person meets after `setup`: the folder that they start in, permissions and imports.

use std::fs;
use std::path::Path;

use harness::fixtures::agents::diagnosis;
use harness::fixtures::context::Shop;
use harness::{Sandbox, column};
use serde_json::{Value, json};

const LOCAL: &str = ".claude/settings.local.json";

/// Three repositories in `code/`, on a machine that has Claude Code.
fn with_claude(sandbox: &Sandbox) -> Shop<'_> {
    fs::create_dir(sandbox.home().join(".claude")).unwrap();
    sandbox.pulse(&["config", "set", "autoIndex", "false"]).ok();
    Shop::unregistered(sandbox)
}

fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn allowed(sandbox: &Sandbox, folder: &Path) -> Vec<String> {
    let rules = read_json(&folder.join(LOCAL))["permissions"]["allow"].take();
    let rules = rules.as_array().into_iter().flatten();
    rules.map(|rule| sandbox.portable(rule.as_str().unwrap())).collect()
}

#[test]
fn the_folder_of_repositories_is_connected_and_doctor_judges_the_folder_it_runs_in() {
    let sandbox = Sandbox::new();
    let shop = with_claude(&sandbox);
    let code = sandbox.path("code");
    let here = |folder: &Path| diagnosis(sandbox.pulse(&[]).cwd(folder), "this folder").concat();
    let (served, unserved) = (
        "pass: in the project code, with claude connected",
        "warning: Claude Code gets no context when it starts here",
    );

    shop.web.pulse(&["setup", "--yes", ".."]).ok();
    assert_eq!([here(&code), here(&shop.web.path("cart"))], [served; 2]);
    assert!(here(&sandbox.home()).contains("is in no Pulse project"));
    let state = read_json(&sandbox.home().join(".claude.json"));
    assert_eq!(
        state["projects"][code.to_str().unwrap()]["mcpServers"]["pulse"]["alwaysLoad"],
        true
    );

    sandbox.pulse(&["integration", "uninstall", "claude"]).ok();
    assert_eq!([here(&code), here(&shop.web.root)], [unserved, served]);
    assert!(!code.join(".claude").exists());
    sandbox.pulse(&["integration", "install", "claude"]).ok();
    assert_eq!(here(&code), served);
}

#[test]
fn every_way_of_leaving_disconnects_the_folder_but_removing_one_repository_does_not() {
    let sandbox = Sandbox::new();
    let shop = with_claude(&sandbox);
    let settings = sandbox.path("code").join(LOCAL);
    for leave in [
        &["integration", "uninstall", "claude", "--all-repos"][..],
        &["uninstall"],
        &["project", "remove", "code"],
    ] {
        sandbox.pulse(&["setup", "--yes"]).ok();
        shop.web.pulse(&["repo", "remove", "auth"]).ok();
        assert!(settings.exists());
        shop.web.pulse(leave).ok();
        assert!(!settings.exists(), "{leave:?}");
        assert_eq!(sandbox.pulse(&["integration", "list"]).json(), json!([]));
    }
}

#[test]
fn yes_grants_nothing_and_allow_reading_grants_only_reading() {
    let sandbox = Sandbox::new();
    let shop = with_claude(&sandbox);
    sandbox.pulse(&["setup", "--yes"]).ok();
    assert_eq!(allowed(&sandbox, &shop.web.root), [""; 0]);

    sandbox.pulse(&["setup", "--allow-reading"]).ok();
    let (tools, reads): (Vec<_>, Vec<_>) =
        allowed(&sandbox, &shop.web.root).into_iter().partition(|rule| rule.starts_with("mcp__"));
    assert_eq!(reads, ["Read(/[sandbox]/code/auth/**)", "Read(/[sandbox]/code/billing/**)"]);
    assert!(tools.contains(&"mcp__pulse__context_rules".to_owned()));
    assert!(tools.iter().all(|rule| rule.contains("__context_") && !rule.contains("propose")));
    assert_eq!(allowed(&sandbox, &sandbox.path("code")), tools);

    shop.web.pulse(&["repo", "remove", "auth"]).ok();
    shop.web.pulse(&["setup", "--yes"]).ok();
    assert!(!allowed(&sandbox, &shop.web.root).concat().contains("auth"));
    sandbox.pulse(&["uninstall"]).ok();
    assert!(!shop.web.path(LOCAL).exists());
}

#[test]
fn a_terminal_is_offered_the_import_and_the_permissions() {
    let sandbox = Sandbox::new();
    let shop = with_claude(&sandbox);
    shop.web.write("cart/AGENTS.md", "Prices are in cents.\n");
    let unasked = sandbox.pulse(&["setup"]).json();
    assert_eq!(column(&unasked["importable"], "standing"), ["new"]);

    let mut terminal = sandbox.pulse(&["setup"]).in_terminal();
    for (question, answer) in
        [("MB", "n\r"), ("Import 1 file", "\r"), ("Connect Claude", "\r"), ("read-only", "\r")]
    {
        terminal.expect(question);
        terminal.press(answer);
    }
    assert!(terminal.finish().success(), "{}", terminal.text());
    assert_eq!(shop.web.pulse(&["knowledge", "list"]).json()[0]["paths"], json!(["cart/**"]));
    assert!(allowed(&sandbox, &shop.web.root).concat().contains("Read("));
}

#[test]
fn an_older_installation_is_only_a_warning_and_its_hint_updates_it() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.web.pulse(&["integration", "install", "claude"]).ok();
    let current = shop.web.read(LOCAL);
    let journal = fs::read_dir(sandbox.pulse_home().join("integrations")).unwrap();
    for file in journal.map(|entry| entry.unwrap().path()).chain([shop.web.path(LOCAL)]) {
        let text = fs::read_to_string(&file).unwrap();
        fs::write(file, text.replace("|Read|NotebookRead", "")).unwrap();
    }
    assert_ne!(shop.web.read(LOCAL), current);

    let report = shop.web.pulse(&["doctor"]).ok().stdout;
    assert!(report.contains("it works, but Pulse's part of"), "{report}");
    assert!(report.contains("run `pulse integration install claude` in"), "{report}");
    shop.web.pulse(&["integration", "install", "claude"]).ok();
    assert_eq!(read_json(&shop.web.path(LOCAL)), current.parse::<Value>().unwrap());
}
