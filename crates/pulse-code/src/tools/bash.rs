//! `bash`: runs a shell command.

use std::path::PathBuf;
use std::time::Duration;

use pulse_base::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::Run;
use crate::shell::{Finished, Shell};
use crate::tool::{Access, Action, Effect, ToolError, ToolOutput, Typed};

const DEFAULT_TIMEOUT_MS: u64 = 120_000;
const MAX_TIMEOUT_MS: u64 = 600_000;

/// Run a shell command, with no input. Each call starts afresh, and whatever it leaves running in
/// the background is killed when it returns.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Bash {
    command: String,
    /// In milliseconds: 120000 if left out, and at most 600000.
    timeout: Option<u64>,
    cwd: Option<PathBuf>,
    /// What the command is for, in a few words.
    #[expect(dead_code, reason = "frontends read it from the call")]
    description: Option<String>,
}

impl Typed for Bash {
    const NAME: &str = "bash";
    const ACCESS: Access = Access::AsksPermission;

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let cwd = run.workspace().resolve(self.cwd.unwrap_or_default());
        if !cwd.is_dir() {
            return Err(ToolError(format!("There is no folder {}.", cwd.display())));
        }
        run.permit(&Action::Shell { command: &self.command, cwd: &cwd }).await?;
        let shell = Shell::new(run.workspace(), &self.command, &cwd);
        let finished = execute(shell, self.timeout, run).await?;
        run.notify_effect(&Effect::Ran { command: &self.command, cwd: &cwd, finished: &finished });
        finished.into()
    }
}

pub(crate) async fn execute(
    shell: Shell,
    timeout_ms: Option<u64>,
    run: &Run<'_>,
) -> Result<Finished> {
    let timeout_ms =
        timeout_ms.filter(|ms| *ms > 0).unwrap_or(DEFAULT_TIMEOUT_MS).min(MAX_TIMEOUT_MS);
    // Leave room for the "Exit code" line, so that the output is not clipped a second time.
    let limit = run.engine.limits.tool_output_bytes.saturating_sub(64);
    shell.run(Duration::from_millis(timeout_ms), limit).await
}

impl From<Finished> for ToolOutput {
    fn from(finished: Finished) -> Self {
        if finished.succeeded() { Ok(finished.output) } else { Err(ToolError(finished.report())) }
    }
}
