use pulse_base::Result;
use pulse_context::Pulse;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Get {
    /// An id in square brackets, from a search result or from Pulse's context.
    id: String,
    /// The offset at which the previous page ended.
    offset: Option<usize>,
}

impl Call for Get {
    const NAME: &str = "context_get";
    const DESCRIPTION: &str = "Read a piece of code or a knowledge record in full, by its id.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let page = pulse.get(&self.id, self.offset.unwrap_or(0))?;
        let more = page.next_offset.map(|offset| format!("\n(more follows at offset {offset})"));
        Ok(format!("{}\n{}{}", pulse.headline(&page.hit), page.content, more.unwrap_or_default()))
    }
}
