//! The hook's answer, and how each host wants it written.

use serde_json::{Map, Value, json};

use crate::adapter::Dialect;

/// There is no way to say "allow", which would skip the user's own permission check.
#[derive(Debug, Default)]
pub(super) struct Reply {
    /// For the model.
    pub(super) context: Option<String>,
    /// For the user.
    pub(super) notice: Option<String>,
    /// Why a tool must not run.
    pub(super) denial: Option<String>,
}

impl Reply {
    pub(super) fn context(text: String) -> Self {
        Self { context: Some(text).filter(|text| !text.is_empty()), ..Self::default() }
    }

    /// `None` when there is nothing to say.
    pub(super) fn render(self, dialect: Dialect, event: &str) -> Option<String> {
        let (mut top, mut specific) = (Map::new(), Map::new());
        let flat = dialect == Dialect::Flat;
        // A denial can be owed for input so broken that its event is unknown.
        let event = if self.denial.is_some() { "PreToolUse" } else { event };
        match self.context {
            Some(text) if flat => set(&mut top, "context", text),
            Some(text) => set(&mut specific, "additionalContext", text),
            None => {}
        }
        match self.denial {
            Some(reason) if dialect == Dialect::Claude => {
                set(&mut specific, "permissionDecision", "deny");
                set(&mut specific, "permissionDecisionReason", reason);
            }
            Some(reason) => {
                set(&mut top, "decision", if flat { "block" } else { "deny" });
                set(&mut top, "reason", reason);
            }
            None => {}
        }
        if let Some(notice) = self.notice {
            set(&mut top, if flat { "notice" } else { "systemMessage" }, notice);
        }
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".to_owned(), json!(event));
            set(&mut top, "hookSpecificOutput", specific);
        }
        (!top.is_empty()).then(|| format!("{}\n", Value::Object(top)))
    }
}

fn set(map: &mut Map<String, Value>, key: &str, value: impl Into<Value>) {
    map.insert(key.to_owned(), value.into());
}
