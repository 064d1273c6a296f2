//! Tool calls, under names that mean the same for every agent.

use serde::Serialize;
use serde_json::Value;

use super::{Outcome, Status, clip, digest, shell};

const SUBJECT_CHARACTERS: usize = 120;

const PATH_KEYS: &[&str] =
    &["file_path", "filePath", "path", "absolute_path", "notebook_path", "filepath", "file"];
const OLD_TEXT_KEYS: &[&str] = &["old_string", "oldString", "oldText", "old_str"];
const NEW_TEXT_KEYS: &[&str] = &["new_string", "newString", "newText", "new_str"];
/// The model's own remarks on a call, which differ between calls that do the same.
const REMARK_KEYS: &[&str] = &["description", "instruction", "justification", "timeout"];

/// What a call is for, whichever tool or shell command does it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Other,
    Plan,
    Web,
    Delegate,
    Search,
    Read,
    /// Pulse's `context_get`; the subject is the id.
    Fetch,
    /// Pulse's `context_rules`.
    Rules,
    Edit,
    Run,
    /// A test, build, type check or lint.
    Check,
    /// Sleeping, or asking whether something has finished.
    Wait,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    /// Digests of the text replaced and of what replaced it.
    Replace {
        old: u64,
        new: u64,
    },
    /// The whole file was written, with content of this digest.
    Write(u64),
    /// Changed in a way that the call does not spell out.
    Change,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Touch {
    pub path: Box<str>,
    pub how: Use,
    /// Only comments and blank space changed.
    pub is_cosmetic: bool,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub tool: Box<str>,
    pub action: Action,
    /// The command, pattern or id; empty when the files say it all.
    pub subject: Box<str>,
    pub files: Box<[Touch]>,
    /// Equal for calls of one tool with the same arguments.
    pub digest: u64,
    pub outcome: Option<Outcome>,
}

impl Call {
    pub(crate) fn new(tool: &str, arguments: &Value) -> Self {
        let (action, files) = interpret(&plain_name(tool), arguments);
        let subject = match command(arguments).filter(|_| is_shell(&plain_name(tool))) {
            Some(command) => clip(&command, SUBJECT_CHARACTERS),
            None if !files.is_empty() => Box::default(),
            None => match text(arguments, &["id", "pattern", "query", "url", "path"]) {
                Some(subject) => clip(subject, SUBJECT_CHARACTERS),
                None => clip(&arguments.to_string(), SUBJECT_CHARACTERS),
            },
        };
        let digest = digest(tool) ^ essence(arguments);
        Self { tool: tool.into(), action, subject, files: files.into(), digest, outcome: None }
    }

    pub(crate) fn has(&self, status: Status) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.status == status)
    }

    /// The files that it used, unless it is known not to have got that far.
    pub(crate) fn touches(&self) -> &[Touch] {
        let stopped = self.has(Status::Declined) || self.has(Status::Failed);
        if stopped && self.action <= Action::Edit { &[] } else { &self.files }
    }

    pub(crate) fn edits(&self) -> impl Iterator<Item = &Touch> {
        self.touches().iter().filter(|touch| touch.how != Use::Read)
    }

    /// The tool and what it was used on, and the error if there was one.
    pub(crate) fn describe(&self) -> String {
        let subject = match self.files.first() {
            Some(touch) if self.subject.is_empty() => &touch.path,
            _ => &self.subject,
        };
        match self.outcome.as_ref().filter(|outcome| !outcome.error.is_empty()) {
            Some(outcome) => format!("{} {subject} → {}", self.tool, outcome.error),
            None => format!("{} {subject}", self.tool),
        }
    }
}

