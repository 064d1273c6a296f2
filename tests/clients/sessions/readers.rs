//! The session files that real agents write.

use std::fs;
use std::path::{Path, PathBuf};

use harness::model_api::{ModelApi, Step};
use harness::{Sandbox, column};
use serde_json::{Value, json};

use super::analyze;
use crate::drivers::runtimes::Runtime;
use crate::tools;

fn only_session_under(folder: &Path) -> Option<PathBuf> {
    fs::read_dir(folder).ok()?.map(|entry| entry.unwrap().path()).find_map(|path| {
        match path.extension() {
            Some(extension) if extension == "jsonl" && path.is_file() => Some(path),
            _ => only_session_under(&path),
        }
    })
}

/// Has a real runtime run a failing command three times, and reads the file that it wrote.
#[track_caller]
fn check_real(
    runtime: for<'a> fn(&'a Sandbox, &ModelApi) -> Runtime<'a>,
    shell: [&str; 2],
    flags: &[&str],
    folder: &str,
    tokens: Value,
) {
    let sandbox = tools::sandbox();
    let repo = sandbox.repo("api", &[("README.md", "# API\n")]);
    let attempt = Step::call(shell[0], json!({shell[1]: "ls missing-file"}));
    let api =
        ModelApi::start([attempt.clone(), attempt.clone(), attempt, Step::say("It is not there.")]);
    runtime(&sandbox, &api).ask(&repo, "Find the missing file").args(flags).ok();

    let file = only_session_under(&sandbox.home().join(folder)).unwrap();
    let analysis = analyze(&sandbox, &file);
    assert_eq!(column(&analysis["signals"], "name"), ["repeated_failure"], "{analysis:#}");
    assert_eq!(
        (&analysis["user_turn_count"], &analysis["metrics"]["actions"]),
        (&json!(1), &json!({"search": 3}))
    );
    let bill = sandbox.pulse(&["transcript", "cost"]).arg(file).json();
    assert_eq!((&bill["requests"], &bill["tokens"]), (&json!(4), &tokens));
}

#[test]
fn real_codex_is_read() {
    // OpenAI and Google count cached tokens as part of the input.
    let tokens = json!({"input": 280, "output": 80, "cacheRead": 120, "cacheWrite": 0});
    check_real(
        |sandbox, api| Runtime::codex(sandbox, api),
        ["exec_command", "cmd"],
        &["--sandbox", "danger-full-access"],
        ".codex/sessions",
        tokens,
    );
}

#[test]
fn real_gemini_is_read() {
    let tokens = json!({"input": 280, "output": 80, "cacheRead": 120, "cacheWrite": 0});
    check_real(
        |sandbox, api| Runtime::gemini(sandbox, api),
        ["run_shell_command", "command"],
        &["--yolo"],
        ".gemini/tmp",
        tokens,
    );
}

#[test]
fn real_pi_is_read() {
    let tokens = json!({"input": 400, "output": 80, "cacheRead": 120, "cacheWrite": 160});
    check_real(
        |sandbox, api| Runtime::pi(sandbox, api),
        ["bash", "command"],
        &[],
        ".pi/agent/sessions",
        tokens,
    );
}
