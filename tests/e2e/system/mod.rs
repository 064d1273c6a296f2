//! Projects, repositories, components and relationships.

mod by_hand;
mod inference;
mod sharing;

use serde_json::json;

use crate::knowledge::hook;
use harness::fixtures::system::shop;
use harness::{Sandbox, column};

#[test]
fn a_repository_is_registered_by_its_git_root() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("src/main.rs", "fn main() {}")]);
    api.git(&["remote", "add", "origin", "https://me:hunter2@host.test/acme/api.git"]);
    let created = sandbox.pulse(&["project", "create", "shop", "--name", "The shop"]).json();
    let directory = sandbox.pulse_home().join("projects/shop");
    assert_eq!((&created["name"], &created["directory"]), (&json!("The shop"), &json!(directory)));

    let flags =
        ["--name", "backend", "--purpose", "Orders: all of them", "--tags", "a, b", "--mandatory"];
    let added = sandbox.pulse(&["repo", "add", "api/src"]).args(flags).json();

    let expected = json!({
        "name": "backend", "path": api.root, "purpose": "Orders: all of them", "tags": ["a", "b"],
        "mandatory": true, "remote": "https://host.test/acme/api.git", "presence": "present",
    });
    assert_eq!(added, expected);
    assert_eq!(api.pulse(&["repo", "list"]).json(), json!([expected]));
    let manifest = std::fs::read_to_string(directory.join("project.yaml")).unwrap();
    assert!(!manifest.contains("hunter2") && sandbox.portable(&manifest) == manifest, "{manifest}");
}

#[test]
fn an_edit_changes_only_what_it_names() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    api.pulse(&["repo", "edit", "api", "--purpose", "Orders", "--tags", "x", "--mandatory"]).ok();

    let edited = api.pulse(&["repo", "edit", "api", "--no-mandatory", "--tags", ""]).json();

    assert_eq!(
        json!([edited["purpose"], edited["tags"], edited["mandatory"]]),
        json!(["Orders", [], false])
    );
}

#[test]
fn overlapping_registrations_are_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    let outer = sandbox.repo("outer", &[]);
    let inner = sandbox.repo("outer/inner", &[("a", "a")]);
    let nested = sandbox.repo("outer/inner/nested", &[]);
    let worktree = inner.worktree(sandbox.path("elsewhere"), "feature");
    shop(&sandbox, &[&inner]);
    sandbox.pulse(&["project", "create", "other"]).ok();

    for (repo, project, reason) in [
        (&outer, "shop", "contains repository inner"),
        (&nested, "shop", "is nested inside repository inner"),
        (&inner, "shop", "is already registered as repository inner"),
        (&worktree, "shop", "is already registered as repository inner"),
        (&inner, "other", "is already registered as repository inner of project shop"),
    ] {
        let error = repo.pulse(&["repo", "add", "--name", "new", "--project", project]).error();
        assert_eq!(error["code"], "invalid_input");
        assert!(error["message"].as_str().unwrap().contains(reason), "{error}");
    }
    assert_eq!(column(&inner.pulse(&["repo", "list"]).json(), "name"), ["inner"]);
}

#[test]
fn folders_of_the_same_name_are_different_repositories() {
    let sandbox = Sandbox::new();
    let (ours, theirs) = (sandbox.repo("ours/api", &[]), sandbox.repo("theirs/api", &[]));
    shop(&sandbox, &[&ours, &theirs, &ours]);

    assert_eq!(column(&ours.pulse(&["repo", "list"]).json(), "name"), ["api", "theirs-api"]);
    let third = sandbox.repo("third", &[]);
    assert_eq!(third.pulse(&["repo", "add", "--name", "api"]).error()["details"], json!(["name"]));
}

