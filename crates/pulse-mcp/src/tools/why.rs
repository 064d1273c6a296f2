use pulse_base::Result;
use pulse_context::{Commit, Pulse};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, indented};

const DEFAULT_LIMIT: usize = 6;
const MAX_LIMIT: usize = 15;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Why {
    /// A symbol, PATH, PATH:LINE, PATH:START-END, or a question.
    target: String,
    /// The most commits: at most 15; 6 by default.
    limit: Option<usize>,
}

impl Call for Why {
    const NAME: &str = "context_why";
    const DESCRIPTION: &str = "The commits that shaped some code, with their messages, files and \
        team knowledge. Given a question, finds how a similar change was made before.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let why =
            pulse.why(&self.target, self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT), None)?;
        let mut parts = Vec::from_iter(why.target.as_ref().map(|hit| pulse.headline(hit)));
        parts.extend(why.knowledge.iter().map(|hit| pulse.headline(hit) + &indented(&hit.excerpt)));
        parts.extend(why.commits.iter().map(describe));
        parts.extend(why.commits.is_empty().then(|| "No commit was found.".to_owned()));
        parts.extend(why.warnings.iter().map(|warning| format!("Note: {warning}")));
        Ok(parts.join("\n\n"))
    }
}

fn describe(commit: &Commit) -> String {
    let Commit { repo, author, message, .. } = commit;
    let (hash, day) = (commit.short_hash(), commit.day());
    format!(
        "{repo}: commit {hash}, {day}, {author}{}\n  Files: {}",
        indented(message),
        commit.list_files()
    )
}
