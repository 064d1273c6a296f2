//! The evidence in `show` and `review`: how the code changed, and near-duplicates.

use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::anchors::{REVOKE, anchored};
use super::team::{TOKEN, replace_in};
use super::{add, id_of};

fn change(repo: &Repo, record: &Value) -> Value {
    repo.pulse(&["knowledge", "show", id_of(record)]).json()["changes"][0].take()
}

#[test]
fn the_anchored_code_is_shown_as_a_diff_with_the_commits_that_changed_it() {
    let sandbox = Sandbox::new();
    let (auth, record) = anchored(&sandbox);
    replace_in(&auth, TOKEN, "3600", "60");
    auth.commit("Shorten tokens");
    let commit = auth.git(&["log", "-1", "--abbrev=10", "--format=%h Shorten tokens (%an, %as)"]);
    replace_in(&auth, TOKEN, "blocklist", "denylist");
    auth.commit("Change another function");
    auth.git(&["mv", TOKEN, "jwt.ts"]);
    auth.commit("Move the file");
    replace_in(&auth, "jwt.ts", "'hour'", "'minute'");

    let evidence = format!(
        "auth:jwt.ts#refresh has changed since it was verified
  in changes that are not committed
  in {commit}
@@ -1,3 +1,3 @@
 export function refresh(token) {{
-  return sign(token, 'hour', 3600);
+  return sign(token, 'minute', 60);
 }}
"
    );
    for command in [&["knowledge", "show", id_of(&record)][..], &["knowledge", "review"]] {
        let output = auth.pulse(command).ok().stdout;
        assert!(output.contains(&evidence), "{output}");
    }
}

#[test]
fn the_diff_starts_at_the_last_verified_version_and_masks_secrets() {
    let sandbox = Sandbox::new();
    let (auth, record) = anchored(&sandbox);
    let verify = || auth.pulse(&["knowledge", "verify", id_of(&record)]).ok();
    replace_in(
        &auth,
        TOKEN,
        "return sign",
        "const password = 'q7Zt2mXw9LkP4vRb8NcY';\n  return sign",
    );
    verify();
    auth.commit("Add a password");
    auth.write(TOKEN, REVOKE);
    auth.commit("Delete refresh");

    let deleted = change(&auth, &record);
    assert_eq!(column(&deleted["commits"], "subject"), ["Delete refresh"]);
    let diff = deleted["diff"].as_str().unwrap();
    assert!(diff.contains("-  const password = ") && !diff.contains("q7Zt"), "{diff}");

    // A version that was verified but never committed cannot be shown.
    auth.write("new.ts", REVOKE);
    let other = add(&auth, "fact", "New", "Just written.").args(["--anchor", "new.ts"]).json();
    auth.write("new.ts", "export {};\n");
    assert_eq!(change(&auth, &other)["diff"], Value::Null);
}

const SKEW: &str = "Allow thirty seconds of skew. Phones are worst.";

#[test]
fn add_warns_of_a_near_duplicate_and_merge_loses_nothing() {
    let sandbox = Sandbox::new();
    let (auth, original) = anchored(&sandbox);
    assert_eq!(add(&auth, "fact", "Revoking is slow", "Allow a minute for it.").ok().stderr, "");

    let added = add(&auth, "fact", "Clocks drift", SKEW)
        .args(["--tags", "time", "--anchor", "src/token.ts#revoke", "--json"])
        .ok();
    let (copy, original) = (added.json(), id_of(&original));
    assert!(
        added.stderr.contains(&format!("knowledge merge {} {original}", id_of(&copy))),
        "{}",
        added.stderr
    );
    assert_eq!(auth.pulse(&["knowledge", "review"]).json()[0]["duplicateOf"]["id"], original);
    assert_eq!(
        auth.pulse(&["knowledge", "merge", original, original]).error()["details"],
        json!(["into"])
    );

    let merged = auth.pulse(&["knowledge", "merge", id_of(&copy), original]).json();

    assert_eq!(merged["body"], "Allow thirty seconds of skew.\n\nPhones are worst.");
    assert_eq!(merged["tags"], json!(["time"]));
    assert_eq!(column(&merged["anchors"], "symbol"), ["refresh", "revoke"]);
    assert_eq!(column(&merged["anchors"], "state"), ["fresh", "fresh"]);
    assert_eq!(auth.pulse(&["knowledge", "show", id_of(&copy)]).json()["status"], "superseded");
    assert_eq!(auth.pulse(&["knowledge", "review"]).json(), json!([]));
}

#[cfg(unix)]
#[test]
fn review_merges_a_near_duplicate_or_keeps_both_for_good() {
    for (answer, confirmed) in [("m\r", 1), ("c\r", 2)] {
        let sandbox = Sandbox::new();
        let (auth, _) = anchored(&sandbox);
        add(&auth, "finding", "Clocks drift", SKEW).ok();

        let mut terminal = auth.pulse(&["knowledge", "review"]).in_terminal();
        terminal.expect("[m]erge");
        terminal.press(answer);
        assert!(terminal.finish().success());

        let records = auth.pulse(&["knowledge", "list", "--status", "confirmed"]).json();
        assert_eq!(records.as_array().unwrap().len(), confirmed);
        assert_eq!(auth.pulse(&["knowledge", "review"]).json(), json!([]));
    }
}
