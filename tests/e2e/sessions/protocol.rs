//! `pulse analyze` on standard input.

use harness::{Sandbox, column};
use serde_json::{Value, json};

use super::script::Script;

fn stuck() -> Script {
    Script::asked("Fix the build")
        .times(3, |script, _| script.fails("npm test", "Error: no module 'x'"))
}

#[test]
fn a_response_has_the_protocols_whole_shape_and_never_varies() {
    let sandbox = Sandbox::new();
    let script = stuck().user("[Request interrupted by user]");
    let output = script.analyze(&sandbox).ok();
    assert_eq!(output.stdout, script.analyze(&sandbox).ok().stdout);

    let failure = json!({"module": "Bash", "error": "Error: no module 'x'", "severity": "warning"});
    let coaching = [
        "Ask for a plan first when you expect to steer.",
        "Have the agent read the error and change something before it tries again.",
    ];
    let expected = json!({
        "schema_version": 1, "status": "ok", "harness": "test", "session_id": "s1", "branch_leaf_id": "m8",
        "score": 84, "task_type": "coding",
        "signals": [
            {
                "id": "interruptions", "name": "interruptions", "target": "user", "severity": "info", "penalty": 4.0,
                "label": "The agent was interrupted 1 time", "evidence": ["[m8] interrupted"],
                "message_ids": ["m8"], "turns": [1], "coaching": coaching[0],
            },
            {
                "id": "repeated_failure", "name": "repeated_failure", "target": "agent", "severity": "warning", "penalty": 12.0,
                "label": "The same call failed three times with nothing changed in between",
                "evidence": ["[m4] Bash npm test → Error: no module 'x'", "[m6] Bash npm test → Error: no module 'x'"],
                "message_ids": ["m4", "m6"], "turns": [1, 1], "coaching": coaching[1],
            },
        ],
        "coaching": coaching,
        "attribution": {"user": 25.0, "agent": 75.0, "other": 0.0},
        "provider": "unknown", "model": "unknown", "message_count": 8, "user_turn_count": 1,
        "runtime_logs": [failure, failure, failure],
        "metrics": {
            "task_type": "coding", "tool_calls": 3, "failed_tool_calls": 3, "actions": {"check": 3},
            "requests": 0, "total_tokens": 0,
        },
        "error": null,
    });
    assert_eq!(output.json(), expected);
}

#[test]
fn under_five_messages_nothing_is_judged() {
    let analysis =
        Script::asked("no").user("no").user("no").user("no").analyze(&Sandbox::new()).ok().json();
    assert_eq!(
        (&analysis["status"], &analysis["signals"]),
        (&json!("insufficient_data"), &json!([]))
    );
}

#[test]
fn an_invalid_request_exits_2_and_names_the_fault() {
    let sandbox = Sandbox::new();
    let changed = |pointer: &str, value: Value| {
        let mut request = stuck().request("s1");
        *request.pointer_mut(pointer).unwrap() = value;
        request.to_string()
    };
    let cases = [
        (String::new(), "EOF while parsing"),
        ("[1]".to_owned(), "expected an object"),
        (r#"{"schema_version":1}"#.to_owned(), "missing field `harness`"),
        (changed("/schema_version", json!(2)), "schema_version 2 is not supported"),
        (changed("/messages/1/role", json!("robot")), "messages[1].role: unknown variant `robot`"),
        (changed("/messages/2/id", json!("")), "messages[2].id is empty"),
    ];
    for (request, fault) in cases {
        let output = sandbox.pulse(&["analyze"]).stdin(request).exits(2);
        assert_eq!(output.stdout, "");
        assert!(output.stderr.contains(fault), "{fault}: {}", output.stderr);
    }
}

#[test]
fn calls_may_be_wrapped_and_encoded_and_errors_unflagged() {
    let call = json!({"id": "c", "function": {"name": "terminal", "arguments": r#"{"command":"pytest"}"#}});
    let script = Script::asked("Fix it").times(3, |script, _| {
        script
            .with(json!({"role": "assistant", "content": null, "tool_calls": [call]}))
            .with(json!({"role": "tool", "content": r#"{"output":"1 failed","exit_code":1}"#}))
    });
    assert_eq!(
        column(&script.analyze(&Sandbox::new()).ok().json()["signals"], "name"),
        ["repeated_failure"]
    );
}

#[test]
fn of_a_whole_tree_only_the_named_branch_counts() {
    let script = stuck()
        .with(json!({"role": "assistant", "content": "Another way.", "parent_id": "m1"}))
        .runs("npm test", "passed")
        .says("Done.");
    let analysis = script.analyze(&Sandbox::new()).ok().json();
    assert_eq!((&analysis["message_count"], &analysis["score"]), (&json!(5), &json!(100)));
}

#[test]
fn evidence_holds_no_secret() {
    let key = format!("ghp_{}", "aB3dE5".repeat(6));
    let script = Script::asked("Deploy")
        .times(3, |script, _| script.fails(&format!("./deploy {key}"), &format!("Error: {key}")));
    let output = script.analyze(&Sandbox::new()).ok();
    assert_eq!(column(&output.json()["signals"], "name"), ["repeated_failure"]);
    assert!(!output.stdout.contains(&key), "{}", output.stdout);
}
