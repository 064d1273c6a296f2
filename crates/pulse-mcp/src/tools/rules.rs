use pulse_base::Result;
use pulse_context::{Pulse, Rule};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Rules {
    /// Only rules with one of these tags.
    tags: Option<Vec<String>>,
    /// A repository other than the current one.
    repo: Option<String>,
}

impl Call for Rules {
    const NAME: &str = "context_rules";
    const DESCRIPTION: &str = "The team's rules for the project and the current repository, in \
        full. They are meant to be read before planning or editing.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let tags = self.tags.unwrap_or_default();
        let found = pulse.rules(&tags, self.repo.as_deref())?;

        let mut parts: Vec<_> = found.rules.iter().map(in_full).collect();
        if parts.is_empty() {
            let none =
                if tags.is_empty() { "No rules apply here." } else { "No rule has those tags." };
            parts.push(none.to_owned());
        }
        if !found.other_repos.is_empty() {
            let others =
                found.other_repos.iter().map(|other| format!("{} ({})", other.repo, other.rules));
            let others = others.collect::<Vec<_>>().join(", ");
            parts.push(format!("Other repositories have rules of their own (pass repo): {others}"));
        }
        parts.extend(found.warnings.iter().map(|warning| format!("Note: {warning}")));
        Ok(parts.join("\n\n"))
    }
}

fn in_full(rule: &Rule) -> String {
    let scope = rule.repo.as_ref().map_or("project", |repo| repo.as_str());
    let labels: Vec<_> = [scope]
        .into_iter()
        .chain(rule.tags.iter().chain(&rule.caveat).map(String::as_str))
        .collect();
    format!("## {} ({})\n{}", rule.title, labels.join("; "), rule.body.trim())
}
