//! opencode: a plugin (`integrations/opencode`), and the MCP server in its config.

use serde_json::json;

use crate::hook::{CommandResult, Input};
use crate::install::{Entry, Format, Wiring};
use crate::runtime::{Moment, Protocol, Runtime, Scope, on};

const PLUGIN: &str = include_str!("../../../../integrations/opencode/pulse.ts");

pub(crate) static OPENCODE: Runtime = Runtime {
    name: "opencode",
    title: "opencode",
    tested_version: Some("1.19.5"),
    scopes: &[Scope::User],
    prompt_flags: &["--prompt"],
    protocol: Protocol {
        events: &[
            on("chat.message", Moment::Prompt),
            on("session.compacted", Moment::Compression),
            on("tool.execute.before", Moment::BeforeTool),
            on("tool.execute.after", Moment::AfterTool),
            on("session.idle", Moment::Idle),
            on("dispose", Moment::End),
        ],
        context_lost_on: &["compact"],
        typed_part,
        command_result,
        ..Protocol::PLAIN
    },
    folder_variable: "XDG_CONFIG_HOME",
    folder: |moved, user_home| moved.unwrap_or(user_home.join(".config")).join("opencode"),
    entries,
    obstacles: |_| Vec::new(),
};

fn entries(wiring: &Wiring) -> Vec<Entry> {
    let commented = wiring.file("opencode.jsonc", Format::Jsonc);
    let plain = wiring.file("opencode.json", Format::Jsonc);
    let config = if commented.path.exists() && !plain.path.exists() { commented } else { plain };
    let server = json!({
        "type": "local",
        "command": [wiring.executable, "mcp"],
        "environment": {"PULSE_HOME": wiring.home},
    });
    vec![
        wiring.connection_file("plugins/pulse.json"),
        wiring.own_file("plugins/pulse.ts", PLUGIN),
        config.key(&["mcp", "pulse"], server),
    ]
}

/// `opencode run` wraps an argument with spaces in quotes, which would make it an exact phrase.
fn typed_part(prompt: &str) -> Option<&str> {
    Some(prompt.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(prompt))
}

fn command_result(input: &Input) -> Option<CommandResult> {
    let response = &input.tool_response;
    let status = response["exit"].as_i64()?.try_into().ok()?;
    let result = input.command_ended(status, response["output"].as_str()?)?;
    Some(result.within(&input.tool_input["workdir"]))
}