#[test]
fn bad_arguments_name_their_field() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    let plain = sandbox.path("tmp");

    for (arguments, field) in [
        (&["project", "create", "../up"][..], "id"),
        (&["project", "create", "SHOP"], "id"),
        (&["repo", "add", "nowhere"], "path"),
        (&["repo", "add", plain.to_str().unwrap()], "path"),
        (&["repo", "edit", "web", "--purpose", "x"], "repo"),
        (&["component", "add", "c", "--path", "../x"], "path"),
        (&["relationship", "add", "repo:api", "calls", "component:none"], "component"),
        (&["relationship", "add", "repo:api", "calls", "api"], "to"),
    ] {
        let error = api.pulse(arguments).error();
        assert_eq!(
            json!([error["code"], error["details"]]),
            json!(["invalid_input", [field]]),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_repository_is_removed_only_when_nothing_depends_on_it() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[("a.txt", "a")]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    web.pulse(&["component", "add", "tokens", "--repo", "api", "--purpose", "Signs"]).ok();
    let edge = web.pulse(&["relationship", "add", "repo:web", "calls", "repo:api"]).json();
    let note =
        api.pulse(&["knowledge", "add", "--type", "fact", "--title", "T", "--body", "B"]).json();
    let (edge, note) = (edge["id"].as_str().unwrap(), note["id"].as_str().unwrap());

    let refusal = web.pulse(&["repo", "remove", "api", "--force"]).error();
    assert_eq!(
        refusal["message"],
        format!(
            "repository api is still needed by component tokens, relationship {edge} \
             (repo:web calls repo:api), knowledge {note} (T); remove or edit those first"
        )
    );

    web.pulse(&["relationship", "remove", edge]).ok();
    web.pulse(&["component", "remove", "tokens"]).ok();
    web.pulse(&["knowledge", "remove", note]).ok();
    web.pulse(&["repo", "remove", "api"]).ok();
    assert_eq!(column(&web.pulse(&["repo", "list"]).json(), "name"), ["web"]);
    assert_eq!(api.read("a.txt"), "a");
}

#[test]
fn a_relationship_is_stored_once_and_protects_its_component() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    api.pulse(&["component", "add", "tokens"]).ok();
    let edited = web.pulse(&["component", "edit", "tokens", "--path", "./src/auth/"]).json();
    assert_eq!(
        edited,
        json!({
            "name": "tokens", "repo": "api", "path": "src/auth", "purpose": null, "tags": [],
            "testCommand": null, "derived": false, "purposeDerived": false,
        })
    );

    let edge = web.pulse(&["relationship", "add", "repo:web", "calls", "component:tokens"]).json();
    web.pulse(&["relationship", "add", "web", "Calls", "tokens"]).ok();

    let expected = json!([{
        "id": edge["id"], "from": "repo:web", "type": "calls", "to": "component:tokens",
        "status": "confirmed", "evidence": [],
    }]);
    assert_eq!(web.pulse(&["relationship", "list"]).json(), expected);
    web.pulse(&["component", "remove", "tokens"]).fails();
    web.pulse(&["relationship", "remove", "web", "calls", "tokens"]).ok();
    assert_eq!(web.pulse(&["relationship", "list"]).json(), json!([]));
}

#[test]
fn a_removed_project_leaves_its_files_and_can_be_adopted_again() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    api.pulse(&["knowledge", "add", "--type", "fact", "--title", "Kept", "--body", "B"]).ok();

    sandbox.pulse(&["project", "remove", "shop"]).ok();

    assert_eq!(sandbox.pulse(&["project", "list"]).json(), json!([]));
    assert_eq!(sandbox.pulse(&["project", "show", "shop"]).error()["code"], "unknown_project");
    shop(&sandbox, &[&api]);
    assert_eq!(column(&api.pulse(&["knowledge", "list"]).json(), "title"), ["Kept"]);
}

#[test]
fn nothing_is_removed_under_a_live_session_unless_forced() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    api.pulse(&["config", "set", "autoIndex", "false"]).ok();
    hook(&api, "claude", json!({"hook_event_name": "SessionStart", "source": "startup"}));

    for removal in [["repo", "remove", "web"], ["project", "remove", "shop"]] {
        assert_eq!(api.pulse(&removal).error()["code"], "live_sessions");
    }
    api.pulse(&["repo", "remove", "web", "--force"]).ok();
    hook(&api, "claude", json!({"hook_event_name": "SessionEnd", "reason": "other"}));
    api.pulse(&["project", "remove", "shop"]).ok();
}

#[test]
fn a_project_is_shown_in_aligned_tables() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    api.pulse(&["repo", "edit", "api", "--purpose", "Takes orders", "--tags", "orders"]).ok();
    api.pulse(&["component", "add", "tokens", "--purpose", "Signs tokens"]).ok();
    api.pulse(&["relationship", "add", "repo:web", "calls", "component:tokens"]).ok();

    let page = api.pulse(&["project", "show"]).ok().stdout;

    // The heading's padding depends on the length of the sandbox's path.
    let padding = " ".repeat(sandbox.path("").as_os_str().len() - "[sandbox]/".len());
    insta::assert_snapshot!(sandbox.portable(&page).replace(&format!("PATH{padding}"), "PATH"), @r#"
    shop in [sandbox]/home/.pulse/projects/shop

    2 repositories
    NAME  PATH                TAGS    PURPOSE
    api   [sandbox]/code/api  orders  Takes orders
    web   [sandbox]/code/web

    1 component
    NAME    REPO  PATH  PURPOSE
    tokens  api         Signs tokens

    1 relationship
    ID            FROM      TYPE   TO                STATUS
    r-1793d1beb2  repo:web  calls  component:tokens  confirmed
    "#);
}
