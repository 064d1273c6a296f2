//! opencode: a plugin (`integrations/opencode`), and the MCP server in its config.

use pulse_runtimes::RuntimeId;
use serde_json::json;

use crate::adapter::{Adapter, Protocol, Scope};
use crate::hook::{CommandResult, Input};
use crate::install::{Entry, Format, Wiring};

const PLUGIN: &str = include_str!("../../../../integrations/opencode/pulse.ts");

pub(super) static OPENCODE: Adapter = Adapter {
    runtime: RuntimeId::Opencode.runtime(),
    tested_version: Some("1.19.5"),
    scopes: &[Scope::User],
    prompt_flags: &["--prompt"],
    protocol: Protocol { context_lost_on: &["compact"], command_result, ..Protocol::PLAIN },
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

fn command_result(input: &Input) -> Option<CommandResult> {
    let response = &input.tool_response;
    let status = response["exit"].as_i64()?.try_into().ok()?;
    let result = input.command_ended(status, response["output"].as_str()?)?;
    Some(result.within(&input.tool_input["workdir"]))
}
