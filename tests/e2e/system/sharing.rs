//! A project whose files a team keeps in git.

use std::fs;

use harness::{Sandbox, column};
use serde_json::json;

use super::shop;

const MANIFEST: &str = "\
# Ours.
id: shop
repos:
  - name: backend
    remote: https://host.test/acme/api
    purpose: Takes orders
  - name: web
    remote: https://host.test/acme/web
";

#[test]
fn a_directory_is_adopted_and_clones_are_bound_without_changing_it() {
    let sandbox = Sandbox::new();
    let team = sandbox.repo("team", &[("pulse/project.yaml", MANIFEST)]);
    let (api, web) = (sandbox.repo("my-api", &[]), sandbox.repo("web", &[]));
    api.git(&["remote", "add", "origin", "git@host.test:Acme/api.git"]);
    let create = |id| sandbox.pulse(&["project", "create", id, "--directory", "team/pulse"]);
    assert_eq!(create("other").error()["details"], json!(["id"]));

    assert_eq!(column(&create("shop").json()["repos"], "presence"), ["unbound", "unbound"]);
    let bound = api.pulse(&["repo", "add"]).json();
    assert_eq!(json!([bound["name"], bound["purpose"]]), json!(["backend", "Takes orders"]));
    let listed = api.pulse(&["repo", "list"]).ok();
    assert!(listed.stderr.contains("clone https://host.test/acme/web"), "{}", listed.stderr);
    api.pulse(&["repo", "edit", "web", "--path"]).arg(&web.root).ok();

    assert_eq!(column(&web.pulse(&["repo", "list"]).json(), "presence"), ["present", "present"]);
    assert_eq!(team.git(&["status", "--porcelain"]), "");
}

#[test]
fn moving_a_project_takes_all_its_files_and_commits_nothing() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[("a", "")]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    let note =
        api.pulse(&["knowledge", "add", "--type", "rule", "--title", "T", "--body", "B"]).json();
    let edge = api.pulse(&["relationship", "add", "web", "calls", "api"]).json();

    api.pulse(&["project", "move", "--directory", "context"]).ok();

    let name = note["file"].as_str().unwrap().rsplit('/').next().unwrap();
    assert_eq!(
        api.git(&["status", "--porcelain", "--untracked-files=all"]),
        format!(
            "?? context/knowledge/{name}\n?? context/project.yaml\n?? context/relationships.yaml"
        )
    );
    assert!(!sandbox.pulse_home().join("projects/shop").exists());
    assert_eq!(web.pulse(&["relationship", "list"]).json(), json!([edge]));
    assert_eq!(web.pulse(&["knowledge", "list"]).json()[0]["id"], note["id"]);
}

#[test]
fn a_project_is_never_moved_over_another() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("context/project.yaml", MANIFEST)]);
    shop(&sandbox, &[&api]);

    let error = api.pulse(&["project", "move", "--directory", "context"]).error();

    assert_eq!(error["details"], json!(["directory"]));
    assert_eq!(api.read("context/project.yaml"), MANIFEST);
    assert_eq!(api.pulse(&["project", "show"]).json()["shared"], false);
}

#[test]
fn a_directory_that_moved_can_be_found_again_with_its_bindings() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    sandbox.pulse(&["project", "create", "shop", "--directory", "old"]).ok();
    api.pulse(&["repo", "add"]).ok();
    fs::rename(sandbox.path("code/old"), sandbox.path("code/new")).unwrap();

    let problem = sandbox.pulse(&["project", "list"]).json()[0]["problem"].take();
    assert!(
        problem.as_str().unwrap().contains("pulse project create shop --directory NEW"),
        "{problem}"
    );

    let found = sandbox.pulse(&["project", "create", "shop", "--directory", "new"]).json();
    assert_eq!(found["repos"][0]["path"], json!(api.root));
}

#[test]
fn knowledge_kept_in_a_repository_is_not_also_a_document() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("README.md", "# Api")]);
    let web = sandbox.repo("web", &[("pulse/knowledge/own.md", "# Wombat care")]);
    shop(&sandbox, &[&api, &web]);
    api.pulse(&["project", "move", "--directory", "pulse"]).ok();
    api.write("pulse/knowledge/now.md", "---\nid: now\n---\nA wombat digs.\n");
    api.write("pulse/knowledge/old.md", "---\nstatus: superseded\n---\nA wombat flies.\n");
    api.commit("Share the project");
    let worktree = api.worktree(sandbox.path("feature"), "feature");

    let report = api.pulse(&["index"]).json();

    assert_eq!(report["repos"][0]["skipped"], json!({"knowledge": 2}));
    for checkout in [&api, &worktree] {
        let found = checkout.pulse(&["search", "wombat"]).json();
        let mut paths = column(&found["results"], "path");
        paths.sort_unstable();
        assert_eq!(paths, ["", "pulse/knowledge/own.md"]);
    }
}

#[test]
fn setup_with_a_mistyped_directory_leaves_the_teams_files_where_they_are() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("README.md", "# Api")]);
    api.pulse(&["setup", "--directory", "pulse"]).ok();

    let error = api.pulse(&["setup", "--directory", "plsue"]).error();

    assert_eq!(error["details"], json!(["directory"]));
    assert!(api.path("pulse/project.yaml").exists() && !api.path("plsue").exists());
}
