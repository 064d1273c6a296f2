//! `clarify`: asks the user a question.

use std::time::Duration;

use tokio::time::timeout;

use crate::engine::Run;
use crate::frontend::Question;
use crate::tool::{ToolError, ToolOutput, Typed};

const DEFAULT_TIMEOUT_MS: u64 = 600_000;

impl Typed for Question {
    const NAME: &str = "clarify";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let time_limit =
            Duration::from_millis(self.timeout.filter(|ms| *ms > 0).unwrap_or(DEFAULT_TIMEOUT_MS));
        let answer = timeout(time_limit, run.frontend.clarify(&self)).await.ok().flatten();
        let default = self
            .default_answer
            .map(|default| format!("No answer came, so the default stands: {default}"));
        let answer = answer.filter(|answer| !answer.trim().is_empty()).or(default);
        answer.ok_or_else(|| ToolError::new("No answer came. Decide, and say what you assumed."))
    }
}
