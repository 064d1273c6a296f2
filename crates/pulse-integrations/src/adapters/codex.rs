//! Codex: command hooks in `hooks.json`, and the MCP server in `config.toml`.

use pulse_base::Error;
use pulse_runtimes::RuntimeId;
use serde_json::{Value, json};

use crate::adapter::{Adapter, Protocol, ReplyFormat, Scope};
use crate::hook::{CommandResult, Input, last_lines};
use crate::install::{Entry, EntryBuilder, Format, SettingsFile};

pub(super) static CODEX: Adapter = Adapter {
    runtime: RuntimeId::Codex.runtime(),
    tested_version: Some("0.177.3"),
    scopes: &[Scope::User],
    prompt_flags: &["--"],
    asks_before_reading: false,
    protocol: Protocol {
        max_context_bytes: 9_900,
        context_lost_on: &["startup", "clear", "compact"],
        reply_format: ReplyFormat::Claude,
        command_result,
        ..Protocol::DEFAULT
    },
    entries,
    blockers,
};

fn entries(builder: &EntryBuilder) -> Vec<Entry> {
    let mut entries = builder.hooks(&hooks_file(builder), |timeout| {
        json!({"type": "command", "command": builder.hook_line(), "timeout": timeout.as_secs()})
    });
    entries
        .push(config_file(builder).key(&["mcp_servers", "pulse"], builder.mcp_server(json!({}))));
    entries
}

fn blockers(builder: &EntryBuilder) -> Vec<Error> {
    let config = config_file(builder);
    let settings = config.read_or_null();
    if settings["features"]["hooks"] == false {
        let message = format!("{} turns hooks off", config.path.display());
        return vec![Error::new(message).hint("remove `hooks = false` from [features]")];
    }
    let hooks = hooks_file(builder).read_or_null();
    let all_trusted = CODEX.runtime.hook_events.iter().all(|event| {
        let mut groups = hooks["hooks"][event.name].as_array().into_iter().flatten();
        let ours = groups.position(|group| group["hooks"][0]["command"] == builder.hook_line());
        ours.is_some_and(|position| is_trusted(builder, &settings, event.name, position))
    });
    let untrusted = Error::new("Codex skips Pulse's hooks until you trust them")
        .hint("start `codex`, and review them with /hooks");
    Vec::from_iter((!all_trusted).then_some(untrusted))
}

/// Codex records a trusted hook under the key `PATH:event_name:GROUP:HANDLER`.
fn is_trusted(builder: &EntryBuilder, settings: &Value, event: &str, group: usize) -> bool {
    let file = hooks_file(builder).path;
    let mut states = settings["hooks"]["state"].as_object().into_iter().flatten();
    states.any(|(key, state)| {
        let path_and_event =
            key.strip_suffix(&format!(":{group}:0")).and_then(|key| key.rsplit_once(':'));
        path_and_event.is_some_and(|(path, name)| {
            name.replace('_', "").eq_ignore_ascii_case(event)
                && dunce::canonicalize(path).ok() == dunce::canonicalize(&file).ok()
        }) && state["trusted_hash"].is_string()
            && state["enabled"] != false
    })
}

fn hooks_file(builder: &EntryBuilder) -> SettingsFile {
    builder.file("hooks.json", Format::Json)
}

fn config_file(builder: &EntryBuilder) -> SettingsFile {
    builder.file("config.toml", Format::Toml)
}

/// The event has no exit status, so read it from the session file.
fn command_result(input: &Input) -> Option<CommandResult> {
    let id = input.tool_use_id.as_deref().filter(|_| input.is_shell_call(&CODEX))?;
    let status =
        last_lines(input.transcript_path.as_deref()?, &[id]).iter().rev().find_map(|line| {
            let item = &line["payload"]["item"];
            item["exit_code"].as_i64().filter(|_| item["id"] == id)
        })?;
    input.command_result(status.try_into().ok()?, input.tool_response.as_str()?)
}
