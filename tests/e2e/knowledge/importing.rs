//! Records made from the files that a team already has.

use harness::fixtures::system::shop;
use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::id_of;

const FILES: &[(&str, &str)] = &[
    (".cursor/rules/sql.mdc", "---\ndescription: SQL style\nglobs: db/**\n---\nNo stars.\n"),
    (".github/copilot-instructions.md", "Use tabs.\n"),
    ("AGENTS.md", "Use tabs.\n"),
    ("CLAUDE.md", "Run the linter.\n"),
    ("README.md", "# Api\n"),
    ("docs/adr/0001-queues.md", "# Use queues\n\n## Status\n\nSuperseded by 2\n"),
    ("docs/adr/0002-streams.md", "# Use streams\n\n* Status: accepted\n"),
    ("docs/adr/0003-cache.md", "---\nstatus: proposed\n---\n# Add a cache\n"),
    ("docs/adr/template.md", "# Title\n"),
    ("lib/CLAUDE.md", "@../AGENTS.md\n"),
];

fn detect(repo: &Repo, flags: &[&str]) -> Value {
    repo.pulse(&["knowledge", "import", "--detect"]).args(flags).json()
}

#[test]
fn an_imported_file_is_remembered_without_a_local_path() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PULSE_NOW", "2030-01-02T03:04:05Z");
    let api = sandbox.repo("api", &[("docs/deploy.md", "# Deploying\n\nSlowly.\n")]);
    shop(&sandbox, &[&api]);
    let outside = sandbox.write("notes.txt", "Use postgres://app:hunter2secret@db.test/app");

    let inside = api.pulse(&["knowledge", "import", "docs/deploy.md"]).json();
    let other =
        api.pulse(&["knowledge", "import", "--type", "rule", "--title", "T"]).arg(outside).json();

    let origin = |record: &Value| ["repo", "path", "at"].map(|key| record["origin"][key].clone());
    assert_eq!(
        json!([inside["title"], origin(&inside)]),
        json!(["Deploying", ["api", "docs/deploy.md", "2030-01-02T03:04:05Z"]])
    );
    assert_eq!(
        json!([other["type"], origin(&other)]),
        json!(["rule", [null, "notes.txt", "2030-01-02T03:04:05Z"]])
    );
    assert!(!other.to_string().contains("hunter2secret"));
}

#[test]
fn detection_offers_instructions_and_decisions_once() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", FILES);
    shop(&sandbox, &[&api]);

    assert_eq!(column(&detect(&api, &[]), "standing"), ["new"; 6]);
    assert_eq!(api.pulse(&["knowledge", "list"]).json(), json!([]));
    let first = detect(&api, &["--yes"]);
    assert_eq!(detect(&api, &["--yes"]), first);

    let records = api.pulse(&["knowledge", "list"]).json();
    let describe = |record: &Value| {
        ["type", "status", "title"].map(|key| record[key].as_str().unwrap()).join(" ")
    };
    assert_eq!(
        records.as_array().unwrap().iter().map(describe).collect::<Vec<_>>(),
        [
            "decision provisional Add a cache",
            "rule confirmed Instructions in CLAUDE.md",
            "rule confirmed Instructions in .github/copilot-instructions.md",
            "rule confirmed SQL style",
            "decision superseded Use queues",
            "decision confirmed Use streams",
        ]
    );
}

#[test]
fn a_changed_file_updates_its_record_unless_that_was_edited() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("AGENTS.md", "One."), ("CLAUDE.md", "Two.")]);
    shop(&sandbox, &[&api]);
    let offers = detect(&api, &["--yes"]);
    api.pulse(&["knowledge", "edit", id_of(&offers[1]), "--body", "Two, improved."]).ok();
    api.write("AGENTS.md", "One, changed.");
    api.write("CLAUDE.md", "Two, changed.");

    assert_eq!(column(&detect(&api, &["--yes"]), "standing"), ["imported", "diverged"]);

    let records = api.pulse(&["knowledge", "list"]).json();
    assert_eq!(column(&records, "body"), ["One, changed.", "Two, improved."]);
}
