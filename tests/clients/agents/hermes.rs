use super::*;

#[test]
fn hermes_gets_context_and_tools() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let hermes = Runtime::hermes(&sandbox, &model);
    let conventions = Conventions {
        name: "hermes",
        files: &[".hermes/config.yaml", ".hermes/plugins/pulse/plugin.yaml"],
        call_rules: Step::call("mcp__pulse__context_rules", json!({})),
        call_shell: |command| Step::call("terminal", json!({"command": command})),
        permissive: &[],
        continuing: &["chat", "--continue", "-Q", "-q"],
    };
    exercise(&sandbox, &model, &hermes, conventions, no_consent_needed);
    assert!(!sandbox.path("home/.hermes/plugins/pulse").exists());
}

#[test]
fn slash_pulse_analyses_the_session_and_takes_feedback() {
    let sandbox = tools::sandbox();
    let [web, _] = shop(&sandbox);
    let calls = vec![Step::call("terminal", json!({"command": "ls no-such-file"})); 4];
    let model =
        ModelApi::start(calls.into_iter().chain(["Gave-up.", "Same-again."].map(Step::say)));
    let hermes = Runtime::hermes(&sandbox, &model);
    sandbox.pulse(&["integration", "install", "hermes"]).ok();

    let mut terminal = hermes.run(&web, &["chat"]).in_terminal();
    terminal.expect("❯");
    for (typed, shown) in [
        (QUESTION, "Gave-up."),
        ("/pulse", "/100"),
        ("/pulse useful", "Feedback recorded: useful."),
        ("/pulse useful", "This analysis already has your feedback."),
        (QUESTION, "Same-again."),
    ] {
        // Hermes treats text and Enter that arrive together as a paste.
        terminal.press(typed);
        std::thread::sleep(std::time::Duration::from_secs(1));
        terminal.press("\r");
        terminal.expect(shown);
    }
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);
    assert!(terminal.text().contains("(agent, penalty "), "{}", terminal.text());
}

#[test]
fn a_read_brings_its_record_and_a_subagent_gets_a_packet() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let hermes = Runtime::hermes(&sandbox, &model);
    let read = Step::call("read_file", json!({"path": "web/cart.py"}));
    let delegate = Step::call("delegate_task", json!({"goal": QUESTION}))
        .and_call("terminal", json!({"command": "sleep 10"}));
    let ask = |web: &Repo| hermes.ask(web, "Good morning");
    exercise_work(&sandbox, &model, ask, read, Some(delegate));
}
