use pulse_base::Result;
use pulse_context::{Hit, Pulse, SearchRequest};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

const DEFAULT_LIMIT: usize = 8;
/// This many results, with excerpts, stay well below the size at which runtimes truncate output.
const MAX_LIMIT: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Search {
    /// Words, identifiers, an error message or a question.
    query: String,
    /// At most 30; 8 by default.
    limit: Option<usize>,
    /// Only this repository.
    repo: Option<String>,
}

impl Call for Search {
    const NAME: &str = "context_search";
    const DESCRIPTION: &str =
        "Search the code, docs and team knowledge of all the project's repositories.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        let request = SearchRequest { limit, only_repo: self.repo, ..SearchRequest::default() };
        let found = pulse.search(&self.query, &request)?;

        let mut parts: Vec<_> = found.results.iter().map(|hit| entry(hit, pulse)).collect();
        if parts.is_empty() {
            parts.push("Nothing matches. Other words, or an exact identifier, may.".to_owned());
        }
        parts.extend(found.warnings.iter().map(|warning| format!("Note: {warning}")));
        Ok(parts.join("\n\n"))
    }
}

fn entry(hit: &Hit, pulse: &Pulse) -> String {
    let excerpt = hit.excerpt.lines().map(|line| format!("\n  {line}"));
    pulse.headline(hit) + &excerpt.collect::<String>()
}
