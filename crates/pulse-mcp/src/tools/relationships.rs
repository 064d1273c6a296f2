use pulse_base::Result;
use pulse_context::Pulse;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Relationships {
    /// A repository or component: api, repo:api or component:tokens. All by default.
    of: Option<String>,
}

impl Call for Relationships {
    const NAME: &str = "context_relationships";
    const DESCRIPTION: &str = "How the project's repositories and components depend on each other, what each is for, and how to test it.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        pulse.describe_relationships(self.of.as_deref())
    }
}
