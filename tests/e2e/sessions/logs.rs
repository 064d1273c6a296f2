//! What is logged at each level, and how logs are shown, named and pruned.

use std::fs;
use std::path::Path;

use harness::{Sandbox, column};
use serde_json::{Value, json};

use super::script::Script;
use super::{Hook, injected, logged_project};

const PROMPT: &str = "Why does refreshAccessToken fail for zanzibar?";

fn holds(path: &Path, word: &str) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), word)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(word),
    }
}

#[test]
fn packets_are_the_same_at_every_level_and_only_full_keeps_the_prompt() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "off");
    let packets = ["off", "basic", "full"].map(|level| {
        repo.pulse(&["settings", "set", "transcript", level]).ok();
        let hook = Hook { repo: &repo, session: level, file: &sandbox.path("none") };
        let packets = [injected(hook.start()), injected(hook.prompt(PROMPT))];
        assert_eq!(holds(&sandbox.pulse_home(), "zanzibar"), level == "full");
        packets
    });
    assert!(packets[0][1].contains("src/token.ts"), "{packets:?}");
    assert_eq!([&packets[1], &packets[2]], [&packets[0]; 2]);
    assert_eq!(column(&repo.pulse(&["transcript", "list"]).json(), "session"), ["full", "basic"]);

    let entries = |session| {
        repo.pulse(&["transcript", "show", session, "--context"]).json()["entries"].take()
    };
    assert_eq!(column(&entries("full"), "context"), packets[0]);
    assert_eq!(column(&entries("full"), "prompt"), ["", PROMPT]);
    let basic = &entries("basic")[1];
    assert_eq!([&basic["prompt"], &basic["context"]], [&Value::Null; 2]);
    assert_eq!(
        (&basic["bytes"], &basic["items"][0]["mode"]),
        (&json!(packets[0][1].len()), &json!("pointer"))
    );
}

#[test]
fn a_shared_manifest_cannot_turn_logs_on() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("api", &[("src/token.ts", super::TOKEN)]);
    sandbox.project("shop", &[&repo]);
    let manifest = sandbox.pulse_home().join("projects/shop/project.yaml");
    fs::write(
        &manifest,
        fs::read_to_string(&manifest).unwrap() + "settings:\n  transcript: full\n",
    )
    .unwrap();

    assert_ne!(
        injected(Hook { repo: &repo, session: "s", file: &sandbox.path("none") }.prompt(PROMPT)),
        ""
    );
    assert_eq!(repo.pulse(&["transcript", "list"]).json(), json!([]));
}

#[test]
fn resolving_names_what_is_there_and_marks_what_has_gone() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "basic");
    let hook = Hook { repo: &repo, session: "s", file: &sandbox.path("none") };
    hook.prompt(PROMPT).ok();
    hook.prompt("Explain roundInvoiceTotal").ok();
    fs::remove_file(repo.path("src/invoice.ts")).unwrap();
    repo.pulse(&["index"]).ok();

    let shown = repo.pulse(&["transcript", "show", "last", "--resolve"]).json();
    let document = |entry: usize| {
        &shown["documents"][shown["entries"][entry]["items"][0]["id"].as_str().unwrap()]
    };
    assert_eq!(
        *document(0),
        json!({"title": "refreshAccessToken", "repo": "api", "kind": "source"})
    );
    assert_eq!(*document(1), json!({"missing": true}));
}

#[test]
fn a_session_is_named_by_the_start_of_its_id_or_as_last() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "basic");
    let file = sandbox.write("s.jsonl", Script::asked("Hello").says("Hello.").claude_file("s"));
    for session in ["ab12", "ab34", "../odd id"] {
        Hook { repo: &repo, session, file: &file }.prompt("Hello").ok();
    }
    let show = |name| repo.pulse(&["transcript", "show", name]);
    assert_eq!(show("ab3").json()["session"], "ab34");
    assert_eq!(show("last").json()["session"], "../odd id");
    assert_eq!(
        [show("ab").error()["code"].take(), show("zz").error()["code"].take()],
        ["invalid_input"; 2]
    );
    assert_eq!(fs::read_dir(sandbox.pulse_home().join("logs/shop")).unwrap().count(), 3);

    // All three hold the same request, which the first pays for.
    let listed = repo.pulse(&["transcript", "list"]).json();
    assert_eq!([0, 1, 2].map(|row| &listed[row]["billedTokens"]), [0, 0, 190]);
}

#[test]
fn a_torn_line_loses_only_itself_and_a_newer_log_is_refused() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "basic");
    let log = sandbox.write("home/.pulse/logs/shop/s.jsonl", "{\"v\":1,\"at\":\"20");
    Hook { repo: &repo, session: "s", file: &sandbox.path("none") }.prompt(PROMPT).ok();
    assert_eq!(repo.pulse(&["transcript", "list"]).json()[0]["prompts"], 1);
    assert!(repo.pulse(&["transcript", "list"]).ok().stderr.contains("s.jsonl:1 is damaged"));

    fs::write(log, "{\"v\":2}\n").unwrap();
    assert_eq!(repo.pulse(&["transcript", "list"]).error()["code"], "database_newer");
}

#[test]
fn logs_expire_at_the_start_of_a_session_or_on_request() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "basic");
    let start = |session, now| {
        Hook { repo: &repo, session, file: &sandbox.path("none") }
            .start()
            .env("PULSE_NOW", now)
            .ok()
    };
    let sessions = || column(&repo.pulse(&["transcript", "list"]).json(), "session").join(" ");

    start("january", "2026-01-10T00:00:00Z");
    start("february", "2026-02-08T00:00:00Z");
    assert_eq!(sessions(), "february january");
    start("later", "2026-02-10T00:00:00Z");
    assert_eq!(sessions(), "later february");

    let pruned =
        repo.pulse(&["transcript", "prune"]).env("PULSE_NOW", "2026-03-11T00:00:00Z").json();
    assert_eq!((pruned, sessions()), (json!({"removed": 1, "days": 30}), "later".to_owned()));
}
