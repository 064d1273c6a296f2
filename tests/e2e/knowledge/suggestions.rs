//! `knowledge suggest`: drafts from commits, comments and repeated corrections.

use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::team::{clone, replace_in};
use super::{hook, id_of};

const SECRET: &str = "q7Zt2mXw9LkP4vRb8NcY";
const LEDGER: &str = "\
def total(lines):
    # Add up the amount of every line, and hand the result to the caller.
    return sum(line.amount for line in lines)


def settle(batch):
    # Do not use floats here, because the bank rejects a wombat batch that is
    # off by one cent. Its sandbox takes password = \"q7Zt2mXw9LkP4vRb8NcY\".
    return bank.send(batch, retries=no_retries)


def export(rows):
    return writer.write_all_at_once(rows)
";
const EXPLAINED: &str = "Send each batch only once\n\n\
    Settlement must never be retried, because the bank has no idempotency key and books a second \
    request as a second payment. A timeout therefore leaves the batch in an unknown state, and \
    the nightly reconciliation is what decides whether it went through.\n\n\
    Signed-off-by: A <a@host.test>";
const REVERT: &str = "Revert \"Stream the export\"\n\n\
    Streaming holds the transaction open for minutes, which causes the replicas to fall behind.";

fn ledger(sandbox: &Sandbox) -> Repo<'_> {
    let repo = sandbox.repo(
        "ledger",
        &[("ledger.py", LEDGER), ("tests/test_ledger.py", &LEDGER.replace("bank", "mock"))],
    );
    for (old, new, message) in [
        ("no_retries", "0", EXPLAINED),
        ("write_all_at_once", "stream", "Stream the export"),
        ("stream", "write_all_at_once", REVERT),
        // Its code is gone again after the next commit.
        (
            "sum(",
            "fsum(",
            "Sum exactly\n\nWe deliberately use fsum, because the totals of the old \
          report drifted by a cent over a month of lines, and the auditors asked about it twice. \
          It is a little slower on long statements, which nobody has been able to notice so far.",
        ),
        ("fsum(", "add_up(", "Tidy"),
    ] {
        replace_in(&repo, "ledger.py", old, new);
        repo.commit(message);
    }
    repo.pulse(&["setup", "--directory", ".pulse"]).ok();
    repo.commit("Share");
    repo
}

fn suggest(repo: &Repo, flags: &[&str]) -> Value {
    repo.pulse(&["knowledge", "suggest"]).args(flags).json()["suggestions"].take()
}

#[test]
fn drafts_have_their_evidence_and_anchors_and_reach_nobody() {
    let sandbox = Sandbox::new();
    let repo = ledger(&sandbox);

    let drafts = suggest(&repo, &[]);

    let commit =
        |revision| repo.git(&["log", "-1", "--abbrev=10", "--format=commit %h of %as", revision]);
    let outline = |draft: &Value| {
        json!([draft["title"], draft["origin"]["evidence"], column(&draft["anchors"], "symbol")])
    };
    assert_eq!(
        drafts.as_array().unwrap().iter().map(outline).collect::<Value>(),
        json!([
            [
                "settle: Do not use floats here, because the bank rejects a wombat batch that is off by one cent",
                "the comment at ledger.py:7",
                ["settle"]
            ],
            ["Revert \"Stream the export\"", commit(":/^Revert"), ["export"]],
            ["Send each batch only once", commit(":/^Send"), ["settle"]],
        ])
    );
    assert!(!drafts.to_string().contains(SECRET) && !drafts.to_string().contains("Signed-off"));
    assert_eq!(column(&repo.pulse(&["knowledge", "review"]).json(), "id"), column(&drafts, "id"));

    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert_eq!(repo.pulse(&["knowledge", "list"]).json(), json!([]));
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "prompt": "why does settle reject a wombat batch"});
    let told =
        hook(&repo, "claude", prompt) + &repo.pulse(&["search", "wombat", "--json"]).ok().stdout;
    assert!(told.contains("ledger.py") && !told.contains(id_of(&drafts[0])), "{told}");
}

#[test]
fn an_accepted_draft_is_shared_and_neither_it_nor_a_dropped_one_comes_back() {
    let (sandbox, teammate) = (Sandbox::new(), Sandbox::new());
    let repo = ledger(&sandbox);
    let drafts = suggest(&repo, &["--limit", "2"]);
    assert_eq!(suggest(&repo, &["--limit", "2"]), drafts);

    let accept = [
        "knowledge",
        "edit",
        id_of(&drafts[0]),
        "--status",
        "confirmed",
        "--title",
        "Cents",
        "--body",
        "Use them.",
    ];
    repo.pulse(&accept).ok();
    repo.pulse(&["knowledge", "remove", id_of(&drafts[1])]).ok();
    repo.git(&["mv", "ledger.py", "books.py"]);
    repo.commit("Keep a record");
    repo.git(&["mv", "books.py", "ledger.py"]);
    repo.commit("Move it back");

    assert_eq!(column(&suggest(&repo, &[]), "title"), ["Send each batch only once"]);
    let theirs = clone(&teammate, &repo, "ledger", &[]);
    theirs.pulse(&["setup"]).ok();
    assert_eq!(column(&theirs.pulse(&["knowledge", "list"]).json(), "title"), ["Cents"]);
    assert_eq!(suggest(&theirs, &["--from", "comments"]), json!([]));
}

#[test]
fn corrections_from_two_sessions_are_drafted_but_only_on_request() {
    let sandbox = Sandbox::new();
    let (api, elsewhere) = (sandbox.repo("api", &[("a", "")]), sandbox.repo("other", &[]));
    api.pulse(&["setup"]).ok();
    let write = |file: &str, session: &str, repo: &Repo, correction: &str| {
        let line = |number: usize, text: &str| {
            let parent = number.checked_sub(1).map(|parent| format!("{session}{parent}"));
            let message = json!({"role": "user", "content": text});
            json!({"type": "user", "sessionId": file, "cwd": repo.root, "uuid": format!("{session}{number}"), "parentUuid": parent, "message": message})
        };
        let lines =
            [line(0, "Add a route"), line(1, correction), line(2, "Don't change anything yet.")];
        let file = sandbox.home().join(format!(".claude/projects/p/{file}.jsonl"));
        sandbox.write(file.to_str().unwrap(), lines.map(|line| format!("{line}\n")).concat());
    };
    write("1", "a", &api, "No, use pnpm instead of npm. Then run it again.");
    write("2", "b", &api, "don't use npm, use pnpm");
    write("3", "c", &api, "Never edit the generated client.");
    write("4-resumed", "c", &api, "Never edit the generated client.");
    write("5", "d", &elsewhere, "Never edit the generated client.");

    assert_eq!(suggest(&api, &[]), json!([]));
    let drafts = suggest(&api, &["--sessions"]);

    assert_eq!(
        column(&drafts, "body"),
        ["> No, use pnpm instead of npm.\n\n> don't use npm, use pnpm"]
    );
    let draft = &drafts[0];
    assert_eq!(
        json!([draft["type"], draft["repo"], draft["origin"]["evidence"]]),
        json!(["rule", "api", "corrections in 2 sessions"])
    );
    api.pulse(&["knowledge", "suggest", "--sessions", "none.jsonl"]).fails();
}
