//! Records that people wrote or edited in an editor.

use std::fs;

use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

const NOTE: &str = "---\nid: note\ntype: rule\ntitle: Café\ntags: [a, b]\n---\nOne.\n\nTwo.\n";

/// A project that is kept in its own repository, `team`.
fn team(sandbox: &Sandbox) -> Repo<'_> {
    let team = sandbox.repo("team", &[]);
    team.pulse(&["project", "create", "shop", "--directory", "."]).ok();
    team
}

fn essentials(record: &Value) -> Value {
    json!([record["type"], record["title"], record["tags"], record["body"]])
}

#[test]
fn ordinary_variations_read_like_the_clean_file() {
    let sandbox = Sandbox::new();
    let team = team(&sandbox);
    let utf16 = format!("\u{feff}{NOTE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = NOTE.chars().map(|c| c as u8).collect();
    let texts = [
        format!("\u{feff}{NOTE}"),
        NOTE.replace('\n', "\r\n"),
        NOTE.replace("[a, b]", "a, b"),
        NOTE.replace("rule", "Rule"),
        NOTE.replace("title:", "Title:"),
        NOTE.replace("title: ", "title:\u{a0}"),
        format!("\n{}", NOTE.replace("---\n", "--- \n\n")),
        NOTE.replace("id: note", "id: note # mine\nrepo:\nanchors:\nreviewer: {team: a}"),
    ];

    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        team.write("knowledge/note.md", &bytes);
        let record = team.pulse(&["knowledge", "show", "note"]).json();
        let expected = json!(["rule", "Café", ["a", "b"], "One.\n\nTwo."]);
        assert_eq!(essentials(&record), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn titles_are_read_as_they_were_meant_and_survive_an_edit() {
    let sandbox = Sandbox::new();
    let team = team(&sandbox);

    for title in ["no", "1.10", "Tokens: how they refresh", "[WIP] it's `new`", "Fixes bug #12"] {
        team.write("knowledge/note.md", NOTE.replace("Café", title));
        assert_eq!(
            team.pulse(&["knowledge", "edit", "note", "--tags", "c"]).json()["title"],
            title
        );
    }
}

#[test]
fn a_plain_note_is_a_fact_whose_id_stays() {
    let sandbox = Sandbox::new();
    let team = team(&sandbox);
    team.write("knowledge/ops/deploys.md", "# Deploys\n\nOn Tuesdays.\n");
    team.write("knowledge/on-call.md", "Ask in the channel.\n");

    let listed = team.pulse(&["knowledge", "list"]).json();
    assert_eq!(essentials(&listed[0]), json!(["fact", "on call", [], "Ask in the channel."]));
    assert_eq!(essentials(&listed[1]), json!(["fact", "Deploys", [], "# Deploys\n\nOn Tuesdays."]));

    let id = super::id_of(&listed[1]);
    team.pulse(&["knowledge", "edit", id, "--type", "rule"]).ok();
    fs::rename(team.path("knowledge/ops"), team.path("knowledge/moved")).unwrap();
    assert_eq!(team.pulse(&["knowledge", "show", id]).json()["type"], "rule");
}

#[test]
fn an_edit_keeps_comments_unknown_keys_and_line_ends() {
    let sandbox = Sandbox::new();
    let team = team(&sandbox);
    let text = "---\r\n# Agreed in March.\r\nid: note\r\ntype: fact\r\ntitle: T\r\nstatus: provisional # for now\r\n\
                scope: project\r\nowner: [a, b]\r\npulse: 1\r\n---\r\n  Indented.  \r\n\r\n";
    team.write("knowledge/note.md", text);

    team.pulse(&["knowledge", "edit", "note", "--status", "confirmed"]).ok();

    assert_eq!(team.read("knowledge/note.md"), text.replace("provisional", "confirmed"));
}

#[test]
fn files_that_cannot_be_understood_are_reported_and_left_alone() {
    let sandbox = Sandbox::new();
    let team = team(&sandbox);
    let aliases: String =
        (1..10).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let bad = [
        ("aliases", format!("---\na0: &a0 [x]\n{aliases}---\nB")),
        (
            "conflict",
            NOTE.replace(
                "type: rule",
                "<<<<<<< HEAD\ntype: rule\n=======\ntype: fact\n>>>>>>> theirs",
            ),
        ),
        ("deep", format!("---\nx: {}\n---\nB", "[".repeat(50_000))),
        ("huge", "x".repeat(1 << 20)),
        ("newer", NOTE.replace("id: note", "pulse: 2")),
        ("same-id", NOTE.to_owned()),
        ("stranger", NOTE.replace("id: note", "repo: nowhere")),
        ("typo", NOTE.replace("rule", "rool")),
        ("unclosed", "---\ntitle: T\nB".to_owned()),
    ];
    team.write("knowledge/note.md", NOTE);
    for (name, text) in &bad {
        team.write(&format!("knowledge/{name}.md"), text);
    }
    harness::symlink(sandbox.write("private.md", "Mine."), team.path("knowledge/link.md")).unwrap();

    assert_eq!(column(&team.pulse(&["knowledge", "list"]).json(), "id"), ["note"]);
    let warnings = team.pulse(&["knowledge", "list"]).ok().stderr;
    insta::assert_snapshot!(sandbox.portable(&warnings).replace("[sandbox]/code/team/", ""), @r#"
    warning: knowledge/aliases.md:7: the YAML is nested too deeply, or is too large once expanded; use at most 32 levels and 1000 aliases, and no aliases of aliases
    warning: knowledge/conflict.md:3: a git merge conflict is not resolved; keep one side and delete the <<<<<<<, ======= and >>>>>>> lines
    warning: knowledge/deep.md:2: the YAML is nested too deeply, or is too large once expanded; use at most 32 levels and 1000 aliases, and no aliases of aliases
    warning: knowledge/huge.md is over the limit of 320 KiB; shorten it, or split it into several
    warning: knowledge/newer.md was written by a newer Pulse (format 2; this one reads up to 1); upgrade Pulse; nothing was changed
    warning: knowledge/same-id.md: the id note is already used by knowledge/note.md; delete its `id` line to have one made
    warning: knowledge/stranger.md: there is no repository "nowhere"; add one with `pulse repo add`
    warning: knowledge/typo.md:3: unknown type "rool"; use one of: fact, rule, decision, architecture, finding, diagram
    warning: knowledge/unclosed.md:1: the frontmatter is never closed; end it with a line of ---
    "#);
    team.pulse(&["knowledge", "check"]).fails();
    for (name, text) in &bad {
        assert_eq!(&team.read(&format!("knowledge/{name}.md")), text);
    }
}
