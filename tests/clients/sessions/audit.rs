use harness::model_api::{ModelApi, Step};
use serde_json::json;

use super::{TOKEN_PROMPT, logged_project, outcomes};
use crate::drivers::runtimes::Runtime;
use crate::tools;

#[test]
fn real_claude_code_is_audited() {
    let sandbox = tools::sandbox();
    let repo = logged_project(&sandbox, "basic");
    let read = |path| Step::call("Read", json!({"file_path": repo.path(path)}));
    let edit = json!({"file_path": repo.path("src/token.ts"), "old_string": "{}", "new_string": "{ retry(); }"});
    let api = ModelApi::start([
        read("src/token.ts").and_call("Read", json!({"file_path": repo.path("src/clock.ts")})),
        Step::call("Edit", edit),
        Step::say("It retries now."),
    ]);
    let claude = Runtime::claude(&sandbox, &api);
    repo.pulse(&["integration", "install", "claude"]).ok();
    claude
        .ask(&repo, TOKEN_PROMPT)
        .args(["--permission-mode", "acceptEdits"])
        .env("PULSE_HOOK_DEADLINE_MS", "120000")
        .ok();

    let audit = repo.pulse(&["transcript", "audit", "last"]).json();
    assert_eq!(outcomes(&audit), [["edited src/token.ts", "hunted src/clock.ts"]]);
    assert_eq!(
        audit["billed"]["tokens"],
        json!({"input": 300, "output": 60, "cacheRead": 90, "cacheWrite": 120})
    );
    assert_eq!(repo.pulse(&["analyze", "last"]).json()["signals"][0]["name"], "unverified_edits");
}
