use harness::model_api::{Gate, ModelApi, Step};
use serde_json::{Value, json};

use super::{answer, claiming, edit};
use crate::drivers::runtimes::Runtime;
use crate::tools;

#[test]
fn real_claude_code_holds_what_it_edits_until_it_is_killed() {
    let sandbox = tools::sandbox();
    let repo = claiming(&sandbox, "block");
    repo.pulse(&["integration", "install", "claude"]).ok();
    let file = repo.path("src/cart.ts");
    let api = ModelApi::start([
        Step::call("Read", json!({"file_path": file})),
        Step::call("Edit", json!({"file_path": file, "old_string": "1", "new_string": "3"})),
        Step::say("never sent").held(&Gate::default()),
    ]);
    let claude = Runtime::claude(&sandbox, &api).ask(&repo, "Change the total");
    let mut claude = claude.args(["--permission-mode", "acceptEdits"]).spawn();
    drop(claude.child.stdin.take());
    api.wait_for_turns(3);

    assert_eq!(answer(edit(&repo, "b"))["permissionDecision"], "deny");
    drop(claude);
    assert_eq!(answer(edit(&repo, "b")), Value::Null);
}
