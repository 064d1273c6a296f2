use pulse_base::{Error, Result};
use pulse_context::{Pulse, Rule, RulesOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

/// Below the size at which clients cut a result short, or save it to a file.
const PAGE_BYTES: usize = 16_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Rules {
    /// The files or folders that you will work on.
    paths: Option<Vec<String>>,
    /// Only rules with one of these tags.
    tags: Option<Vec<String>>,
    /// A repository other than the current one.
    repo: Option<String>,
    /// Where the page before ended.
    offset: Option<usize>,
}

impl Call for Rules {
    const NAME: &str = "context_rules";
    const DESCRIPTION: &str = "The team's rules for some paths, or else for the working directory, \
        in full. They are meant to be read before planning or editing.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let Self { paths, tags, repo, offset } = self;
        let is_filtered = tags.as_ref().is_some_and(|tags| !tags.is_empty());
        let found = pulse.rules(&RulesOptions { tags, repo, paths })?;

        let mut parts: Vec<_> = found.rules.iter().map(in_full).collect();
        if parts.is_empty() {
            let none = if is_filtered { "No rule has those tags." } else { "No rules apply here." };
            parts.push(none.to_owned());
        }
        let paths = found.other_paths.iter().map(|other| (other.paths.join(", "), other.rules));
        parts.extend(counted("Other paths have rules of their own (pass paths)", "; ", paths));
        let repos = found.other_repos.iter().map(|other| (other.repo.to_string(), other.rules));
        parts.extend(counted(
            "Other repositories have rules of their own (pass repo)",
            ", ",
            repos,
        ));
        parts.extend(found.warnings.iter().map(|warning| format!("Note: {warning}")));
        page(&parts.join("\n\n"), offset.unwrap_or(0))
    }
}

fn in_full(rule: &Rule) -> String {
    let scope = rule.repo.as_ref().map_or("project", |repo| repo.as_str());
    let others = rule.paths.iter().chain(&rule.tags).chain(&rule.caveat);
    let labels: Vec<_> = [scope].into_iter().chain(others.map(String::as_str)).collect();
    format!("## {} ({})\n{}", rule.title, labels.join("; "), rule.body.trim())
}

fn counted(
    lead: &str,
    separator: &str,
    counts: impl Iterator<Item = (String, usize)>,
) -> Option<String> {
    let counts: Vec<_> = counts.map(|(name, rules)| format!("{name} ({rules})")).collect();
    (!counts.is_empty()).then(|| format!("{lead}: {}", counts.join(separator)))
}

/// A page ends before a heading if one is in its second half, or else at the end of a line.
fn page(text: &str, offset: usize) -> Result<String> {
    let rest = text.get(offset..).ok_or_else(|| {
        Error::invalid("offset", format!("offset {offset} is not the start of a page"))
            .hint("pass the offset that the page before gave, with the same other arguments")
    })?;
    if rest.len() <= PAGE_BYTES {
        return Ok(rest.to_owned());
    }
    let most = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
    let line_end =
        ["\n## ", "\n"].iter().find_map(|at| most.rfind(at).filter(|&end| end > PAGE_BYTES / 2));
    let end = line_end.map_or(most.len(), |end| end + 1);
    let (left, next) = (rest.len() - end, offset + end);
    Ok(format!("{}\n({left} more bytes follow at offset {next})", &rest[..end]))
}
