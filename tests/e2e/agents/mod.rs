//! Connecting coding agents, and what their hooks deliver.

mod clients;
mod hook;
mod hook_faults;
mod hook_tools;
mod install;
mod settings_files;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Output, Repo, Run, Sandbox};

const QUESTION: &str = "Why does rotateRefreshToken reject an expired refresh token?";
/// Only the map says this.
const MAP: &str = "Issues and checks sign-in tokens";
/// The answer to [`QUESTION`], which is asked from the other repository.
const POINTER: &str = "code/api/src/tokens.ts";
const RULE: &str = "Mask every credential before it is logged";

const TOKENS: &str = "\
/** Exchanges a refresh token for a new one, and rejects it once it has expired. */
export function rotateRefreshToken(token: Token): Token {
  if (token.expired) throw new Error('refresh token expired');
  return issue(token.subject);
}
";

/// The project `shop`, with the repositories `web` and `api`, a rule, and no background refresh.
fn shop(sandbox: &Sandbox) -> [Repo<'_>; 2] {
    let web = sandbox.repo("web", &[("cart.py", "def add_to_cart(item):\n    return [item]\n")]);
    let api = sandbox.repo("api", &[("src/tokens.ts", TOKENS)]);
    sandbox.pulse(&["config", "set", "autoIndex", "false"]).ok();
    sandbox.project("shop", &[&web, &api]);
    web.pulse(&["repo", "edit", "api", "--purpose", MAP]).ok();
    web.pulse(&["knowledge", "add", "--type", "rule", "--title", "Logging", "--body", RULE]).ok();
    [web, api]
}

/// An event of `session` in `repo`, with more `fields`.
fn event(repo: &Repo, session: &str, name: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = json!(name);
    fields["session_id"] = json!(session);
    fields["cwd"] = json!(repo.root);
    fields.to_string()
}

fn start(repo: &Repo, session: &str, source: &str) -> String {
    event(repo, session, "SessionStart", json!({"source": source}))
}

fn prompt(repo: &Repo, session: &str, text: &str) -> String {
    event(repo, session, "UserPromptSubmit", json!({"prompt": text}))
}

/// What a hook answers to `input`; null for silence. It must exit 0 whatever happens.
#[track_caller]
fn answer(hook: Run, input: impl Into<Vec<u8>>) -> Value {
    let output: Output = hook.stdin(input).ok();
    if output.stdout.is_empty() { Value::Null } else { output.json() }
}

fn claude_hook(sandbox: &Sandbox) -> Run {
    sandbox.pulse(&["hook", "claude"])
}

fn context_of(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

/// The hook that a Claude Code settings file names, as Claude Code would start it.
fn installed_hook(sandbox: &Sandbox, settings: &Path) -> Run {
    let handler = read_json(settings)["hooks"]["SessionStart"][0]["hooks"][0].take();
    let arguments = handler["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    sandbox.program(handler["command"].as_str().unwrap()).args(arguments)
}

fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// The status of `doctor`'s checks called `name`, each followed by what it says.
#[track_caller]
fn diagnosis(doctor: Run, name: &str) -> Vec<String> {
    let report = doctor.args(["doctor", "--json"]).output().json();
    let checks = report["checks"].as_array().unwrap().iter();
    let named = checks.filter(|check| check["name"].as_str().unwrap().starts_with(name));
    named.map(|check| format!("{}: {}", text(&check["status"]), text(&check["message"]))).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Every file and folder below `root` with its content, leaving out Pulse's home.
fn tree(root: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()) {
        if path.ends_with(".pulse") {
            continue;
        }
        if path.is_dir() {
            found.extend(tree(&path));
        }
        let content = fs::read(&path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into());
        found.insert(path, content);
    }
    found
}
