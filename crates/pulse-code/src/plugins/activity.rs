//! Records the agent's commands and edits in the user's activity, as other runtimes' hooks do.

use std::sync::Arc;

use async_trait::async_trait;
use pulse_base::{Code, Result};
use pulse_context::{Pulse, Selection, is_paused};

use crate::engine::Run;
use crate::plugin::Plugin;
use crate::shell::Ending;
use crate::tool::Effect;
use crate::workspace::AgentWorkspace;

pub(super) struct Activity(pub(super) Arc<AgentWorkspace>);

impl Activity {
    fn record(&self, effect: &Effect<'_>) -> Result<()> {
        let selection = Selection { project: self.0.project_id().map(Into::into), repo: None };
        match *effect {
            Effect::Wrote { path } => {
                Pulse::open(&self.0.env, &selection)?.activity().record_agent_edit(path)
            }
            Effect::Ran { command, cwd, finished } => {
                let Ending::Exited(status) = finished.ending else { return Ok(()) };
                let mut output = finished.output.clone();
                self.0.withhold_keys(&mut output);
                let pulse = Pulse::open(&self.0.env.with_cwd(cwd), &selection)?;
                let duration = Some(finished.duration);
                pulse.activity().record_agent_command(command, status, &output, duration)
            }
        }
    }
}

#[async_trait]
impl Plugin for Activity {
    fn name(&self) -> &str {
        "activity"
    }

    fn on_effect(&self, run: &Run<'_>, effect: &Effect<'_>) {
        // Skip task runs: their checks often fail at first, and would be mistaken for the user's
        // own failures.
        if self.0.location.is_none() || self.0.is_confined() || is_paused(&self.0.home) {
            return;
        }
        if let Err(error) = self.record(effect)
            && error.code != Code::NoProject
        {
            run.warn(error.within("activity is not being recorded"));
        }
    }
}
