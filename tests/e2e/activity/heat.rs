//! Heat, the decaying score of recent activity, under a clock that the test sets.

use harness::{Sandbox, column};
use serde_json::{Value, json};

use super::{Clocked, Shop};

#[test]
fn a_failure_halves_each_half_life_and_is_then_forgotten() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.tests().at_minute(0).fails();
    let heats = |minute| {
        let now = shop.web.pulse(&["context", "now"]).at_minute(minute).json();
        json!([now["failures"][0]["heat"], now["files"][0]["path"], now["files"][0]["heat"]])
    };

    assert_eq!(heats(0), json!([1.0, "rates.js", 1.0]));
    assert_eq!(heats(45), json!([0.5, "rates.js", 0.5]));
    assert_eq!(heats(24 * 60), json!([null, null, null]));
    let late = shop.web.pulse(&["context", "resolve", "fix that"]).at_minute(24 * 60).json();
    assert_eq!(late["text"], "");

    shop.web.pulse(&["settings", "set", "halfLifeDistressMinutes", "15"]).ok();
    shop.web.pulse(&["settings", "set", "severityCommandFailed", "2"]).ok();
    assert_eq!(heats(45), json!([0.25, "rates.js", 0.25]));
}

#[test]
fn repeated_focus_adds_heat_up_to_a_cap() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let focus = |file, minute| shop.web.pulse(&["activity", "focus", file]).at_minute(minute).ok();
    focus("package.json", 0);
    for _ in 0..5 {
        focus("src/login.js", 0);
    }

    let files =
        |minute| shop.web.pulse(&["context", "now"]).at_minute(minute).json()["files"].take();

    assert_eq!([&files(0)[0]["heat"], &files(0)[1]["heat"]], [0.3, 0.1]);
    assert_eq!(column(&files(60), "path"), ["src/login.js"]);
}

#[test]
fn heat_is_a_named_signal_that_breaks_a_tie_and_leaves_no_trace_when_cleared() {
    let sandbox = Sandbox::new();
    let code = "function refreshAccessToken(token) {\n  return token.renew();\n}\n";
    let api = sandbox.repo("api", &[("a/token.js", code), ("b/token.js", code)]);
    sandbox.project("shop", &[&api]);
    let items = || {
        api.pulse(&["context", "resolve", "refreshAccessToken", "--explain"]).json()["items"].take()
    };
    let names_heat = |item: &Value| {
        item["reasons"]
            .as_array()
            .unwrap()
            .iter()
            .any(|reason| reason.as_str().unwrap().starts_with("heat +"))
    };
    let cold = items();
    let second = cold[1]["path"].as_str().unwrap();

    api.pulse(&["activity", "focus", second]).ok();
    let warm = items();

    assert_eq!(warm[0]["path"], second);
    assert_eq!(
        [&warm[0], &warm[1], &cold[0], &cold[1]].map(names_heat),
        [true, false, false, false]
    );
    api.pulse(&["activity", "clear"]).ok();
    assert_eq!(items(), cold);
}
