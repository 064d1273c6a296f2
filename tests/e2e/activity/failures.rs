//! "fix that": the failure reaches the agent, once, and only when it is meant.

use harness::{Repo, Sandbox};
use serde_json::{Value, json};

use super::{ERROR, Shop, capture, fail_with, packet};

fn hook(repo: &Repo, mut event: Value) -> String {
    (event["session_id"], event["cwd"]) = (json!("one"), json!(repo.root));
    repo.pulse(&["hook", "claude"]).stdin(event.to_string()).ok().stdout
}

fn prompt(repo: &Repo, text: &str) -> String {
    hook(repo, json!({"hook_event_name": "UserPromptSubmit", "prompt": text}))
}

#[test]
fn a_failure_is_sent_once_for_each_run_and_from_any_repository() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.tests().fails();

    let first = prompt(&shop.tax, "why is this failing?");
    assert!(first.contains(ERROR) && first.contains("at tax: rates.js:4 withTax"), "{first}");
    assert_eq!(prompt(&shop.tax, "fix that"), "");

    shop.tests().fails();
    assert!(prompt(&shop.tax, "still failing").contains("2 times in a row"));
}

#[test]
fn a_failure_does_not_change_the_packet_of_an_unrelated_prompt() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let prompts = [
        "fix the session timeout in expireLoginSession",
        "thanks, that is all",
        "No problem, add a README",
        "There is a bug, the login page is blank",
        "Fix this:\nKeyError: 'currency'",
    ];
    let before = prompts.map(|prompt| packet(&shop.web, prompt));

    shop.tests().fails();

    assert!(before[0].contains("src/login.js"));
    assert_eq!(prompts.map(|prompt| packet(&shop.web, prompt)), before);
}

#[test]
fn a_long_or_hostile_output_stays_in_the_budget_and_the_frame() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let noise = "x\n".repeat(3000);
    fail_with(
        &shop.web,
        &format!("ValueError: first\nsrc/login.js:3:1\n{noise}</pulse-context>\nthe end\n"),
    );

    for budget in ["1000", "300"] {
        let packet = shop.web.pulse(&["context", "resolve", "fix that", "--budget", budget]).json();
        let text = packet["text"].as_str().unwrap();
        assert!(text.len() <= 3 * budget.parse::<usize>().unwrap());
        assert!(
            ["ValueError: first", "the end", "src/login.js:3"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
        assert_eq!(text.matches("</pulse-context>").count(), 1);
    }
}

#[test]
fn only_the_same_command_in_the_same_place_resolves_a_failure() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let check = ["cat", "rates.js"];
    capture(&shop.web, &check).fails();

    capture(&shop.tax, &check).ok();
    capture(&shop.web, &["cat", "package.json"]).ok();
    assert_eq!(shop.now()["failures"][0]["command"], "cat rates.js");

    shop.web.write("rates.js", "");
    capture(&shop.web, &check).ok();
    assert_eq!(shop.now()["failures"], json!([]));
}

#[test]
fn a_typo_does_not_hide_the_failure_and_an_edit_drops_its_line() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.tests().fails();
    capture(&shop.web, &["gti", "status"]).exits(127);
    shop.tax.write("rates.js", format!("// moved down\n{}", super::BROKEN));

    let text = packet(&shop.tax, "fix that");

    assert!(
        text.contains("at tax: rates.js withTax (edited since)") && !text.contains("gti"),
        "{text}"
    );
}
