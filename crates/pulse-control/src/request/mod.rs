//! What a tool call asks for, whichever agent makes it.

mod edit;
mod patch;

use std::path::PathBuf;

use serde_json::Value;

pub(crate) use self::edit::{Change, Edit, Replacement};

const PATH_KEYS: &[&str] = &["file_path", "filePath", "path", "notebook_path"];

/// Tools that change nothing on disk.
const READERS: &[&str] = &[
    "read",
    "readfile",
    "readmanyfiles",
    "notebookread",
    "viewimage",
    "grep",
    "grepsearch",
    "glob",
    "ls",
    "find",
    "list",
    "listdir",
    "listdirectory",
    "searchfiles",
    "searchfilecontent",
    "toolsearch",
    "todo",
    "todoread",
    "todowrite",
    "writetodos",
    "updateplan",
    "enterplanmode",
    "exitplanmode",
    "taskcreate",
    "taskget",
    "tasklist",
    "taskupdate",
    "taskoutput",
    "bashoutput",
    "askuserquestion",
    "askuser",
    "question",
    "clarify",
];
const SHELLS: &[&str] =
    &["bash", "shell", "powershell", "terminal", "execcommand", "shellcommand", "runshellcommand"];
/// How the agents put a server's name before its tools'.
const PULSE_PREFIXES: &[&str] = &["mcp__pulse__", "mcp_pulse_", "pulse_", ""];
const PULSE_READERS: &[&str] = &[
    "context_search",
    "context_get",
    "context_rules",
    "context_relationships",
    "context_symbol",
    "context_impact",
    "context_now",
    "context_map",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub(crate) tool: String,
    pub(crate) intent: Intent,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Change(Vec<Change>),
    Shell {
        command: String,
        folder: Option<PathBuf>,
    },
    /// An editing tool or a shell, with input that makes no sense.
    Unreadable,
    Unknown,
}

impl Request {
    /// Understands the tools of Claude Code, Codex, Gemini CLI, opencode, Pi, Hermes and `pulse code`.
    pub fn of_tool(tool: &str, input: &Value) -> Self {
        let name = tool.to_lowercase().replace('_', "");
        let intent = match name.as_str() {
            "write" | "writefile" => write(input),
            "edit" | "multiedit" | "replace" | "patch" | "applypatch" => {
                patch(input).unwrap_or_else(|| replace(input))
            }
            "notebookedit" => path(input).map(|path| Intent::one(path, Edit::Unspecified)),
            name if SHELLS.contains(&name) => shell(input),
            name if READERS.contains(&name) || is_pulse_reader(tool) => Some(Intent::Read),
            _ => Some(Intent::Unknown),
        };
        Self { tool: tool.to_owned(), intent: intent.unwrap_or(Intent::Unreadable) }
    }

    /// Giving the file at `path` this content.
    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self {
            tool: "write".into(),
            intent: Intent::one(&path.into(), Edit::Write(content.into())),
        }
    }

    pub fn shell(command: impl Into<String>) -> Self {
        Self {
            tool: "bash".into(),
            intent: Intent::Shell { command: command.into(), folder: None },
        }
    }

    /// Calling a tool whose name says nothing of what it does, as when a plugin has replaced `ls`.
    pub fn opaque(tool: impl Into<String>) -> Self {
        Self { tool: tool.into(), intent: Intent::Unknown }
    }

    /// The files that it would write, move or delete, as the agent named them.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let changes =
            if let Intent::Change(changes) = &self.intent { changes.as_slice() } else { &[] };
        changes
            .iter()
            .flat_map(|change| [Some(&change.path), change.moved_to.as_ref()])
            .flatten()
            .map(String::as_str)
    }
}

impl Intent {
    fn one(path: &str, edit: Edit) -> Self {
        Self::Change(vec![Change { path: path.to_owned(), edit, moved_to: None }])
    }
}

fn is_pulse_reader(tool: &str) -> bool {
    let mut names = PULSE_PREFIXES.iter().filter_map(|prefix| tool.strip_prefix(prefix));
    tool == "pulse_analyze" || names.any(|name| PULSE_READERS.contains(&name))
}

fn write(input: &Value) -> Option<Intent> {
    Some(Intent::one(path(input)?, Edit::Write(input["content"].as_str()?.to_owned())))
}

fn replace(input: &Value) -> Option<Intent> {
    let replacement = |edit: &Value| {
        let all =
            ["replace_all", "replaceAll", "allow_multiple"].iter().any(|key| edit[key] == true);
        Some(Replacement {
            old: only(edit, &["old_string", "oldString", "oldText"])?.to_owned(),
            new: only(edit, &["new_string", "newString", "newText"])?.to_owned(),
            all: all || edit["expected_replacements"].as_u64().is_some_and(|count| count > 1),
        })
    };
    let listed = match &input["edits"] {
        Value::Null => &[][..],
        edits => edits.as_array()?,
    };
    let mut replacements = listed.iter().map(replacement).collect::<Option<Vec<_>>>()?;
    replacements.extend(replacement(input));
    (!replacements.is_empty()).then_some(Intent::one(path(input)?, Edit::Replace(replacements)))
}

/// `None` if the input holds no patch, and `Some(None)` if it holds one that cannot be read.
fn patch(input: &Value) -> Option<Option<Intent>> {
    let keys = ["command", "patch", "patchText", "input"];
    let text = input.as_str().or_else(|| keys.iter().find_map(|key| input[key].as_str()))?;
    // A patch beside a replacement leaves open which of them the tool would apply.
    Some(patch::parse(text).filter(|_| replace(input).is_none()).map(Intent::Change))
}

fn shell(input: &Value) -> Option<Intent> {
    let command = match input.get("command").or(input.get("cmd"))? {
        Value::Array(words) => {
            match words.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.as_slice() {
                [
                    "bash" | "sh" | "zsh" | "/bin/bash" | "/bin/sh" | "/bin/zsh",
                    "-c" | "-lc",
                    line,
                ] => (*line).to_owned(),
                words => words.join(" "),
            }
        }
        command => command.as_str()?.to_owned(),
    };
    let folder =
        ["workdir", "cwd", "dir_path", "directory"].iter().find_map(|key| input[key].as_str());
    Some(Intent::Shell { command, folder: folder.map(PathBuf::from) })
}

fn path(input: &Value) -> Option<&str> {
    only(input, PATH_KEYS).filter(|path| !path.trim().is_empty() && !path.contains('\0'))
}

/// The text under any of `keys`, unless two of them disagree about it.
fn only<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    let mut values = keys.iter().filter_map(|key| input[key].as_str());
    values.next().filter(|first| values.all(|other| other == *first))
}
