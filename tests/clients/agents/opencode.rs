use super::*;

#[test]
fn opencode_gets_context_and_tools() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let opencode = Runtime::opencode(&sandbox, &model);
    let conventions = Conventions {
        name: "opencode",
        files: &[".config/opencode/opencode.json", ".config/opencode/plugins/pulse.ts"],
        call_rules: Step::call("pulse_context_rules", json!({})),
        call_shell: |command| Step::call("bash", json!({"command": command, "description": "Run"})),
        permissive: &[],
        continuing: &["run", "--continue"],
    };
    exercise(&sandbox, &model, &opencode, conventions, no_consent_needed);
}

#[test]
fn a_compaction_is_remembered_after_opencode_has_ended() {
    let sandbox = tools::sandbox();
    let [web, _] = shop(&sandbox);
    let model = ModelApi::start([overflowing(Step::say("Forgettable."))]);
    let opencode = Runtime::opencode(&sandbox, &model);
    sandbox.pulse(&["integration", "install", "opencode"]).ok();

    opencode.ask(&web, QUESTION).ok();
    opencode.run(&web, &["run", "--continue", QUESTION]).ok();

    assert_told_again(&model);
}

#[test]
fn a_read_brings_its_record_and_a_subagent_gets_a_packet() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let opencode = Runtime::opencode(&sandbox, &model);
    let read = Step::call("read", json!({"filePath": sandbox.path("code/web/cart.py")}));
    let delegate = Step::call(
        "task",
        json!({"description": "Look", "prompt": QUESTION, "subagent_type": "general"}),
    );
    let ask = |web: &Repo| opencode.ask(web, "Good morning");
    exercise_work(&sandbox, &model, ask, read, Some(delegate));
}
