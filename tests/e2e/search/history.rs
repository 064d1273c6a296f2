use harness::mcp::Mcp;
use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::{filler, paths, project};

fn why(repo: &Repo, target: &str) -> Value {
    repo.pulse(&["why", target]).json()
}

fn subjects(why: &Value) -> Vec<&str> {
    column(&why["commits"], "message").iter().filter_map(|it| it.lines().next()).collect()
}

/// `backoff` is added, tuned, reformatted and moved, beside a function with a history of its own.
fn with_history(sandbox: &Sandbox) -> Repo<'_> {
    let repo = project(sandbox, &[("README.md", "# App\n")]);
    let write = |path, unit: &str, greeting: &str| {
        repo.write(path, format!("def backoff(n):\n    return wait({unit})\n\n\n{}def greet():\n    return {greeting}\n", filler(2)));
    };
    write("net.py", "n, 's'", "1");
    repo.commit("Back off between attempts");
    write("net.py", "n * 7, 's'", "1");
    repo.commit(
        "Stop the thundering herd\n\nThe gateway bans bursts. password = \"k8Zq2LmX9vTw4RbN7cYd\"",
    );
    write("net.py", "n * 7, 's'", "2");
    repo.commit("Greet twice");
    write("net.py", "\n        n*7,\n        \"s\",\n    ", "2");
    repo.commit("Run the formatter");
    repo.git(&["mv", "net.py", "client.py"]);
    repo.commit("Rename the module");
    repo
}

#[test]
fn code_is_traced_through_a_rename_and_past_reformatting() {
    let sandbox = Sandbox::new();
    let repo = with_history(&sandbox);
    repo.pulse(&[
        "knowledge",
        "add",
        "--type",
        "decision",
        "--title",
        "Seven",
        "--body",
        "Agreed.",
        "--anchor",
        "client.py#backoff",
    ])
    .ok();
    let shaped = ["Stop the thundering herd", "Back off between attempts"];

    let found = why(&repo, "backoff");
    assert_eq!(subjects(&found), shaped);
    assert_eq!(column(&found["knowledge"], "title"), ["Seven"]);
    assert!(!found.to_string().contains("k8Zq2"), "{found}");
    assert_eq!(why(&repo, "greet")["knowledge"], json!([]));
    assert_eq!(subjects(&why(&repo, "client.py")), ["Greet twice", shaped[0], shaped[1]]);
    assert_eq!(
        subjects(&repo.pulse(&["why", "client.py", "-n", "2"]).json()),
        ["Greet twice", shaped[1]]
    );

    repo.write(
        "client.py",
        format!("def fresh():\n    pass\n{}{}", "\n".repeat(30), repo.read("client.py")),
    );
    assert_eq!(subjects(&why(&repo, "client.py:33-37")), shaped);
    assert_eq!(why(&repo, "fresh")["warnings"], json!(["these lines are not committed yet"]));
    let text = Mcp::start(repo.pulse(&["mcp"])).call("context_why", json!({"target": "backoff"}));
    assert!(
        text.contains("  The gateway bans bursts.") && text.contains("Files: net.py (added)"),
        "{text}"
    );
}

#[test]
fn a_similar_commit_leads_search_to_a_file_without_the_words() {
    let sandbox = Sandbox::new();
    let repo = with_history(&sandbox);
    repo.pulse(&["index"]).ok();
    assert_eq!(paths(&repo, &["thundering herd"]), ["client.py"]);

    repo.git(&["checkout", "--quiet", "-b", "before", "HEAD~4"]);
    repo.pulse(&["index"]).ok();
    assert_eq!(paths(&repo, &["thundering herd"]), [""; 0]);
    assert_eq!(paths(&repo, &["attempts"]), ["net.py"]);
    repo.git(&["commit", "--quiet", "--amend", "-m", "Pause between tries"]);
    assert_eq!(subjects(&why(&repo, "pause between attempts")), ["Pause between tries"]);
}

#[test]
fn a_question_finds_the_commit_that_added_something_like_it_with_all_its_files() {
    let sandbox = Sandbox::new();
    let repo = project(&sandbox, &[("registry.py", "ALL = []\n")]);
    repo.write("providers/adyen.py", "fee = 1\n");
    repo.write("registry.py", "ALL = [1]\n");
    repo.commit("Take payments in Europe");
    repo.write("providers/adyen.py", "fee = 2\n");
    repo.commit("Raise the Adyen fee");

    let found = why(&repo, "add another provider like Adyen");
    assert_eq!(subjects(&found)[0], "Take payments in Europe");
    assert_eq!(
        column(&found["commits"][0]["files"], "path"),
        ["providers/adyen.py", "registry.py"]
    );
    assert!(
        why(&repo, "what about zeppelins")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("latest 3 commits")
    );
}

#[test]
fn a_shallow_clone_says_so_and_gains_its_history_when_deepened() {
    let (origins, sandbox) = (Sandbox::new(), Sandbox::new());
    let origin = with_history(&origins);
    let repo = project(&sandbox, &[("a.py", "a = 1\n")]);
    let url = format!("file://{}", origin.root.display());
    repo.git(&["fetch", "--quiet", "--depth=1", &url, "HEAD"]);
    repo.git(&["reset", "--quiet", "--hard", "FETCH_HEAD"]);

    assert!(why(&repo, "backoff")["warnings"][0].as_str().unwrap().contains("shallow clone"));
    assert_eq!(why(&repo, "thundering herd")["commits"], json!([]));
    repo.git(&["fetch", "--quiet", "--unshallow", &url, "HEAD"]);
    assert_eq!(subjects(&why(&repo, "thundering herd")), ["Stop the thundering herd"]);
}

#[test]
fn a_damaged_history_never_fails_a_search_and_is_rebuilt() {
    let sandbox = Sandbox::new();
    let repo = with_history(&sandbox);
    repo.pulse(&["index"]).ok();
    std::fs::write(sandbox.pulse_home().join("index/shop/history-v1/meta.json"), "{").unwrap();
    assert_eq!(paths(&repo, &["backoff"]), ["client.py"]);
    repo.pulse(&["index"]).ok();
    assert_eq!(paths(&repo, &["thundering herd"]), ["client.py"]);
}
