//! Codex: command hooks in `hooks.json`, and the MCP server in `config.toml`.

use pulse_base::Error;
use pulse_runtimes::RuntimeId;
use serde_json::{Value, json};

use crate::adapter::{Adapter, Dialect, Protocol, Scope};
use crate::hook::{CommandResult, Input, last_lines};
use crate::install::{Entry, Format, SettingsFile, Wiring};

pub(super) static CODEX: Adapter = Adapter {
    runtime: RuntimeId::Codex.runtime(),
    tested_version: Some("0.177.3"),
    scopes: &[Scope::User],
    prompt_flags: &["--"],
    protocol: Protocol {
        context_cap: 9_900,
        context_lost_on: &["startup", "clear", "compact"],
        dialect: Dialect::Claude,
        command_result,
        ..Protocol::PLAIN
    },
    entries,
    obstacles,
};

fn entries(wiring: &Wiring) -> Vec<Entry> {
    let mut entries = wiring.hooks(&hooks_file(wiring), |timeout| {
        json!({"type": "command", "command": wiring.hook_line(), "timeout": timeout.as_secs()})
    });
    entries.push(config_file(wiring).key(&["mcp_servers", "pulse"], wiring.mcp_server(json!({}))));
    entries
}

fn obstacles(wiring: &Wiring) -> Vec<Error> {
    let config = config_file(wiring);
    let settings = config.peek();
    if settings["features"]["hooks"] == false {
        let message = format!("{} turns hooks off", config.path.display());
        return vec![Error::new(message).hint("remove `hooks = false` from [features]")];
    }
    let hooks = hooks_file(wiring).peek();
    let all_trusted = CODEX.runtime.hook_events.iter().all(|event| {
        let mut groups = hooks["hooks"][event.name].as_array().into_iter().flatten();
        let ours = groups.position(|group| group["hooks"][0]["command"] == wiring.hook_line());
        ours.is_some_and(|position| is_trusted(wiring, &settings, event.name, position))
    });
    let untrusted = Error::new("Codex skips Pulse's hooks until you trust them")
        .hint("start `codex`, and review them with /hooks");
    Vec::from_iter((!all_trusted).then_some(untrusted))
}

/// Codex files its trust under `PATH:event_name:GROUP:HANDLER`.
fn is_trusted(wiring: &Wiring, settings: &Value, event: &str, group: usize) -> bool {
    let file = hooks_file(wiring).path;
    let mut states = settings["hooks"]["state"].as_object().into_iter().flatten();
    states.any(|(key, state)| {
        let place = key.strip_suffix(&format!(":{group}:0")).and_then(|key| key.rsplit_once(':'));
        place.is_some_and(|(path, name)| {
            name.replace('_', "").eq_ignore_ascii_case(event)
                && dunce::canonicalize(path).ok() == dunce::canonicalize(&file).ok()
        }) && state["trusted_hash"].is_string()
            && state["enabled"] != false
    })
}

fn hooks_file(wiring: &Wiring) -> SettingsFile {
    wiring.file("hooks.json", Format::Json)
}

fn config_file(wiring: &Wiring) -> SettingsFile {
    wiring.file("config.toml", Format::Toml)
}

/// The event has no exit status, but the session's file has it by now.
fn command_result(input: &Input) -> Option<CommandResult> {
    let id = input.tool_use_id.as_deref().filter(|_| input.is_shell_call(&CODEX))?;
    let status =
        last_lines(input.transcript_path.as_deref()?, &[id]).iter().rev().find_map(|line| {
            let item = &line["payload"]["item"];
            item["exit_code"].as_i64().filter(|_| item["id"] == id)
        })?;
    input.command_ended(status.try_into().ok()?, input.tool_response.as_str()?)
}
