//! Failures on their way to and from real Claude Code.

use harness::model_api::{ModelApi, Step};
use serde_json::json;

use super::{ERROR, FIXED, RUN_TESTS, Shop, capture};
use crate::drivers::runtimes::Runtime;
use crate::tools;

#[test]
fn claude_code_gets_the_error_and_the_faulty_line_until_the_tests_pass() {
    let sandbox = tools::sandbox();
    let shop = Shop::new(&sandbox);
    let api = ModelApi::start([]);
    let claude = Runtime::claude(&sandbox, &api);
    shop.web.pulse(&["integration", "install", "claude"]).ok();
    let pointer = format!("tax: {}:4 withTax", shop.tax.path("rates.js").display());
    let ask = || {
        claude.ask(&shop.web, "fix that").ok();
        api.turns().last().unwrap().conversation()
    };

    capture(&shop.web, &RUN_TESTS).fails();
    let told = ask();
    assert!(told.contains(ERROR) && told.contains(&pointer), "{told}");

    shop.tax.write("rates.js", FIXED);
    capture(&shop.web, &RUN_TESTS).ok();
    let told = ask();
    assert!(
        told.contains("fix that") && !told.contains(ERROR) && !told.contains("rates.js"),
        "{told}"
    );
}

#[test]
fn an_agents_commands_and_edits_are_recorded_only_once_activity_is_on() {
    let sandbox = tools::sandbox();
    let shop = Shop::new(&sandbox);
    let api = ModelApi::start([]);
    let claude = Runtime::claude(&sandbox, &api);
    shop.web.pulse(&["integration", "install", "claude"]).ok();
    let work = |file: &str| {
        api.script([
            Step::call("Bash", json!({"command": "node --test test/basket.test.js"})),
            Step::call("Write", json!({"file_path": shop.web.path(file), "content": "// new\n"})),
        ]);
        claude.ask(&shop.web, "go on").args(["--allowedTools", "Bash,Write"]).ok();
    };

    work("src/first.js");
    assert!(shop.events().is_empty());

    sandbox.pulse(&["activity", "resume"]).ok();
    work("src/second.js");
    let events: Vec<_> = shop
        .events()
        .iter()
        .map(|event| json!([event["source"], event["kind"], event["path"]]))
        .collect();
    assert_eq!(
        events,
        [json!(["agent", "file_saved", "src/second.js"]), json!(["agent", "command_failed", null])]
    );
    assert_eq!(shop.now()["failures"][0]["frames"][0]["path"], "rates.js");
}

#[test]
fn fix_starts_the_agent_on_the_prompt_that_it_prints() {
    let sandbox = tools::sandbox();
    let shop = Shop::new(&sandbox);
    assert!(shop.web.pulse(&["fix"]).fails().stderr.contains("no unresolved failure"));
    capture(&shop.web, &RUN_TESTS).fails();
    assert!(shop.web.pulse(&["fix"]).fails().stderr.contains("no coding agent is on PATH"));
    assert_eq!(shop.web.pulse(&["fix", "--with", "nobody"]).fails().stdout, "");

    let api = ModelApi::start([]);
    let claude = Runtime::claude(&sandbox, &api);
    let printed = shop.web.pulse(&["fix", "--print"]).ok().stdout;
    claude.with_env(shop.web.pulse(&["fix"])).ok();

    let told = api.turns()[0].conversation();
    let source = "return amount + RATES[country].percent;";
    for part in ["Find the cause of the first failure", ERROR, source] {
        assert!(printed.contains(part) && told.contains(part), "{part}\n{printed}\n{told}");
    }
}
