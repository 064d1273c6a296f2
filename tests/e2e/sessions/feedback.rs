//! `pulse analyze feedback`.

use std::fs;

use harness::Sandbox;
use serde_json::Value;

use super::script::Script;

/// Raises `repeated_failure`, 12 by default, and `frustration`, also 12.
fn troubled() -> Script {
    Script::asked("wtf").user("ffs").times(3, |script, _| script.fails("make", "Error 1"))
}

fn rate(sandbox: &Sandbox, session: &str, verdict: &str) -> Value {
    sandbox
        .pulse(&["analyze", "feedback", "-", verdict])
        .stdin(troubled().request(session).to_string())
        .json()
}

fn penalties(sandbox: &Sandbox) -> Vec<f64> {
    let analysis = troubled().analyze(sandbox).ok().json();
    analysis["signals"]
        .as_array()
        .unwrap()
        .iter()
        .map(|signal| signal["penalty"].as_f64().unwrap())
        .collect()
}

#[test]
fn an_analysis_has_one_vote_which_can_be_changed() {
    let sandbox = Sandbox::new();
    assert_eq!(rate(&sandbox, "a", "useful")["recorded"], true);
    assert_eq!(rate(&sandbox, "a", "useful")["recorded"], false);
    rate(&sandbox, "a", "no");
    assert_eq!(penalties(&sandbox), [13.2, 13.2]);

    rate(&sandbox, "a", "not-useful");
    assert_eq!(penalties(&sandbox), [10.2, 10.2]);
}

#[test]
fn weights_stay_within_bounds_and_can_be_reset() {
    let sandbox = Sandbox::new();
    for session in ["a", "b", "c", "d", "e", "f"] {
        rate(&sandbox, session, "yes");
    }
    assert_eq!(penalties(&sandbox), [6.0, 6.0]);
    sandbox.pulse(&["analyze", "feedback", "--reset"]).ok();
    assert_eq!(penalties(&sandbox), [12.0, 12.0]);
}

#[test]
fn a_protocol_session_is_rated_by_id_with_nothing_kept_of_its_prompts() {
    let sandbox = Sandbox::new();
    troubled().analyze(&sandbox).ok();
    assert!(
        !fs::read_to_string(sandbox.pulse_home().join("feedback.json"))
            .unwrap()
            .contains("frustration")
    );
    sandbox.pulse(&["analyze", "feedback", "s1", "useful"]).ok();
    assert_eq!(penalties(&sandbox), [12.0, 13.2]);

    sandbox.pulse(&["analyze", "feedback", "s2", "useful"]).fails();
    assert_eq!(
        sandbox.pulse(&["analyze", "feedback", "s1", "maybe"]).error()["code"],
        "invalid_input"
    );
}

#[test]
fn damaged_feedback_falls_back_to_default_weights() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.pulse/feedback.json", "{\"ratings\": [");
    let output = troubled().analyze(&sandbox).ok();
    assert_eq!(output.json()["score"], 76);
    assert!(output.stderr.contains("pulse analyze feedback --reset"), "{}", output.stderr);
    sandbox.pulse(&["analyze", "feedback", "--reset"]).ok();
    assert_eq!(troubled().analyze(&sandbox).ok().stderr, "");
}
