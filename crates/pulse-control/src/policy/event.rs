//! Checking a hook event against a policy without running a hook, for `pulse policy test`.

use std::path::PathBuf;

use pulse_base::{Error, Result};
use pulse_store::Home;
use serde::Deserialize;
use serde_json::Value;

use crate::{Decision, Policy, Request, TaskScope};

#[derive(Deserialize)]
struct Event {
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    cwd: Option<PathBuf>,
}

impl Policy {
    /// `text` is a `PreToolUse` event, as JSON.
    pub fn judge_event(&self, home: &Home, text: &str, project: Option<&str>) -> Result<Decision> {
        pulse_base::check_json_size(text, "the event")?;
        let event: Event = serde_json::from_str(text).map_err(|cause| {
            Error::invalid("event", format!("the event is not a tool call: {cause}"))
        })?;
        let cwd = home.env().absolute(event.cwd.as_deref().unwrap_or(home.env().cwd()));
        let request = Request::of_tool(&event.tool_name, &event.tool_input);
        Ok(self.judge(&request, &TaskScope::around(home, &cwd, project)?))
    }
}
