use harness::fixtures::snapshot::{Served, TOOL_NAMES, published};
use harness::model_api::{ModelApi, Step};
use harness::{column, pulse_executable, workspace};
use serde_json::json;

use crate::drivers::mcp_sdk::with_sdk;
use crate::drivers::runtimes::Runtime;
use crate::tools;

#[test]
fn the_official_client_is_served_over_http_and_on_stdio() {
    let sandbox = tools::sandbox();
    let file = published(&sandbox);
    let server = Served::start(&sandbox, &file, &[]);
    let local = json!({"command": pulse_executable(), "args": ["snapshot", "serve", file, "--stdio", "--underscores"]});

    for (target, separator) in [(json!({"url": server.endpoint()}), "."), (local, "_")] {
        let names = TOOL_NAMES.map(|name| name.replace('.', separator));
        let calls = json!([[names[2], {"version": "1.0", "id": "retries"}], [names[2], {"version": "1.0", "id": 7}], [names[2], {"id": "retries"}]]);
        let seen = with_sdk(&sandbox, &sandbox.home(), target, calls);

        assert_eq!(column(&seen["tools"], "name"), names);
        let hints = json!({"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false});
        assert!(seen["tools"].as_array().unwrap().iter().all(|tool| tool["annotations"] == hints));
        assert_eq!(seen["results"][0]["structuredContent"]["record"]["title"], "Retries");
        assert_eq!(seen["results"][1], json!({"code": -32602}));
        let unversioned = &seen["results"][2]["structuredContent"];
        assert_eq!(
            [&unversioned["status"], &unversioned["meta"]["pulseVersion"]],
            ["invalid-input", "1.0"]
        );
    }
}

#[test]
fn real_claude_code_calls_a_dotted_tool() {
    let sandbox = tools::sandbox();
    let server = Served::start(&sandbox, &published(&sandbox), &[]);
    let api = ModelApi::start([
        Step::call("mcp__sdk__pulse_read", json!({"version": "1.0", "id": "retries"})),
        Step::say("Done."),
    ]);
    let servers =
        json!({"mcpServers": {"sdk": {"type": "http", "url": server.endpoint()}}}).to_string();
    let app = sandbox.repo("app", &[("a.txt", "a")]);

    let claude = Runtime::claude(&sandbox, &api);
    claude
        .ask(&app, "How are retries done?")
        .args(["--allowedTools", "mcp__sdk", "--mcp-config", &servers])
        .ok();

    let conversation = api.turns().last().unwrap().conversation();
    assert!(conversation.contains("Half the delay is random."), "{conversation}");
    assert!(conversation.contains(server.ready["corpusHash"].as_str().unwrap()));
}

#[test]
fn the_conformance_suites_applicable_scenarios_pass() {
    let sandbox = tools::sandbox();
    let server = Served::start(&sandbox, &published(&sandbox), &[]);
    let node = tools::conda(&["nodejs=22"]).join("bin/node");
    let conformance = |version: &str, scenario: &str| {
        let suite = tools::npm(&[&format!("@modelcontextprotocol/conformance@{version}")]);
        let run = sandbox.program(&node).arg(suite.join("node_modules/.bin/conformance"));
        run.args(["server", "--url", server.endpoint(), "--scenario", scenario])
    };

    for scenario in ["server-initialize", "ping", "tools-list"] {
        conformance("0.1.16", scenario).ok();
    }
    let not_applicable = workspace().join("tests/clients/conformance-not-applicable.yaml");
    for scenario in ["tools-list", "http-header-validation", "server-stateless"] {
        let flags = ["--spec-version", "2026-07-28", "--expected-failures"];
        conformance("0.2.0-alpha.12", scenario).args(flags).arg(&not_applicable).ok();
    }
}