/// `MultiEdit`, `multi_edit` and `functions.multiedit` are one name.
fn plain_name(tool: &str) -> String {
    let name = tool.rsplit('.').next().unwrap_or(tool);
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn is_shell(name: &str) -> bool {
    matches!(
        name,
        "bash"
            | "shell"
            | "powershell"
            | "terminal"
            | "execcommand"
            | "executebash"
            | "localshell"
            | "shellcommand"
            | "runshellcommand"
            | "runterminalcmd"
    )
}

fn interpret(name: &str, arguments: &Value) -> (Action, Vec<Touch>) {
    let on_file =
        |how| Vec::from_iter(text(arguments, PATH_KEYS).map(|path| Touch::new(path, how)));
    let editor_command = text(arguments, &["command"]).filter(|_| name.starts_with("strreplace"));
    let action = match editor_command.unwrap_or(name) {
        _ if is_shell(name) => return shell::interpret(&command(arguments).unwrap_or_default()),
        "read" | "readfile" | "view" | "notebookread" => return (Action::Read, on_file(Use::Read)),
        "write" | "writefile" | "create" | "createfile" => {
            let content = text(arguments, &["content", "file_text"]).unwrap_or_default();
            return (Action::Edit, on_file(Use::Write(digest(content))));
        }
        "edit" | "editfile" | "multiedit" | "replace" | "patch" | "applypatch" | "notebookedit"
        | "str_replace" | "insert" | "undo_edit" => return (Action::Edit, edits(arguments)),
        "grep" | "glob" | "ls" | "find" | "list" | "listdir" | "listdirectory" | "grepsearch"
        | "searchfiles" | "searchfilecontent" | "readmanyfiles" | "codesearch" => Action::Search,
        "bashoutput" | "taskoutput" | "writestdin" | "wait" | "waitagent" | "sleep" | "process"
        | "monitor" => Action::Wait,
        "runjs" | "executecode" | "executeipythoncell" => Action::Run,
        "task" | "agent" | "spawnagent" | "delegatetask" => Action::Delegate,
        "webfetch" | "websearch" | "webextract" | "googlewebsearch" | "tavily" => Action::Web,
        "todowrite" | "todo" | "writetodos" | "updateplan" | "exitplanmode" | "taskcreate"
        | "taskupdate" | "tasklist" | "taskget" => Action::Plan,
        _ if name.ends_with("contextget") => Action::Fetch,
        _ if name.ends_with("contextrules") => Action::Rules,
        _ if name.ends_with("contextsearch") || name.ends_with("contextsymbol") => Action::Search,
        _ if ["status", "poll", "wait"].iter().any(|word| name.contains(word)) => Action::Wait,
        _ => Action::Other,
    };
    (action, Vec::new())
}

fn edits(arguments: &Value) -> Vec<Touch> {
    let Some(path) = text(arguments, PATH_KEYS) else {
        let patch =
            arguments.as_str().or(text(arguments, &["patch", "patchText", "input", "command"]));
        return patched_files(patch.unwrap_or_default());
    };
    let replacement = |edit: &Value| match (text(edit, OLD_TEXT_KEYS), text(edit, NEW_TEXT_KEYS)) {
        (Some(old), Some(new)) => Touch {
            is_cosmetic: code_lines(old).eq(code_lines(new)),
            ..Touch::new(path, Use::Replace { old: digest(old), new: digest(new) })
        },
        _ => Touch::new(path, Use::Change),
    };
    match arguments.get("edits").and_then(Value::as_array) {
        Some(edits) => edits.iter().map(replacement).collect(),
        None => vec![replacement(arguments)],
    }
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        ["//", "/*", "* ", "# "].iter().any(|mark| line.trim_start().starts_with(mark))
    };
    text.lines().map(str::trim_end).filter(move |line| !line.is_empty() && !is_comment(line))
}

/// The files of a `*** Begin Patch` envelope.
pub(super) fn patched_files(patch: &str) -> Vec<Touch> {
    let section = |section: &str| {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let (verb, path) = header.split_once(" File: ")?;
        let side = |sign| {
            digest(body.lines().filter_map(|line| line.strip_prefix(sign)).collect::<String>())
        };
        let how = match verb {
            "Add" => Use::Write(side('+')),
            "Update" => Use::Replace { old: side('-'), new: side('+') },
            _ => Use::Change,
        };
        Some(Touch::new(path.trim(), how))
    };
    patch.split("\n*** ").filter_map(section).collect()
}

impl Touch {
    pub(super) fn new(path: &str, how: Use) -> Self {
        Self {
            path: path.trim_start_matches("./").replace('\\', "/").into(),
            how,
            is_cosmetic: false,
        }
    }

    pub(crate) fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// A command line, given as one string or as `["bash", "-lc", LINE]`.
fn command(arguments: &Value) -> Option<String> {
    let given = arguments.get("command").or(arguments.get("cmd"))?;
    let Some(words) = given.as_array() else { return given.as_str().map(String::from) };
    Some(match words.iter().filter_map(Value::as_str).collect::<Vec<_>>().as_slice() {
        [_, "-c" | "-lc" | "-Command", line] => (*line).into(),
        words => words.join(" "),
    })
}

fn text<'a>(arguments: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| arguments.get(key)?.as_str())
}

/// A digest of the arguments that ignores the order of their keys.
fn essence(value: &Value) -> u64 {
    match value {
        Value::String(text) => digest(text),
        Value::Array(items) => items.iter().fold(1, |sum, item| sum.rotate_left(7) ^ essence(item)),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !REMARK_KEYS.contains(&key.as_str()))
            .map(|(key, value)| (digest(key) | 1).wrapping_mul(essence(value)))
            .fold(2, u64::wrapping_add),
        other => digest(other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_agents_edit_tool_means_the_same() {
        let patch = "*** Begin Patch\n*** Update File: a.rs\n@@\n-x\n+y\n*** End Patch";
        let calls = [
            ("Edit", json!({"file_path": "a.rs", "old_string": "x", "new_string": "y"})),
            ("edit", json!({"path": "./a.rs", "edits": [{"oldText": "x", "newText": "y"}]})),
            ("edit", json!({"filePath": "a.rs", "oldString": "x", "newString": "y"})),
            ("replace", json!({"file_path": "a.rs", "old_string": "x", "new_string": "y"})),
            ("apply_patch", json!(patch)),
        ];
        let expected = [Touch::new("a.rs", Use::Replace { old: digest("x"), new: digest("y") })];
        for (tool, arguments) in calls {
            let call = Call::new(tool, &arguments);
            assert_eq!((call.action, &*call.files), (Action::Edit, &expected[..]), "{tool}");
        }
    }

    #[test]
    fn remarks_and_key_order_do_not_make_a_call_different() {
        let digest = |arguments| Call::new("Bash", &arguments).digest;
        let first = digest(json!({"command": "ls", "cwd": "a", "description": "List"}));
        assert_eq!(first, digest(json!({"cwd": "a", "command": "ls", "description": "Again"})));
        assert_ne!(first, digest(json!({"command": "a", "cwd": "ls"})));
    }
}
