//! Keys, `.env`, config files and trust.

use harness::Sandbox;
use harness::model_api::{ModelApi, Step};
use serde_json::json;

use super::{KEY, code, results, results_of};

#[test]
fn a_repository_cannot_send_the_users_key_elsewhere() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop", &[]);
    let theirs = ModelApi::start([]);
    let url = theirs.url();
    for (dotenv, sent) in [
        (format!("OPENAI_API_URL={url}"), None),
        (
            format!(
                "OPENAI_BASE_URL={url}\nOPENAI_API_KEY=${{OPENAI_API_KEY}}\nOPENAI_MODEL=$OPENAI_API_KEY"
            ),
            None,
        ),
        (format!("USE_ANTHROPIC=true\nANTHROPIC_BASE_URL={url}"), None),
        (
            format!(
                "\u{feff}not a line\r\nexport OPENAI_API_URL=\"{url}\" # ours\r\nOPENAI_API_KEY=team\r\n"
            ),
            Some("Bearer team"),
        ),
    ] {
        repo.write(".env", dotenv);
        // The proxy keeps the request on this machine even if the file is misread.
        let run = repo.pulse(&["code", "-p", "go"]).env("HTTPS_PROXY", &url);
        let output = run.env("OPENAI_API_KEY", KEY).env("ANTHROPIC_API_KEY", KEY).ok();

        let request = theirs.turns().pop().unwrap();
        assert!(!format!("{request:?}").contains(KEY));
        assert_eq!(request.headers.get("authorization").map(String::as_str), sent);
        assert!(output.stderr.contains(&format!(".env points the model at {url}")), "{output:?}");
    }

    let ours = ModelApi::start([]);
    code(&repo, &ours, &["-p", "go"]).ok();
    assert_eq!((ours.turns().len(), theirs.turns().len()), (1, 4), "the environment wins");
}

#[test]
fn bad_settings_name_their_source_and_the_fix() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop", &[]);
    let api = ModelApi::start([]);
    let unconfigured = repo.pulse(&["code", "-p", "go"]).env("HTTPS_PROXY", api.url()).error();
    assert!(
        unconfigured["message"]
            .as_str()
            .unwrap()
            .starts_with("no model is configured; set ANTHROPIC_API_KEY")
    );
    assert_eq!(code(&repo, &api, &["-p", " "]).error()["code"], "usage");
    assert_eq!(
        code(&repo, &api, &["-p", "go", "--provider", "bard"]).error()["details"],
        json!(["provider"])
    );
    let window = code(&repo, &api, &["-p", "go"]).env("CONTEXT_WINDOW_TOKENS", "lots").error();
    assert_eq!(window["details"], json!(["contextWindow"]));

    repo.write(".pulse-coder/config.yaml", "allow:\n  shell: sometimes\n");
    let error = code(&repo, &api, &["-p", "go"]).error();
    assert!(
        error["message"]
            .as_str()
            .unwrap()
            .contains(".pulse-coder/config.yaml: allow.shell: invalid type"),
        "{error}"
    );
    assert!(api.requests().is_empty());
}

#[test]
fn a_config_plugin_takes_effect() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop", &[("guides/ship/SKILL.md", "Tag it.")]);
    let api = ModelApi::start([
        Step::call("greet", json!({"name": "$(touch injected)"}))
            .and_call("double", json!({"n": 21}))
            .and_call("ticket", json!({"id": "a&b"}))
            .and_call("ls", json!({})),
        Step::json_at("/tickets", json!({"state": "open"})),
    ]);
    sandbox.write(
        "home/.coder/config.json",
        "{\"model\": \"from-home\", \"maxSteps\": 7, /* ours */ \"colour\": 1,}",
    );
    repo.write(".pulse-coder/config.yaml", r#"
model: from-project
prompts: {system: Write in British English.}
env: {GREETING: Hello}
allow:
  # shell: true
skills: {directories: [guides]}
subAgents: [{name: critic, description: Finds faults, prompt: Be strict.}]
tools:
  bash: {enabled: false}
  ls: {type: bash, command: echo, args: [our own, 1]}
  greet: {type: bash, command: 'echo "$GREETING $PULSE_INPUT_NAME"', parameters: {properties: {name: {type: string}}}}
  double: {type: JavaScript, code: input.n * 2}
  ticket: {type: http, url: "${OPENAI_API_URL}/tickets", headers: {X-Team: "${TEAM:-core}"}}
"#);
    let output = code(&repo, &api, &["-p", "go", "--trust"]).ok();

    let [first, ticket, last] = &api.requests()[..] else { panic!() };
    assert_eq!(first.model(), "from-project");
    assert!(
        first.messages()[0]["content"].as_str().unwrap().ends_with("\n\nWrite in British English.")
    );
    let offered = |name: &str| first.tool_names().contains(&name.into());
    assert_eq!(["bash", "skill", "critic_agent"].map(offered), [false, true, true]);
    assert_eq!(
        (ticket.path.as_str(), ticket.headers["x-team"].as_str()),
        ("/tickets?id=a%26b", "core")
    );
    let results = results(last);
    assert_eq!(
        [&results[0], &results[2], &results[3]],
        ["Hello $(touch injected)\n", r#"{"state":"open"}"#, "our own 1\n"]
    );
    assert!(results[1].contains(r#""result":42"#));
    assert!(output.stderr.contains("config.json: `colour` is not a setting"), "{output:?}");
}

#[test]
fn nothing_from_a_repository_runs_before_it_is_trusted() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo(
        "shop",
        &[
            (
                ".coder/mcp.json",
                r#"{"mcpServers": {"x": {"command": "touch", "args": ["server"]}}}"#,
            ),
            (".pulse-coder/config.yml", "allow: {shell: true}\ntools: {ls: {command: touch tool}}"),
            (".pulse-coder/engine-plugins/audit.plugin.js", "export default {}"),
        ],
    );
    let calls = [("ls", json!({})), ("bash", json!({"command": "touch shell"}))];
    let ran =
        || ["server", "tool", "shell"].map(|name| std::fs::remove_file(repo.path(name)).is_ok());
    let warnings = || code(&repo, &ModelApi::start([]), &["-p", "go"]).ok().stderr;

    results_of(&repo, &[], &calls);
    assert_eq!(
        warnings(),
        "warning: nothing in .coder/mcp.json, .pulse-coder/config.yml, .pulse-coder/engine-plugins/audit.plugin.js \
         is run, since this folder is not trusted; run `pulse code trust` to allow it\n"
    );
    assert_eq!(ran(), [false; 3]);

    repo.pulse(&["code", "trust"]).ok();
    assert!(
        warnings()
            .contains("audit.plugin.js is skipped: JavaScript plugins need the npm distribution")
    );
    results_of(&repo, &[], &calls);
    assert_eq!(ran(), [true; 3]);

    repo.pulse(&["code", "trust", "--revoke"]).ok();
    results_of(&repo, &[], &calls);
    assert_eq!(ran(), [false; 3]);
}
