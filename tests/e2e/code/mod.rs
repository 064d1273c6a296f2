//! `pulse code`, against a scripted model.

mod compaction;
mod configuration;
mod context;
mod control;
mod llama;
mod node;
mod plugins;
mod providers;
mod serve;
mod sessions;
mod terminal;
mod tools;

use std::path::Path;

use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};

use crate::harness::model_api::{ModelApi, Request, Step};
use crate::harness::{Repo, Run, wait_for, wait_until};

pub(crate) const KEY: &str = "dummy-key-of-the-user";
const DIALECTS: [&str; 3] = ["chat", "responses", "anthropic"];

/// Points both providers, and web search, at the scripted API.
pub(crate) fn scripted(run: Run, api: &ModelApi) -> Run {
    let urls = ["OPENAI_API_URL", "ANTHROPIC_BASE_URL", "TAVILY_API_URL"];
    let run = urls.into_iter().fold(run, |run, name| run.env(name, api.url()));
    run.env("OPENAI_API_KEY", KEY).env("ANTHROPIC_API_KEY", KEY)
}

fn code(repo: &Repo, api: &ModelApi, arguments: &[&str]) -> Run {
    scripted(repo.pulse(&["code"]).args(arguments), api)
}

/// Has the model make `calls` in one answer, and returns what it was told of each.
#[track_caller]
pub(crate) fn results_of(repo: &Repo, flags: &[&str], calls: &[(&str, Value)]) -> Vec<String> {
    let step = calls
        .iter()
        .fold(Step::default(), |step, (name, input)| step.and_call(name, input.clone()));
    let api = ModelApi::start([step]);
    code(repo, &api, &["-p", "go"]).args(flags).ok();
    results(&api.turns()[1])
}

/// The tool results in a request of any dialect, having checked that each call has exactly one.
#[track_caller]
pub(crate) fn results(request: &Request) -> Vec<String> {
    let (mut open, mut results) = (Vec::new(), Vec::new());
    for message in request.messages() {
        let parts = message["content"].as_array().or(message["tool_calls"].as_array());
        for part in [message].into_iter().chain(parts.into_iter().flatten()) {
            let field = |names: &[&str]| names.iter().find_map(|name| part[name].as_str()).unwrap();
            match part["type"].as_str().or(part["role"].as_str()).unwrap() {
                "function" | "function_call" | "tool_use" => open.push(field(&["call_id", "id"])),
                "tool" | "function_call_output" | "tool_result" => {
                    assert_eq!(open.remove(0), field(&["tool_call_id", "call_id", "tool_use_id"]));
                    results.push(field(&["output", "content"]).to_owned());
                }
                "user" if part["content"].is_array() => {}
                "user" | "text" => assert_eq!(open, [""; 0], "calls without results"),
                _ => {}
            }
        }
    }
    assert_eq!(open, [""; 0], "calls without results");
    results
}

fn bash(command: &str) -> Step {
    Step::call("bash", json!({"command": command}))
}

pub(crate) fn edit(file: &str, old: &str, new: &str) -> Value {
    json!({"filePath": file, "oldString": old, "newString": new})
}

/// A command whose grandchild runs until it is killed, and writes its id to `sleeper.pid`.
const SLEEPER: &str = "sh -c 'sleep 600 & echo $! > sleeper.pid; wait'";

fn wait_for_sleeper(folder: &Path) -> Pid {
    let id = || std::fs::read_to_string(folder.join("sleeper.pid")).ok()?.trim().parse().ok();
    Pid::from_raw(wait_for("the command to start", id)).unwrap()
}

fn wait_for_death(process: Pid) {
    // Where nothing reaps orphans, a dead one stays as a zombie.
    let status = format!("/proc/{}/stat", process.as_raw_nonzero());
    let is_zombie = || std::fs::read_to_string(&status).is_ok_and(|text| text.contains(") Z "));
    wait_until("the command to be killed", || test_kill_process(process).is_err() || is_zombie());
}
