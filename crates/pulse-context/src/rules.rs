//! The team's rules. Injected text only summarises them; the agent fetches them with a tool.

use std::collections::BTreeMap;

use pulse_base::Result;
use pulse_store::knowledge::{Effort, Kind, Status};
use pulse_store::{Record, RepoName};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{Entry, Mark, Section};
use crate::{Pulse, reader};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// The project's first, then the repository's.
    pub rules: Vec<Rule>,
    pub other_repos: Vec<OtherRepo>,
    /// Knowledge files that cannot be read, any of which might be a rule.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Rule {
    pub id: String,
    pub title: String,
    pub repo: Option<RepoName>,
    pub tags: Vec<String>,
    pub body: String,
    pub caveat: Option<String>,
}

/// A repository with rules of its own.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OtherRepo {
    pub repo: RepoName,
    pub rules: usize,
}

/// What injected text says about the rules.
pub(crate) struct RulesSummary {
    pub(crate) entry: Entry,
    pub(crate) any_apply: bool,
}

/// The confirmed rules of the project and of `repo`, or else of the current repository. With
/// `tags`, only those that have one of them.
pub(crate) fn applicable(pulse: &Pulse, tags: &[String], repo: Option<&str>) -> Result<Rules> {
    let repo = match repo {
        Some(name) => Some(&pulse.project().repo(name)?.name),
        None => pulse.repo(),
    };
    let listing = pulse.project().knowledge().list()?;
    let has_tag =
        |own: &String| tags.iter().any(|tag| tag.trim().to_lowercase() == own.to_lowercase());
    let is_wanted = |record: &Record| {
        (record.kind, record.status) == (Kind::Rule, Status::Confirmed)
            && (tags.is_empty() || record.tags.iter().any(has_tag))
    };
    let (mut applying, other_repos) =
        partition_by_repo(listing.records.into_iter().filter(is_wanted), repo);
    pulse.location().check_anchors(&mut applying, Effort::Thorough);
    applying.iter_mut().for_each(|rule| reader::replace_if_loaded(pulse, rule));
    let warnings = listing.problems.iter().map(ToString::to_string).collect();
    Ok(Rules { rules: applying.into_iter().map(Rule::from).collect(), other_repos, warnings })
}

/// Worded as a fact about the project, since agents distrust hook text that gives orders.
pub(crate) fn summary(pulse: &Pulse) -> Result<RulesSummary> {
    let (mut applying, others) =
        partition_by_repo(pulse.project().knowledge().rules()?, pulse.repo());
    let loaded = applying.extract_if(.., |rule| pulse.reader.file_with(rule).is_some()).count();
    let mut head = match applying.len() {
        0 if loaded > 0 => "No rules apply here beyond those loaded already".to_owned(),
        0 => "No rules apply here".to_owned(),
        1 => "1 rule applies here. context_rules returns it, to be read before planning or editing"
            .to_owned(),
        n => format!(
            "{n} rules apply here. context_rules returns them, to be read before planning or editing"
        ),
    };
    if applying.is_empty() && !others.is_empty() {
        head += "; context_rules returns those of other repositories";
    }
    let content: String = applying
        .iter()
        .map(|rule| format!("{}\0{}\0{:?}\0", rule.title, rule.body, rule.tags))
        .collect();
    let names: Vec<_> = applying.iter().map(name_with_tags).collect();
    let entry = Entry::marked(Section::Rules, &head, &Mark::revised("rules", &content));
    Ok(RulesSummary {
        entry: entry.with_body(&mask_secrets(&names.join("; "))),
        any_apply: !applying.is_empty(),
    })
}

/// The rules that apply in `repo`, and the number of rules in each other repository.
fn partition_by_repo(
    rules: impl IntoIterator<Item = Record>,
    repo: Option<&RepoName>,
) -> (Vec<Record>, Vec<OtherRepo>) {
    let mut applying = Vec::new();
    let mut others = BTreeMap::<RepoName, usize>::new();
    for rule in rules {
        match &rule.repo {
            Some(own) if Some(own) != repo => *others.entry(own.clone()).or_default() += 1,
            _ => applying.push(rule),
        }
    }
    applying.sort_by(|one, other| {
        (&one.repo, &one.title, &one.id).cmp(&(&other.repo, &other.title, &other.id))
    });
    (applying, others.into_iter().map(|(repo, rules)| OtherRepo { repo, rules }).collect())
}

fn name_with_tags(rule: &Record) -> String {
    match rule.tags.as_slice() {
        [] => format!("\"{}\"", rule.title),
        tags => format!("\"{}\" ({})", rule.title, tags.join(", ")),
    }
}

impl From<Record> for Rule {
    fn from(record: Record) -> Self {
        Self {
            caveat: record.caveat(),
            title: mask_secrets(&record.title).into_owned(),
            body: mask_secrets(&record.body).into_owned(),
            id: record.id,
            repo: record.repo,
            tags: record.tags,
        }
    }
}
