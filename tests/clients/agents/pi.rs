use harness::{column, workspace};

use super::*;

/// A second extension, which does over RPC what `/tree` does in the terminal.
const GOTO: &str = r#"export default (pi) =>
  pi.registerCommand("goto", { handler: (id, ctx) => ctx.navigateTree(id) });
"#;

/// Pi in RPC mode.
struct Rpc {
    process: Process,
    /// What extensions have asked it to show.
    shown: Vec<Value>,
}

impl Rpc {
    fn start(run: Run) -> Self {
        Self { process: run.args(["--mode", "rpc"]).spawn(), shown: Vec::new() }
    }

    fn until(&mut self, request: Value, end: &str) -> Value {
        let mut lines = exchange(&mut self.process, &request, |line| line["type"] == end);
        self.shown.extend(lines.extract_if(.., |line| line["type"] == "extension_ui_request"));
        lines.pop().unwrap()["data"].take()
    }

    fn get(&mut self, what: &str) -> Value {
        self.until(json!({"type": format!("get_{what}")}), "response")[what].take()
    }

    fn say(&mut self, message: &str) {
        self.until(json!({"type": "prompt", "message": message}), "agent_settled");
    }

    /// Runs a slash command, and returns the last notification.
    fn command(&mut self, message: &str) -> String {
        self.until(json!({"type": "prompt", "message": message}), "response");
        self.last_shown("notify")["message"].as_str().unwrap_or_default().to_owned()
    }

    fn status(&self) -> Value {
        self.last_shown("setStatus")["statusText"].clone()
    }

    fn last_shown(&self, method: &str) -> &Value {
        self.shown.iter().rfind(|request| request["method"] == method).unwrap_or(&Value::Null)
    }

    fn leaf(&mut self) -> String {
        text(&self.get("entries").as_array().unwrap().last().unwrap()["id"]).to_owned()
    }

    fn entries(&mut self, kind: &str) -> Vec<Value> {
        let mut entries = self.get("entries").as_array().unwrap().clone();
        entries.retain(|entry| entry["customType"] == kind);
        entries
    }
}

#[test]
fn pi_gets_context_and_tools() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let pi = Runtime::pi(&sandbox, &model);
    let conventions = Conventions {
        name: "pi",
        files: &[".pi/agent/extensions/pulse/package.json"],
        call_rules: Step::call("mcp__pulse__context_rules", json!({})),
        call_shell: |command| Step::call("bash", json!({"command": command})),
        permissive: &[],
        continuing: &["--continue", "-p"],
    };
    exercise(&sandbox, &model, &pi, conventions, no_consent_needed);
}

#[test]
fn each_branch_keeps_its_own_ledger_analysis_and_feedback() {
    let sandbox = tools::sandbox();
    let [web, _] = shop(&sandbox);
    let model = ModelApi::start([]);
    let pi = Runtime::pi(&sandbox, &model);
    sandbox.pulse(&["integration", "install", "pi"]).ok();
    let mut rpc = Rpc::start(pi.run(&web, &["-e"]).arg(sandbox.write("goto.js", GOTO)));
    assert!(column(&rpc.get("commands"), "name").contains(&"pulse"));
    rpc.say("Good morning");
    let fork = rpc.leaf();

    // The first branch goes round in circles.
    model.script(vec![Step::call("bash", json!({"command": "exit 3"})); 5]);
    rpc.say(QUESTION);
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);
    assert_eq!(rpc.entries("pulse:analysis"), [Value::Null; 0]);
    let report = rpc.command("/pulse");
    let (looping, looping_status) = (rpc.leaf(), rpc.status());
    assert!(
        report.starts_with(text(&looping_status)) && looping_status != "Pulse 100/100",
        "{report}"
    );

    rpc.command(&format!("/goto {fork}"));
    assert_eq!(rpc.status(), Value::Null);
    assert_eq!(rpc.command("/pulse useful"), "This branch has no analysis yet. Run /pulse first.");
    model.script([Step::call("pulse_analyze", json!({}))]);
    rpc.say(QUESTION);
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);
    assert!(last_turn(&model).last_message().contains("Pulse"));
    rpc.command("/pulse");
    assert_eq!(rpc.status(), "Pulse 100/100");

    rpc.command(&format!("/goto {looping}"));
    assert_eq!(rpc.status(), looping_status);
    rpc.say(QUESTION);
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);
    assert_eq!(rpc.command("/pulse useful"), "Feedback recorded: useful.");
    assert_eq!(rpc.command("/pulse useful"), "This analysis already has your feedback.");
    let feedback = rpc.entries("pulse:feedback");
    assert_eq!(
        Vec::from_iter(feedback.iter().map(|entry| &entry["data"]["analysis_id"])),
        [&looping]
    );
}

