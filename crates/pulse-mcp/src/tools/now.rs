use pulse_base::Result;
use pulse_context::Pulse;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Now {}

impl Call for Now {
    const NAME: &str = "context_now";
    const DESCRIPTION: &str = "What the developer is doing now: failing commands with their \
        output, the open and changed files, recent commits, and the code and knowledge about them.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        Ok(pulse.activity().now()?.text)
    }
}
