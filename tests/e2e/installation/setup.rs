use std::fs;

use harness::fixtures::context::{Shop, normalise};
use harness::{Sandbox, column};
use insta::assert_snapshot;
use serde_json::json;

#[test]
fn setup_takes_the_repositories_below_and_is_safe_to_repeat() {
    let sandbox = Sandbox::new();
    let shop = Shop::unregistered(&sandbox);

    assert_snapshot!(normalise(&sandbox, &sandbox.pulse(&["setup"]).ok().stdout), @r#"
    ✓ Indexed 3 files of 3 repositories as code

    Each session will start with this map
    - This is the project code. Pulse's context_search covers all of it.
    - The index is built (files: 3, knowledge records: 0). [id]
    Repositories:
    - auth (TypeScript, [sandbox]/code/auth)
    - billing (Python, [sandbox]/code/billing)
    - web (Go, [sandbox]/code/web)
    Rules:
    - No rules apply here [id]

    See what a prompt would get with pulse context resolve "…" --explain
    "#);

    let manifest = || fs::read(sandbox.pulse_home().join("projects/code/project.yaml")).unwrap();
    let before = manifest();
    let again = shop.web.pulse(&["setup"]).json();
    assert_eq!(
        (&again["project"], column(&again["repos"], "name")),
        (&json!("code"), vec!["auth", "billing", "web"])
    );
    assert_eq!(manifest(), before);
}

#[test]
fn setup_in_a_repository_takes_that_one_and_later_those_that_are_named() {
    let sandbox = Sandbox::new();
    let shop = Shop::unregistered(&sandbox);

    let first = shop.web.pulse(&["setup"]).cwd(shop.web.path("cart")).json();
    assert_eq!((&first["project"], column(&first["repos"], "name")), (&json!("web"), vec!["web"]));
    assert_eq!(
        column(&shop.web.pulse(&["setup", "../auth"]).json()["repos"], "name"),
        ["web", "auth"]
    );

    let namesake = sandbox.repo("elsewhere/web", &[("a.py", "A = 1\n")]);
    assert_eq!(namesake.pulse(&["setup"]).json()["project"], "web-2");
}

#[test]
fn setup_with_no_repository_creates_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.pulse(&["setup"]).error()["details"], json!(["dir"]));
    assert!(!sandbox.pulse_home().exists());
}

#[test]
fn an_agent_is_connected_only_when_asked_and_git_sees_nothing() {
    let sandbox = Sandbox::new();
    let shop = Shop::unregistered(&sandbox);
    fs::create_dir(sandbox.home().join(".claude")).unwrap();
    let settings = shop.web.path(".claude/settings.local.json");

    assert_eq!(sandbox.pulse(&["setup"]).json()["unconnected"], json!(["claude"]));
    assert!(!settings.exists());

    let mut terminal = shop.web.pulse(&["setup"]).in_terminal();
    terminal.expect("MB");
    terminal.press("n\r");
    terminal.expect("Connect Claude Code? [Y/n]");
    terminal.press("\r");
    terminal.expect("read-only tools");
    terminal.press("n\r");
    assert!(terminal.finish().success(), "{}", terminal.text());
    assert!(settings.exists() && shop.auth.path(".claude/settings.local.json").exists());
    assert_eq!(shop.web.git(&["status", "--porcelain"]), "");

    let added = sandbox.repo("search", &[("a.py", "A = 1\n")]);
    let connected = sandbox.pulse(&["setup", "--yes"]).json()["connected"].take();
    assert_eq!(
        column(&connected, "path"),
        [added.root.clone(), sandbox.path("code")].map(|path| path.display().to_string())
    );
}

#[test]
fn a_teammate_binds_every_clone_at_once_and_is_told_what_is_left_to_clone() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    let shop = Shop::unregistered(&first);
    for (repo, name) in [(&shop.auth, "auth"), (&shop.billing, "billing"), (&shop.web, "web")] {
        repo.git(&["remote", "add", "origin", &format!("https://example.invalid/shop/{name}.git")]);
    }
    let team = first.path("team");
    first.pulse(&["setup", "--project", "shop", "--directory"]).arg(&team).ok();
    let manifest = fs::read(team.join("project.yaml")).unwrap();

    for (folder, remote) in [("login", "shop/auth"), ("site", "shop/web"), ("hobby", "me/hobby")] {
        let clone = second.repo(folder, &[("a.py", "A = 1\n")]);
        clone.git(&["remote", "add", "origin", &format!("git@example.invalid:{remote}")]);
    }
    let report = second.pulse(&["setup", "--directory"]).args([&team, &second.path("code")]).json();

    assert_eq!(
        (&report["project"], column(&report["repos"], "name")),
        (&json!("shop"), vec!["auth", "web"])
    );
    assert_eq!(column(&report["toClone"], "remote"), ["https://example.invalid/shop/billing.git"]);
    assert!(!report["warnings"].to_string().contains("billing"), "{report:#}");
    assert_eq!(fs::read(team.join("project.yaml")).unwrap(), manifest);
    assert_eq!(second.pulse(&["doctor"]).json()["healthy"], true);
}
