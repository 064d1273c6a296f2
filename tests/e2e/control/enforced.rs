//! A policy in force over real agents.

use serde_json::{Value, json};

use super::{CART, MANIFEST, example, web};
use crate::harness::Sandbox;
use crate::harness::clients::Client;
use crate::harness::model_api::{ModelApi, Step};

#[test]
fn real_claude_code_is_denied_a_write_and_a_dependency_and_completes_an_edit() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    sandbox.project("shop", &[&repo]);
    let read = |path| json!({"file_path": repo.path(path)});
    let edit = |path, old, new| {
        Step::call(
            "Edit",
            json!({"file_path": repo.path(path), "old_string": old, "new_string": new}),
        )
    };
    let api = ModelApi::start([
        Step::call("Read", read("package.json")).and_call("Read", read("src/cart.ts")),
        Step::call(
            "Write",
            json!({"file_path": repo.path("deploy/staging.yaml"), "content": "replicas: 1\n"}),
        ),
        edit("package.json", "\"react\"", "\"left-pad\""),
        Step::call("Bash", json!({"command": "touch deploy/staging.yaml"})),
        edit("src/cart.ts", "total = 1", "total = 2"),
        Step::say("Done."),
    ]);
    let run = repo
        .pulse(&["run", "claude", "--policy"])
        .arg(example("feature"))
        .env("PULSE_HOOK_DEADLINE_MS", "120000");
    let flags =
        ["--", "--permission-mode", "acceptEdits", "--allowedTools", "Bash", "-p", "Pad the total"];
    Client::claude(&sandbox, &api).equip(run).args(flags).ok();

    let turns = api.turns();
    for (turn, rule) in [(2, "write.allow"), (3, "dependencies.deny"), (4, "shell.allow")] {
        let denial = format!("Denied by the Pulse policy ({rule})");
        assert!(
            !turns[turn - 1].conversation().contains(&denial)
                && turns[turn].conversation().contains(&denial),
            "{rule}"
        );
    }
    assert!(!repo.path("deploy/staging.yaml").exists());
    assert_eq!(
        [repo.read("package.json"), repo.read("src/cart.ts")],
        [MANIFEST.to_owned(), CART.replace('1', "2")]
    );
}

#[test]
fn the_hook_never_says_allow_and_fails_closed() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    repo.pulse(&["project", "create", "elsewhere"]).ok();
    let input = json!({"file_path": "src/a.ts", "content": ""});
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": repo.root, "tool_name": "Write", "tool_input": input});
    let hook = |policy: &str, event: &str| {
        let hook = repo
            .pulse(&["hook", "claude"])
            .env("PULSE_POLICY", example(policy))
            .env("PULSE_HOOK_DEADLINE_MS", "120000");
        hook.stdin(event).output()
    };
    assert_eq!(hook("feature", &event.to_string()).stdout, "");
    let answer: Value = hook("missing", &event.to_string()).json();
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
}

/// Each has tools of its own, whose input the policy must understand.
#[test]
fn the_edits_of_other_real_agents_are_judged() {
    type Connect = for<'a> fn(&'a Sandbox, &ModelApi) -> Client<'a>;
    let agents: [(&str, Connect, &str, [&str; 6]); 4] = [
        (
            "gemini",
            |sandbox, api| Client::gemini(sandbox, api),
            "--yolo -m gemini-2.5-flash -p",
            ["read_file", "write_file", "replace", "file_path", "old_string", "new_string"],
        ),
        (
            "hermes",
            |sandbox, api| Client::hermes(sandbox, api),
            "chat -Q -q",
            ["read_file", "write_file", "patch", "path", "old_string", "new_string"],
        ),
        (
            "opencode",
            |sandbox, api| Client::opencode(sandbox, api),
            "run",
            ["read", "write", "edit", "filePath", "oldString", "newString"],
        ),
        (
            "pi",
            |sandbox, api| Client::pi(sandbox, api),
            "-p",
            ["read", "write", "edit", "path", "oldText", "newText"],
        ),
    ];
    for (runtime, connect, flags, [read, write, edit, path, old, new]) in agents {
        let sandbox = Sandbox::new();
        let repo = web(&sandbox);
        sandbox.project("shop", &[&repo]);
        let cart = repo.path("src/cart.ts");
        let change = |from: &str, to: &str| match runtime {
            "pi" => json!({path: cart, "edits": [{old: from, new: to}]}),
            "gemini" => json!({path: cart, old: from, new: to, "instruction": "Change it"}),
            _ => json!({path: cart, old: from, new: to}),
        };
        let api = ModelApi::start([
            Step::call(read, json!({path: cart})),
            Step::call(write, json!({path: repo.path("deploy/new.yaml"), "content": "a: 1\n"})),
            Step::call(edit, change("\"react\"", "\"left-pad\"")),
            Step::call(edit, change("total = 1", "total = 2")),
        ]);
        let run = repo.pulse(&["run", runtime, "--policy"]).arg(example("feature")).arg("--");
        connect(&sandbox, &api).equip(run).args(flags.split(' ')).arg("Pad the total").ok();

        let told = api.turns().pop().unwrap().conversation();
        for rule in ["write.allow", "dependencies.deny"] {
            assert!(told.contains(&format!("Pulse policy ({rule})")), "{runtime}: {told}");
        }
        assert!(!repo.path("deploy/new.yaml").exists(), "{runtime}");
        assert_eq!(repo.read("src/cart.ts"), CART.replace('1', "2"), "{runtime}");
    }
}
