//! Claude Code.

use serde_json::{Value, json};

use super::{Runtime, RuntimeId};
use crate::files::{InstructionFiles, SettingsFolder};
use crate::hooks::{EventKind, HookEvent, Matcher};
use crate::prompt::MachineText;
use crate::tools::{Argument, ToolKind, Tools};

/// The permission rule that allows every tool of Pulse's MCP server.
pub const PULSE_TOOLS_PERMISSION: &str = "mcp__pulse";

pub(super) static CLAUDE: Runtime = Runtime {
    id: RuntimeId::Claude,
    title: "Claude Code",
    mcp_client_name: Some("claude-code"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    hook_events: &[
        HookEvent::new("SessionStart", EventKind::Start),
        HookEvent::new("UserPromptSubmit", EventKind::Prompt),
        HookEvent::new("SubagentStart", EventKind::SubagentStart),
        HookEvent::new("PreToolUse", EventKind::BeforeTool),
        HookEvent::new("PostToolUse", EventKind::AfterTool).matching(Matcher::FileTools),
        HookEvent::new("PostToolUseFailure", EventKind::AfterTool).matching(Matcher::ShellTool),
        HookEvent::new("Stop", EventKind::Idle),
        HookEvent::new("SessionEnd", EventKind::End),
    ],
    tools: Tools {
        names: &[
            (ToolKind::Shell, &["Bash", "PowerShell"]),
            (ToolKind::Edit, &["Edit", "MultiEdit"]),
            (ToolKind::EditNotebook, &["NotebookEdit"]),
            (ToolKind::Write, &["Write"]),
            (ToolKind::Read, &["Read", "NotebookRead"]),
            (ToolKind::Search, &["Grep", "Glob", "LS"]),
            (
                ToolKind::Plan,
                &[
                    "TodoRead",
                    "TodoWrite",
                    "EnterPlanMode",
                    "ExitPlanMode",
                    "TaskCreate",
                    "TaskGet",
                    "TaskList",
                    "TaskUpdate",
                ],
            ),
            (ToolKind::ReadOutput, &["BashOutput", "TaskOutput"]),
            (ToolKind::Harmless, &["ToolSearch", "AskUserQuestion"]),
            (ToolKind::Wait, &["Sleep", "Monitor"]),
            (ToolKind::Delegate, &["Agent", "Task"]),
            (ToolKind::Web, &["WebFetch", "WebSearch"]),
        ],
        arguments: &[
            (Argument::Path, &["file_path", "notebook_path"]),
            (Argument::Content, &["content"]),
            (Argument::OldText, &["old_string"]),
            (Argument::NewText, &["new_string"]),
            (Argument::ReplaceAll, &["replace_all"]),
            (Argument::Command, &["command"]),
            (Argument::Task, &["prompt"]),
        ],
    },
    machine_text: MachineText {
        inserted_tags: &["system-reminder", "ide_selection", "ide_opened_file", "ide_diagnostics"],
        notice_tags: &[
            "task-notification",
            "teammate-message",
            "local-command-stdout",
            "local-command-stderr",
            "local-command-caveat",
            "bash-input",
            "bash-stdout",
            "bash-stderr",
        ],
        notice_prefixes: &[
            "Caveat: The messages below",
            "This session is being continued from",
            "Stop hook feedback:",
        ],
        interruption_prefixes: &["[Request interrupted by user"],
        ..MachineText::NONE
    },
    instructions: InstructionFiles {
        names: &["CLAUDE.md", ".claude/CLAUDE.md"],
        searches_parents: true,
        follows_includes: true,
        loads_nested: true,
        rules_folder: Some(".claude/rules/"),
    },
    settings: Some(SettingsFolder {
        variable: "CLAUDE_CONFIG_DIR",
        under_variable: &[],
        under_home: &[".claude"],
        extra_variable: None,
        sessions: Some("projects"),
    }),
    protected_names: &[".claude", ".claude.json", ".mcp.json"],
    settings_files: &[".claude/settings.json", ".claude/settings.local.json"],
};

/// A hook handler that runs `program`. With `args` there is no shell, so nothing needs quoting.
pub fn hook_handler(program: &str, arguments: &[&str]) -> Value {
    json!({"type": "command", "command": program, "args": arguments})
}

/// A value for the `hooks` setting that calls the executable `pulse` on events of these kinds.
pub fn hook_settings(pulse: &str, kinds: &[EventKind]) -> Value {
    let handler = hook_handler(pulse, &["hook", CLAUDE.id.name()]);
    let events = CLAUDE.hook_events.iter().filter(|event| kinds.contains(&event.kind));
    events.map(|event| (event.name, json!([CLAUDE.hook_group(event, handler.clone())]))).collect()
}
