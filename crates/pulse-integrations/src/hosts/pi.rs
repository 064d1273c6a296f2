//! Pi: one extension (`integrations/pi`), which also registers the MCP server.

use super::status_after;
use crate::hook::{CommandResult, Input};
use crate::install::{Entry, Wiring};
use crate::runtime::{Moment, Protocol, Runtime, Scope, on};

/// The manifest is last, so that Pi never loads half an extension.
const EXTENSION: [(&str, &str); 6] = [
    ("src/analysis.ts", include_str!("../../../../integrations/pi/src/analysis.ts")),
    ("src/context.ts", include_str!("../../../../integrations/pi/src/context.ts")),
    ("src/conversation.ts", include_str!("../../../../integrations/pi/src/conversation.ts")),
    ("src/pulse.ts", include_str!("../../../../integrations/pi/src/pulse.ts")),
    ("src/index.ts", include_str!("../../../../integrations/pi/src/index.ts")),
    ("package.json", include_str!("../../../../integrations/pi/package.json")),
];

pub(crate) static PI: Runtime = Runtime {
    name: "pi",
    title: "Pi",
    tested_version: Some("1.10.0"),
    scopes: &[Scope::User],
    prompt_flags: &[],
    protocol: Protocol {
        events: &[
            on("session_start", Moment::Idle),
            on("before_agent_start", Moment::Prompt),
            on("tool_call", Moment::BeforeTool),
            on("tool_result", Moment::AfterTool),
            on("agent_settled", Moment::Idle),
            on("session_shutdown", Moment::End),
        ],
        context_lost_on: &["startup"],
        command_result,
        ..Protocol::PLAIN
    },
    folder_variable: "PI_CODING_AGENT_DIR",
    folder: |moved, user_home| moved.unwrap_or(user_home.join(".pi").join("agent")),
    entries,
    obstacles: |_| Vec::new(),
};

fn entries(wiring: &Wiring) -> Vec<Entry> {
    wiring.plugin("extensions/pulse", &EXTENSION)
}

fn command_result(input: &Input) -> Option<CommandResult> {
    if input.tool_name.as_deref() != Some("bash") {
        return None;
    }
    let (status, output) = match input.error.as_str() {
        Some(error) => status_after(error, "Command exited with code ")?,
        None => (0, input.tool_response.as_str()?),
    };
    input.command_ended(status, output)
}
