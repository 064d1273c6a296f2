//! Session logs, audit, cost and analysis.

mod audit;
mod feedback;
mod logs;
mod pages;
mod protocol;
mod readers;
mod script;
mod signals;

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Repo, Run, Sandbox};

const TOKEN: &str =
    "/** Refreshes an expired access token. */\nexport function refreshAccessToken() {}\n";
const INVOICE: &str =
    "/** Rounds the total of an invoice. */\nexport function roundInvoiceTotal() {}\n";

/// An indexed project of one repository, `api`, with `transcript` at `level`.
fn logged_project<'a>(sandbox: &'a Sandbox, level: &str) -> Repo<'a> {
    let files = [
        ("src/token.ts", TOKEN),
        ("src/invoice.ts", INVOICE),
        ("src/clock.ts", "export const now = 1;\n"),
    ];
    let repo = sandbox.repo("api", &files);
    sandbox.project("shop", &[&repo]);
    repo.pulse(&["settings", "set", "autoIndex", "false"]).ok();
    repo.pulse(&["settings", "set", "transcript", level]).ok();
    repo
}

/// Claude Code's hook for one session, whose own file is `file`.
struct Hook<'a> {
    repo: &'a Repo<'a>,
    session: &'a str,
    file: &'a Path,
}

impl Hook<'_> {
    fn start(&self) -> Run {
        self.event(json!({"hook_event_name": "SessionStart", "source": "startup"}))
    }

    fn prompt(&self, prompt: &str) -> Run {
        self.event(json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}))
    }

    fn event(&self, mut event: Value) -> Run {
        event["session_id"] = json!(self.session);
        event["cwd"] = json!(self.repo.root);
        event["transcript_path"] = json!(self.file);
        self.repo
            .pulse(&["hook", "claude"])
            .env("PULSE_HOOK_DEADLINE_MS", "120000")
            .stdin(event.to_string())
    }
}

/// The text that a hook gives the model.
fn injected(hook: Run) -> String {
    let answer: Value = serde_json::from_str(&hook.ok().stdout).unwrap_or_default();
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}
