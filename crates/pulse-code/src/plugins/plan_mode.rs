//! Plan mode: the agent can look at anything and change nothing.

use async_trait::async_trait;
use pulse_base::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::conversation::ToolCall;
use crate::engine::Run;
use crate::plugin::{Denial, Plugin, Verdict};
use crate::provider::ModelCall;
use crate::session::Session;
use crate::tool::Access;

const KEY: &str = "mode";
const INSTRUCTIONS: &str = "\n\nYou are in plan mode: nothing can be changed or run. Study the \
    code, then answer with a plan that names the files to change, the changes, and how to check them.";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "AgentMode")]
pub enum Mode {
    #[default]
    Execute,
    Plan,
}

impl Session {
    pub fn mode(&self) -> Mode {
        self.recall(KEY).unwrap_or_default()
    }

    pub fn set_mode(&self, mode: Mode) -> Result<()> {
        if mode == self.mode() { Ok(()) } else { self.remember(KEY, mode) }
    }
}

pub(super) struct PlanMode {
    /// True for a read-only engine, whatever the session's mode.
    pub(super) always: bool,
}

impl PlanMode {
    fn is_active(&self, run: &Run<'_>) -> bool {
        self.always || run.main_session.mode() == Mode::Plan
    }
}

#[async_trait]
impl Plugin for PlanMode {
    fn name(&self) -> &str {
        "plan-mode"
    }

    async fn before_model_call(&self, run: &Run<'_>, call: &mut ModelCall) -> Verdict {
        if self.is_active(run) {
            call.tools.retain(|tool| tool.access == Access::ReadOnly);
        }
        if run.session.mode() == Mode::Plan {
            call.system_prompt += INSTRUCTIONS;
        }
        Ok(())
    }

    /// Checked again here, because a model can call a tool that it was not offered.
    async fn before_tool_call(&self, run: &Run<'_>, call: &mut ToolCall) -> Verdict {
        let name = &call.name;
        let can_change = run.access_of(name).is_some_and(|access| access != Access::ReadOnly);
        if can_change && self.is_active(run) {
            let reason = format!("plan mode only reads, so `{name}` is off. Describe the change.");
            return Err(Denial(reason));
        }
        Ok(())
    }
}
