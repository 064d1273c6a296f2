//! A made-up session, which can be passed over the protocol or written as Claude Code would.

use serde_json::{Value, json};

use crate::harness::{Run, Sandbox};

/// Every reply uses 190 tokens.
pub(super) fn usage() -> Value {
    json!({"input_tokens": 100, "output_tokens": 20, "cache_read_input_tokens": 30, "cache_creation_input_tokens": 40})
}

/// Messages are numbered `m1`, `m2` and so on; a call and its result are one each.
#[derive(Clone, Default)]
pub(super) struct Script {
    messages: Vec<Value>,
}

impl Script {
    pub(super) fn asked(prompt: &str) -> Self {
        Self::default().user(prompt)
    }

    pub(super) fn user(self, text: &str) -> Self {
        self.with(json!({"role": "user", "content": text}))
    }

    pub(super) fn says(self, text: &str) -> Self {
        self.with(json!({"role": "assistant", "content": text}))
    }

    pub(super) fn reads(self, path: &str) -> Self {
        self.calls("Read", json!({"file_path": path}), "its text", false)
    }

    pub(super) fn edits(self, path: &str, old: &str, new: &str) -> Self {
        self.calls(
            "Edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
            "edited",
            false,
        )
    }

    pub(super) fn runs(self, command: &str, output: &str) -> Self {
        self.calls("Bash", json!({"command": command}), output, false)
    }

    pub(super) fn fails(self, command: &str, output: &str) -> Self {
        self.calls("Bash", json!({"command": command}), output, true)
    }

    pub(super) fn calls(self, tool: &str, arguments: Value, output: &str, failed: bool) -> Self {
        let id = format!("call-{}", self.messages.len());
        self.with(json!({"role": "assistant", "tool_calls": [{"id": id, "name": tool, "arguments": arguments}]}))
            .with(json!({"role": "tool", "tool_call_id": id, "content": output, "tool_error": failed}))
    }

    pub(super) fn with(mut self, mut message: Value) -> Self {
        message["id"] = json!(format!("m{}", self.messages.len() + 1));
        self.messages.push(message);
        self
    }

    pub(super) fn times(self, count: usize, step: impl Fn(Self, usize) -> Self) -> Self {
        (0..count).fold(self, step)
    }

    pub(super) fn request(&self, session: &str) -> Value {
        json!({
            "schema_version": 1,
            "harness": "test",
            "session_id": session,
            "branch_leaf_id": format!("m{}", self.messages.len()),
            "messages": self.messages,
        })
    }

    pub(super) fn analyze(&self, sandbox: &Sandbox) -> Run {
        sandbox.pulse(&["analyze"]).stdin(self.request("s1").to_string())
    }

    /// One line a minute from 10:00 on 1 March 2026. `series` tells sessions' requests apart.
    pub(super) fn claude_lines(&self, session: &str, series: &str) -> Vec<Value> {
        let line = |(index, message): (usize, &Value)| {
            let text = &message["content"];
            let (kind, content) = match (
                message["role"].as_str().unwrap(),
                &message["tool_calls"][0],
            ) {
                ("user", _) => ("user", text.clone()),
                ("tool", _) => {
                    let (id, failed) = (&message["tool_call_id"], &message["tool_error"]);
                    (
                        "user",
                        json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}]),
                    )
                }
                (_, Value::Null) => ("assistant", json!([{"type": "text", "text": text}])),
                (_, call) => (
                    "assistant",
                    json!([{"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["arguments"]}]),
                ),
            };
            let mut body = json!({"role": kind, "content": content});
            if kind == "assistant" {
                body["id"] = json!(format!("msg_{series}{index}"));
                body["model"] = json!("claude-opus-5");
                body["usage"] = usage();
            }
            json!({
                "type": kind,
                "uuid": message["id"],
                "parentUuid": (index > 0).then(|| format!("m{index}")),
                "sessionId": session,
                "timestamp": format!("2026-03-01T{}:{:02}:00Z", 10 + index / 60, index % 60),
                "message": body,
            })
        };
        self.messages.iter().enumerate().map(line).collect()
    }

    pub(super) fn claude_file(&self, session: &str) -> String {
        jsonl(&self.claude_lines(session, session))
    }
}

pub(super) fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
