//! An agent is told once when its edits break another repository or component.

use harness::{Repo, Sandbox, wait_until};
use serde_json::{Value, json};

use super::components::MONOREPO;
use super::impact::SHOP;
use super::set_up;

const HEADING: &str = "Your edits removed or renamed something that other code still uses:";

fn hook(repo: &Repo, session: &str, mut event: Value) -> String {
    (event["session_id"], event["cwd"]) = (json!(session), json!(repo.root));
    let output = repo.pulse(&["hook", "claude"]).stdin(event.to_string()).ok();
    let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    assert_eq!(reply["decision"], Value::Null);
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn use_tool(repo: &Repo, tool: &str, path: &str) -> String {
    let input = json!({"file_path": repo.path(path), "old_string": "a", "new_string": "b"});
    hook(
        repo,
        "s",
        json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input}),
    )
}

fn edit(repo: &Repo, path: &str, old: &str, new: &str) {
    repo.write(path, repo.read(path).replace(old, new));
    use_tool(repo, "Edit", path);
}

fn end_turn(sandbox: &Sandbox, repo: &Repo) {
    hook(repo, "s", json!({"hook_event_name": "Stop"}));
    let found = sandbox.pulse_home().join("local/shop/broken-uses-1.json");
    wait_until("the refresh finds the broken use", || found.exists());
}

fn prompt(repo: &Repo, session: &str) -> String {
    hook(repo, session, json!({"hook_event_name": "UserPromptSubmit", "prompt": "thanks"}))
}

#[test]
fn the_session_that_renamed_a_route_hears_of_its_caller_once() {
    let sandbox = Sandbox::new();
    let api = &set_up(&sandbox, SHOP)["api"];
    edit(api, "src/routes.ts", "/users/", "/people/");
    // Its compiler and tests show an agent what it broke in its own repository.
    edit(api, "src/accounts.ts", "loadAccount", "readAccount");
    // A person's edit is not the agent's.
    api.write("package.json", "{}");
    end_turn(&sandbox, api);

    assert_eq!(prompt(api, "other"), "");
    let told = sandbox.portable(&prompt(api, "s"));
    let entry = "- calls GET /users/:id: web: [sandbox]/code/web/src/profile.ts:2 [broken-";
    assert!(told.starts_with(&format!("<pulse-context>\n{HEADING}\n{entry}")), "{told}");
    assert_eq!(told.lines().count(), 4, "{told}");
    assert_eq!(prompt(api, "s"), "");
}

#[test]
fn a_committed_rename_in_a_worktree_is_told_with_the_next_tool_call() {
    let sandbox = Sandbox::new();
    let system = format!(
        "{MONOREPO}=== shop:apps/web/view.ts\nimport {{ button }} from '../../packages/ui/button';\n"
    );
    let shop = set_up(&sandbox, &system)["shop"].worktree(sandbox.path("feature"), "feature");
    edit(&shop, "packages/ui/button.ts", "button", "knob");
    let commit = shop.program("git").args(["commit", "-am", "Rename"]);
    commit.env("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z").ok();
    end_turn(&sandbox, &shop);

    let told = use_tool(&shop, "Read", "README.md");
    assert!(told.contains("- uses button: shop: apps/web/view.ts:1 ["), "{told}");
}

#[test]
fn a_use_that_has_been_repaired_since_is_not_told() {
    let sandbox = Sandbox::new();
    let repos = set_up(&sandbox, SHOP);
    edit(&repos["api"], "src/routes.ts", "user.created", "user.joined");
    end_turn(&sandbox, &repos["api"]);
    repos["mailer"]
        .write("worker.py", repos["mailer"].read("worker.py").replace("created", "joined"));
    assert_eq!(prompt(&repos["api"], "s"), "");
}
