//! Input made to exhaust memory, under a cap of 512 MB.

use harness::{Repo, Run, Sandbox, pulse_executable};
use serde_json::json;

use super::{paths, register};

fn capped(repo: &Repo, arguments: &[&str]) -> Run {
    let cap = r#"ulimit -v 524288; exec "$0" "$@""#;
    repo.program("sh").args(["-c", cap]).arg(pulse_executable()).args(arguments)
}

#[test]
fn source_too_ambiguous_to_parse_is_still_searchable() {
    let sandbox = Sandbox::new();
    let ambiguous = ("a<".repeat(40) + "\n").repeat(3000) + "class Ledger {};\n";
    let repo = sandbox.repo("app", &[("a.cpp", &ambiguous), ("b.cpp", "int ledger();\n")]);
    register(&sandbox, &repo);
    capped(&repo, &["index"]).ok();
    assert_eq!(paths(&repo, "ledger"), ["a.cpp", "b.cpp"]);
}

#[test]
fn no_more_threads_start_than_the_cap_has_room_for() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("README.md", "# App\n")]);
    for n in 0..600 {
        repo.write(&format!("m{n}.py"), format!("def f{n}():\n    pass\n"));
    }
    register(&sandbox, &repo);
    let report = capped(&repo, &["index"]).env("RAYON_NUM_THREADS", "32").json();
    assert_eq!(report["repos"][0]["files"], 601);
}

#[test]
fn an_event_with_too_many_json_values_is_refused_but_commas_in_a_string_are_not_counted() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("pay.py", "def settle_invoice():\n    pass\n")]);
    register(&sandbox, &repo);
    repo.pulse(&["index"]).ok();
    let zeros = "0,".repeat(7 << 20);
    let event = format!(r#"{{"tool_name":"Write","tool_input":[{zeros}0]}}"#);
    let cause = "has over a million JSON values";

    assert_eq!(capped(&repo, &["hook", "claude"]).stdin(event.clone()).ok().stdout, "");
    assert!(repo.pulse(&["doctor"]).output().stdout.contains(cause));
    let policy = sandbox.write("policy.yaml", "write: {allow: ['**']}\n");
    let denial = capped(&repo, &["policy", "test", "--policy"]).arg(policy).stdin(event).exits(2);
    assert!(denial.stdout.contains(cause), "{denial:#?}");

    let prompt = format!("why does settle_invoice fail on \"{}", ",".repeat(1 << 20));
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt});
    let hook = capped(&repo, &["hook", "claude"]).env("PULSE_HOOK_DEADLINE_MS", "60000");
    assert!(hook.stdin(event.to_string()).ok().stdout.contains("pay.py"));
}
