use super::*;

#[test]
fn opencode_gets_context_and_tools() {
    let (sandbox, model) = (Sandbox::new(), ModelApi::start([]));
    let opencode = Client::opencode(&sandbox, &model);
    let agent = Agent {
        runtime: "opencode",
        files: &[".config/opencode/opencode.json", ".config/opencode/plugins/pulse.ts"],
        call_rules: Step::call("pulse_context_rules", json!({})),
        call_shell: |command| Step::call("bash", json!({"command": command, "description": "Run"})),
        permissive: &[],
        continuing: &["run", "--continue"],
    };
    exercise(&sandbox, &model, &opencode, agent, no_consent_needed);
}
