use super::*;

#[test]
fn gemini_gets_context_and_tools() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let gemini = Runtime::gemini(&sandbox, &model);
    let conventions = Conventions {
        name: "gemini",
        files: &[".gemini/settings.json"],
        call_rules: Step::call("mcp_pulse_context_rules", json!({})),
        call_shell: |command| Step::call("run_shell_command", json!({"command": command})),
        permissive: &["--yolo"],
        continuing: &["-m", "gemini-2.5-flash", "--resume", "latest", "-p"],
    };
    exercise(&sandbox, &model, &gemini, conventions, no_consent_needed);
}

#[test]
fn pulse_and_gemini_agree_on_which_folders_are_trusted() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let [web, api] = shop(&sandbox);
    let gemini = Runtime::gemini(&sandbox, &model);
    let undecided = |run: Run| run.env("GEMINI_CLI_TRUST_WORKSPACE", "");
    let state = |repo: &Repo| repo.pulse(&["integration", "list"]).json()[0]["state"].take();
    let to_do = web.pulse(&["integration", "install", "gemini"]).json()[0]["toDo"].take();
    assert!(text(&to_do[0]).contains("until you trust it"), "{to_do}");

    let [trusted, distrusted] = [sandbox.path("code/a"), api.root.clone()];
    let rules = json!({
        trusted.to_str().unwrap(): "TRUST_PARENT",
        distrusted.to_str().unwrap(): "DO_NOT_TRUST",
    });
    sandbox.write("home/.gemini/trustedFolders.json", rules.to_string());

    assert_eq!(state(&web), "connected");
    undecided(gemini.ask(&web, QUESTION)).ok();
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);

    assert_eq!(state(&api), "blocked");
    let policy = sandbox.write("policy.yaml", "write:\n  allow: []\n");
    let refusal = api.pulse(&["run", "gemini", "--policy"]).arg(policy).fails().stderr;
    assert!(refusal.contains("the policy would not be enforced"), "{refusal}");
    assert_ne!(undecided(gemini.ask(&api, QUESTION)).output().status, Some(0));
}

#[test]
fn a_read_brings_its_record_and_a_subagent_gets_a_packet() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let gemini = Runtime::gemini(&sandbox, &model);
    let read = Step::call("read_file", json!({"file_path": "web/cart.py"}));
    let delegate =
        Step::call("invoke_agent", json!({"agent_name": "generalist", "prompt": QUESTION}));
    let ask = |web: &Repo| gemini.ask(web, "Good morning");
    exercise_work(&sandbox, &model, ask, read, Some(delegate));
}
