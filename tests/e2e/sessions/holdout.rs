//! Withholding context from some sessions, and comparing them with the rest.

use std::fs;

use harness::Sandbox;
use harness::fixtures::script::Script;
use harness::fixtures::sessions::{Hook, TOKEN_PROMPT, logged_project};
use serde_json::json;

#[test]
fn a_withheld_session_gets_nothing_but_its_policy_and_only_while_it_is_logged() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "off");
    let fact =
        ["--type", "fact", "--title", "UTC", "--body", "Always.", "--anchor", "src/clock.ts"];
    repo.pulse(&["knowledge", "add"]).args(fact).ok();
    let file = sandbox.path("session.jsonl");
    let answered = |session: &str| {
        let hook = Hook { repo: &repo, session, file: &file };
        let tool = |event: &str, name: &str, input| {
            hook.event(json!({"hook_event_name": event, "tool_name": name, "tool_input": input}))
        };
        let policy = sandbox.write("policy.yaml", "write:\n  allow: []\n");
        [
            hook.start(),
            hook.prompt(TOKEN_PROMPT),
            hook.event(json!({"hook_event_name": "SubagentStart", "agent_id": "a"})),
            tool("PreToolUse", "Agent", json!({"prompt": TOKEN_PROMPT})),
            tool("PostToolUse", "Read", json!({"file_path": "src/clock.ts"})),
            tool("PreToolUse", "Write", json!({"file_path": "a", "content": ""}))
                .env("PULSE_POLICY", policy),
        ]
        .map(|event| !event.ok().stdout.is_empty())
    };

    let warning = repo.pulse(&["settings", "set", "holdoutPercent", "100"]).ok().stderr;
    assert!(warning.contains("does nothing while transcript is off"), "{warning}");
    assert_eq!(answered("unlogged"), [true; 6]);

    repo.pulse(&["settings", "set", "transcript", "basic"]).ok();
    assert_eq!(answered("logged"), [false, false, false, false, false, true]);
    let log = fs::read_to_string(sandbox.pulse_home().join("logs/shop/logged.jsonl")).unwrap();
    assert_eq!(log.matches(r#""group":"withheld""#).count(), 4, "{log}");
}

#[test]
fn the_summary_compares_the_groups_once_each_has_enough_sessions() {
    let sandbox = Sandbox::new();
    let repo = logged_project(&sandbox, "basic");
    repo.pulse(&["settings", "set", "holdoutPercent", "50"]).ok();
    // Served sessions search 1 or 3 times in turn, and withheld ones 5 or 7 times.
    let mut sizes = [0, 0];
    for number in 0.. {
        let session = format!("session-{number}");
        let file = sandbox.path(&format!("{session}.jsonl"));
        let reply = Hook { repo: &repo, session: &session, file: &file }.start().ok().stdout;
        let group = usize::from(reply.is_empty());
        if sizes[group] < 10 {
            let searches = 1 + 4 * group + 2 * (sizes[group] % 2);
            let script =
                Script::asked(TOKEN_PROMPT).times(searches, |it, _| it.runs("grep -rn a .", "a"));
            fs::write(file, script.claude_file(&session)).unwrap();
            sizes[group] += 1;
        }
        if number == 3 {
            let early = repo.pulse(&["transcript", "summary"]).ok().stdout;
            assert!(early.contains("Too few to compare yet"), "{early}");
        }
        if sizes == [10, 10] {
            break;
        }
        assert!(number < 60, "the groups are lopsided: {sizes:?}");
    }

    let page = sandbox.path("summary.html");
    let holdout =
        repo.pulse(&["transcript", "summary", "--html"]).arg(&page).json()["holdout"].take();
    let searches = &holdout["comparisons"][0];
    assert_eq!(json!([searches["served"], searches["withheld"]]), json!([2.0, 6.0]));
    // Student's quantile for 9 degrees of freedom is 2.262, and the standard error is √(2/9).
    let high = searches["interval"][1].as_f64().unwrap();
    assert!((high - (-4.0 + 2.262 * (2.0_f64 / 9.0).sqrt())).abs() < 0.005, "{high}");
    for shown in
        [fs::read_to_string(page).unwrap(), repo.pulse(&["transcript", "summary"]).ok().stdout]
    {
        assert!(shown.contains("-5.1 to -2.9") && shown.contains("fewer with Pulse"), "{shown}");
    }
}
