use super::*;

#[test]
fn gemini_gets_context_and_tools() {
    let (sandbox, model) = (Sandbox::new(), ModelApi::start([]));
    let gemini = Client::gemini(&sandbox, &model);
    let agent = Agent {
        runtime: "gemini",
        files: &[".gemini/settings.json"],
        call_rules: Step::call("mcp_pulse_context_rules", json!({})),
        call_shell: |command| Step::call("run_shell_command", json!({"command": command})),
        permissive: &["--yolo"],
        continuing: &["-m", "gemini-2.5-flash", "--resume", "latest", "-p"],
    };
    exercise(&sandbox, &model, &gemini, agent, no_consent_needed);
}
