//! `transcript replay`.

use harness::fixtures::context::{ABOUT_INVOICES, ABOUT_TOKENS, INVOICES, TOKENS};
use harness::{Repo, Sandbox};
use serde_json::{Value, json};

const SESSION: &str = "home/.claude/projects/shop/first";

fn line(repo: &Repo, role: &str, content: Value) -> String {
    let line = json!({
        "type": role, "sessionId": "first", "cwd": repo.root, "gitBranch": "main",
        "timestamp": "2021-06-01T10:00:00Z", "message": {"content": content},
    });
    format!("{line}\n")
}

fn call(repo: &Repo, id: &str, tool: &str, input: Value) -> String {
    line(repo, "assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
}

/// A repository in which a session ran before the file that it edited was moved.
fn shop(sandbox: &Sandbox) -> Repo<'_> {
    let repo = sandbox.repo("shop", &[("src/tokens.ts", TOKENS), ("invoices.py", INVOICES)]);
    let amend = sandbox.program("git").args(["commit", "--quiet", "--amend", "--no-edit"]);
    amend.cwd(&repo.root).env("GIT_COMMITTER_DATE", "2021-01-01T00:00:00Z").ok();
    let edit =
        json!({"file_path": repo.path("src/tokens.ts"), "old_string": "a", "new_string": "b"});
    let lines = [
        line(&repo, "user", json!(format!("{ABOUT_TOKENS} <b>"))),
        call(&repo, "1", "Edit", edit),
        call(&repo, "2", "Agent", json!({"prompt": ABOUT_INVOICES})),
        line(&repo, "assistant", json!("Done.")),
        line(&repo, "user", json!("commit this")),
    ];
    sandbox.write(&format!("{SESSION}.jsonl"), lines.concat());
    let read = call(&repo, "3", "Read", json!({"file_path": repo.path("invoices.py")}));
    let read = read.replacen('{', r#"{"isSidechain":true,"#, 1);
    sandbox.write(&format!("{SESSION}/subagents/agent-a.jsonl"), read);
    sandbox.write(&format!("{SESSION}/subagents/agent-a.meta.json"), r#"{"toolUseId": "2"}"#);
    repo.git(&["mv", "src/tokens.ts", "src/moved.ts"]);
    repo.git(&["commit", "--quiet", "--message", "Move"]);
    sandbox.project("shop", &[&repo]);
    repo
}

#[test]
fn a_past_session_is_scored_on_its_own_commit_and_the_checkout_is_left_alone() {
    let sandbox = Sandbox::new();
    let repo = shop(&sandbox);
    repo.write("invoices.py", "# unsaved work\n");
    let state = || {
        ["status --porcelain", "rev-parse HEAD", "worktree list"]
            .map(|it| repo.git(&Vec::from_iter(it.split(' '))))
    };
    let before = state();

    let report = repo.pulse(&["transcript", "replay", "--html", "../replay.html"]).json();

    let (session, totals) = (&report["sessions"][0], &report["totals"]);
    assert_eq!(session["commit"], repo.git(&["rev-parse", "HEAD~"]).trim());
    assert_eq!(
        session["turns"][0]["pointers"],
        json!([{"repo": "shop", "path": "src/tokens.ts", "used": true}])
    );
    let one_of_one = json!({"count": 1, "of": 1});
    assert_eq!(
        [&totals["subagents"]["pointers"], &totals["newEditedFiles"], &totals["silentTurns"]],
        [&one_of_one; 3]
    );
    assert_eq!(state(), before);
    assert_eq!(sandbox.pulse(&["overview"]).json()["projects"][0]["sessions"], json!([]));
    let page = std::fs::read_to_string(sandbox.path("code/replay.html")).unwrap();
    assert!(page.contains("src/tokens.ts") && page.contains("&lt;b&gt;"), "{page}");
    assert!(
        repo.pulse(&["transcript", "replay"]).ok().stdout.contains("used      shop: src/tokens.ts")
    );
}

#[test]
fn with_nothing_to_replay_it_says_where_it_looked() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop", &[("invoices.py", INVOICES)]);
    sandbox.project("shop", &[&repo]);
    sandbox.write("home/.codex/sessions/notes.jsonl", "{}\n");
    let error =
        |paths: &[&str]| repo.pulse(&["transcript", "replay"]).args(paths).error().to_string();

    assert!(error(&[]).contains(".codex"), "{}", error(&[]));
    assert!(error(&["invoices.py"]).contains("invoices.py is not a session file"));
}
