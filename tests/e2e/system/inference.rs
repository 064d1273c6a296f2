//! From the working directory to a project and a repository.

use std::fs;
use std::path::Path;

use harness::{Sandbox, column};
use serde_json::{Value, json};

use super::shop;

/// The repository that a new record gets, which is the one inferred.
fn repo_inferred_in(sandbox: &Sandbox, folder: &Path) -> Value {
    let add = ["knowledge", "add", "--type", "fact", "--title", "T", "--body", "B"];
    sandbox.pulse(&add).cwd(folder).json()["repo"].take()
}

#[test]
fn any_folder_of_a_repository_or_its_worktrees_implies_it() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("src/deep/a.rs", ""), (".gitignore", ".claude")]);
    let api_docs = sandbox.repo("api-docs", &[]);
    let outside = api.worktree(sandbox.path("elsewhere"), "outside");
    let inside = api.worktree(api.path(".claude/worktrees/one"), "inside");
    harness::symlink(api.path("src"), sandbox.path("link")).unwrap();
    shop(&sandbox, &[&api, &api_docs]);

    for folder in
        [api.path("src/deep"), sandbox.path("link/deep"), outside.path("src"), inside.root]
    {
        assert_eq!(repo_inferred_in(&sandbox, &folder), "api", "{folder:?}");
    }
    assert_eq!(repo_inferred_in(&sandbox, &api_docs.root), "api-docs");
}

#[test]
fn a_parent_folder_implies_a_project_only_if_it_contains_just_one() {
    let sandbox = Sandbox::new();
    let (api, blog) = (sandbox.repo("api", &[]), sandbox.repo("blog", &[]));
    shop(&sandbox, &[&api]);
    assert_eq!(repo_inferred_in(&sandbox, &sandbox.path("code")), Value::Null);
    assert_eq!(blog.pulse(&["repo", "list"]).error()["code"], "no_project");

    sandbox.pulse(&["project", "create", "press"]).ok();
    blog.pulse(&["repo", "add", "--project", "press"]).ok();

    let error = sandbox.pulse(&["repo", "list"]).error();
    assert_eq!(error["code"], "no_project");
    assert!(error["message"].as_str().unwrap().contains("--project (press, shop)"), "{error}");
    assert_eq!(api.pulse(&["project", "show", "--project", "press"]).json()["id"], "press");
    assert_eq!(
        api.pulse(&["repo", "list", "--project", "none"]).error()["code"],
        "unknown_project"
    );
}

#[test]
fn repositories_in_any_state_can_be_registered_and_anchored() {
    let sandbox = Sandbox::new();
    let unborn = sandbox.repo("unborn", &[]);
    unborn.write("a.txt", "one");
    let detached = sandbox.repo("detached", &[("a.txt", "one")]);
    detached.git(&["checkout", "--quiet", "--detach"]);
    let source = format!("file://{}", detached.root.display());
    sandbox.program("git").args(["clone", "--depth", "1", &source, "shallow"]).ok();
    shop(&sandbox, &[&unborn, &detached]);
    assert_eq!(sandbox.pulse(&["repo", "add", "shallow"]).json()["remote"], Value::Null);

    let anchors = ["unborn", "detached", "shallow"].map(|repo| format!("--anchor={repo}:a.txt"));
    let add = ["knowledge", "add", "--type", "fact", "--title", "T", "--body", "B"];
    assert_eq!(column(&sandbox.pulse(&add).args(anchors).json()["anchors"], "state"), ["fresh"; 3]);
}

#[test]
fn a_moved_repository_is_named_with_its_fix_while_the_others_work() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    let moved = sandbox.path("moved");
    fs::rename(&api.root, &moved).unwrap();

    let listed = web.pulse(&["repo", "list", "--json"]).ok();
    assert_eq!(column(&listed.json(), "presence"), ["missing", "present"]);
    assert!(listed.stderr.contains("pulse repo edit api --path DIR"), "{}", listed.stderr);

    let rebound = sandbox.pulse(&["repo", "edit", "api", "--path", "."]).cwd(&moved).json();
    assert_eq!(json!([rebound["path"], rebound["presence"]]), json!([moved, "present"]));
}
