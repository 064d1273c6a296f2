//! Knowledge: its commands, its files, its anchors and where it comes from.

mod anchors;
mod by_hand;
mod check;
mod delivery;
mod importing;
mod proposals;
mod review;
mod scoped_rules;
mod suggestions;
mod team;

use std::fs;

use harness::fixtures::system::shop;
use harness::{Repo, Run, Sandbox, column};
use serde_json::{Value, json};

pub(crate) fn add(repo: &Repo, kind: &str, title: &str, body: &str) -> Run {
    repo.pulse(&["knowledge", "add", "--type", kind, "--title", title, "--body", body])
}

pub(crate) fn id_of(record: &Value) -> &str {
    record["id"].as_str().unwrap()
}

/// What a hook injects for `event`, in the session `one` unless the event names another.
pub(crate) fn hook(repo: &Repo, runtime: &str, mut event: Value) -> String {
    event["cwd"] = json!(repo.root);
    event.as_object_mut().unwrap().entry("session_id").or_insert("one".into());
    let run = repo.pulse(&["hook", runtime]);
    let output: Value =
        serde_json::from_str(&run.stdin(event.to_string()).ok().stdout).unwrap_or_default();
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// An editor that appends `line` to the file that it is given.
#[cfg(unix)]
fn editor_that_appends(sandbox: &Sandbox, line: &str) -> std::path::PathBuf {
    let editor = sandbox.write("my editor", format!("#!/bin/sh\necho '{line}' >> \"$1\"\n"));
    harness::set_mode(&editor, 0o755);
    editor
}

#[test]
fn a_record_is_one_markdown_file() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);

    let added = add(&api, "decision", "Tokens: one hour", "- Short.\n---\nid: no")
        .args(["--tags", "auth,no"])
        .json();

    let (id, file) = (id_of(&added), added["file"].as_str().unwrap());
    let expected = json!({
        "id": id, "type": "decision", "title": "Tokens: one hour", "status": "confirmed",
        "scope": "repo", "repo": "api", "tags": ["auth", "no"], "paths": [], "body": "- Short.\n---\nid: no",
        "file": sandbox.pulse_home().join(format!("projects/shop/knowledge/tokens-one-hour-{}.md", &id[2..])),
        "anchors": [], "origin": null, "proposed": false,
    });
    assert_eq!(added, expected);
    assert_eq!(api.pulse(&["knowledge", "show", &id[..6]]).json(), expected);
    insta::assert_snapshot!(fs::read_to_string(file).unwrap().replace(id, "[id]"), @r#"
    ---
    id: [id]
    type: decision
    title: "Tokens: one hour"
    status: confirmed
    scope: repo
    repo: api
    tags:
      - auth
      - "no"
    pulse: 1
    ---

    - Short.
    ---
    id: no
    "#);
}

#[test]
fn records_are_filtered_edited_and_removed() {
    let sandbox = Sandbox::new();
    let (api, web) = (sandbox.repo("api", &[]), sandbox.repo("web", &[]));
    shop(&sandbox, &[&api, &web]);
    let finding = add(&api, "finding", "A", "a").args(["--repo", "web"]).json();
    add(&api, "rule", "B", "b").args(["--scope", "project", "--tags", "Style"]).ok();
    add(&api, "fact", "C", "c").args(["--status", "superseded"]).ok();
    let titles = |flags: &[&str]| {
        column(&api.pulse(&["knowledge", "list"]).args(flags).json(), "title").concat()
    };

    assert_eq!(titles(&[]), "ABC");
    assert_eq!(titles(&["--status", "provisional"]), "A");
    assert_eq!(titles(&["--scope", "project", "--tag", "style", "--type", "rule"]), "B");
    assert_eq!(titles(&["--repo", "api"]), "C");

    let edited = api.pulse(&["knowledge", "edit", id_of(&finding), "--status", "confirmed"]).json();
    assert_eq!(
        json!([edited["status"], edited["repo"], edited["body"]]),
        json!(["confirmed", "web", "a"])
    );
    api.pulse(&["knowledge", "remove", id_of(&finding)]).ok();
    assert_eq!(titles(&[]), "BC");
}

#[test]
fn an_invalid_record_is_refused_with_every_field_at_fault() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    let block = "```mermaid\ngraph LR; a-->b\n```\n";

    for (run, fields) in [
        (add(&api, "fact", " ", "\n"), json!(["title", "body"])),
        (add(&api, "opinion", "T", "B"), json!(["type"])),
        (add(&api, "fact", "T", "B").args(["--status", "maybe"]), json!(["status"])),
        (add(&api, "fact", "T", "-").stdin("x".repeat((256 << 10) + 1)), json!(["body"])),
        (add(&api, "diagram", "T", "Words alone."), json!(["body"])),
        (add(&api, "diagram", "T", block), json!(["body"])),
        (add(&api, "diagram", "T", &format!("Two.\n{block}{block}")), json!(["body"])),
        (api.pulse(&["knowledge", "add", "--type", "fact", "--title", "T"]), json!(["body"])),
        (api.pulse(&["knowledge", "show", "../../config"]), json!(["id"])),
    ] {
        let error = run.error();
        assert_eq!(
            json!([error["code"], error["details"]]),
            json!(["invalid_input", fields]),
            "{error}"
        );
    }
    assert_eq!(api.pulse(&["knowledge", "list"]).json(), json!([]));
    add(&api, "diagram", "T", &format!("One.\n{block}")).ok();
}

#[cfg(unix)]
#[test]
fn on_a_terminal_the_text_comes_from_the_editor_and_is_never_lost() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    let editor = editor_that_appends(&sandbox, "Typed.");
    let in_editor = |arguments: &[&str]| {
        let mut terminal =
            api.pulse(arguments).env("EDITOR", "false").env("VISUAL", &editor).in_terminal();
        (terminal.finish().success(), terminal.text())
    };

    assert!(in_editor(&["knowledge", "add", "--type", "fact", "--title", "T"]).0);
    let listed = api.pulse(&["knowledge", "list"]).json();
    assert!(in_editor(&["knowledge", "edit", id_of(&listed[0])]).0);
    assert_eq!(api.pulse(&["knowledge", "list"]).json()[0]["body"], "Typed.\nTyped.");

    let (saved, text) = in_editor(&["knowledge", "add", "--type", "diagram", "--title", "T"]);
    let kept = text.split("your text is kept in ").nth(1).unwrap().trim();
    assert_eq!((saved, fs::read_to_string(kept).unwrap().as_str()), (false, "Typed.\n"));
}
