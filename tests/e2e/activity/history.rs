//! Pausing, clearing and limiting the recorded history.

use std::fs;

use harness::{Sandbox, column};
use serde_json::json;

use super::{Clocked, Shop, capture};

fn is_in_database(sandbox: &Sandbox, text: &str) -> bool {
    ["state.sqlite", "state.sqlite-wal"].iter().any(|name| {
        let bytes = fs::read(sandbox.pulse_home().join(name)).unwrap_or_default();
        bytes.windows(text.len()).any(|window| window == text.as_bytes())
    })
}

#[test]
fn secrets_are_never_stored_and_clear_erases_the_rest() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let script = r#"printf 'marmalade: postgres://app:hun%s@db/shop\n\033[1m%s\033[0m\n' ter2pass "$1"; exit 1"#;
    let arguments = [&token, "--password=sw0rdfish9", "Authorization: Bearer q8Zt4Lm2Xv7Rp1Ks"];

    let shown = capture(&shop.web, &["sh", "-c", script, "sh"]).args(arguments).fails();

    assert!(shown.stdout.contains(&token) && shown.stdout.contains("hunter2pass"));
    assert!(is_in_database(&sandbox, "marmalade"));
    for secret in [&token, "hunter2pass", "sw0rdfish9", "q8Zt4Lm2Xv7Rp1Ks"] {
        assert!(!is_in_database(&sandbox, secret), "{secret}");
    }
    assert_eq!(sandbox.pulse(&["activity", "clear"]).json(), json!({"cleared": 1}));
    assert!(!is_in_database(&sandbox, "marmalade"));
}

#[test]
fn nothing_is_recorded_during_a_pause() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);

    sandbox.pulse(&["activity", "pause"]).ok();
    capture(&shop.web, &["false"]).fails();
    assert_eq!(shop.web.pulse(&["activity", "focus", "src/login.js"]).json()["recorded"], false);
    assert!(shop.events().is_empty());

    sandbox.pulse(&["activity", "resume"]).ok();
    capture(&shop.web, &["false"]).fails();
    assert_eq!(shop.events().len(), 1);
}

#[test]
fn history_is_bounded_in_number_and_in_age() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    sandbox.pulse(&["config", "set", "activityEvents", "2"]).ok();
    let echo = |word, minute| capture(&shop.web, &["echo", word]).at_minute(minute).ok();
    let kept = || shop.web.pulse(&["activity", "list"]).at_minute(0).json();

    for word in ["one", "two", "three"] {
        echo(word, 0);
    }
    assert_eq!(column(&kept(), "command"), ["echo three", "echo two"]);

    echo("next month", 31 * 24 * 60);
    assert_eq!(column(&kept(), "command"), ["echo 'next month'"]);
}