#[test]
fn after_a_compaction_only_what_it_dropped_is_sent_again() {
    let sandbox = tools::sandbox();
    let [web, _] = shop(&sandbox);
    let long = "Forgettable. ".repeat(10_000);
    let edit = Step::call("write", json!({"path": "cart.py", "content": "CART = []\n"}));
    let model = ModelApi::start([edit, Step::say(&long), Step::say("Hello.")]);
    let pi = Runtime::pi(&sandbox, &model);
    sandbox.pulse(&["integration", "install", "pi"]).ok();
    let mut rpc = Rpc::start(pi.run(&web, &[]));
    rpc.say("Good morning");
    rpc.say(QUESTION);
    assert!(text(&rpc.last_shown("notify")["message"]).starts_with("Pulse sent "));

    let compaction = rpc.until(json!({"type": "compact"}), "response");
    rpc.say("Thanks");
    assert_eq!(told(&last_turn(&model)), [1, 1, 0], "{compaction}");
    assert!(last_turn(&model).last_message().contains(MAP));
    assert!(last_turn(&model).last_message().contains("web: cart.py"));
    rpc.say(QUESTION);
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);
}

#[test]
fn as_a_pi_package_it_runs_the_chosen_executable_and_analyses_when_told_to() {
    let sandbox = tools::sandbox();
    let [web, _] = shop(&sandbox);
    let model = ModelApi::start([]);
    let pi = Runtime::pi(&sandbox, &model);
    pi.run(&web, &["install"]).arg(workspace().join("integrations/pi")).ok();
    let executable = harness::pulse_executable();

    let mut rpc = Rpc::start(
        pi.run(&web, &[]).env("PULSE_EXECUTABLE", executable).env("PULSE_AUTO_ANALYZE", "1"),
    );
    rpc.say(QUESTION);
    assert_eq!(told(&last_turn(&model)), [1, 1, 0]);
    let analysis = harness::wait_for("the analysis", || rpc.entries("pulse:analysis").pop());
    assert_eq!(analysis["data"]["status"], "insufficient_data");

    // With Pulse's own copy there too, and a program that gives an answer of another version.
    sandbox.pulse(&["integration", "install", "pi"]).ok();
    let future =
        sandbox.write("future", "#!/bin/sh\necho noise >&2\necho '{\"schema_version\": 2}'\n");
    harness::set_mode(&future, 0o755);
    let mut rpc = Rpc::start(pi.run(&web, &[]).env("PULSE_EXECUTABLE", future));
    let commands = rpc.get("commands");
    assert_eq!(
        column(&commands, "name").iter().filter(|name| name.starts_with("pulse")).count(),
        1
    );
    assert!(rpc.command("/pulse").contains("the answer has version 2, not 1"));
}

#[test]
fn a_read_brings_its_record() {
    let (sandbox, model) = (tools::sandbox(), ModelApi::start([]));
    let pi = Runtime::pi(&sandbox, &model);
    let read = Step::call("read", json!({"path": "web/cart.py"}));
    let ask = |web: &Repo| pi.ask(web, "Good morning");
    exercise_work(&sandbox, &model, ask, read, None);
}
