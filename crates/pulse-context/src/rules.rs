//! Rules are fetched in full, and only ever announced in injected text.

use std::collections::BTreeMap;

use pulse_base::Result;
use pulse_store::knowledge::{Effort, Kind, Status};
use pulse_store::{Record, RepoName};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Pulse;
use crate::text::{Entry, Mark, Section};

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
pub(crate) struct Announcement {
    pub(crate) entry: Entry,
    pub(crate) any_apply: bool,
}

impl Pulse {
    /// The confirmed rules of the project and of `repo`, or else of the current repository. With
    /// `tags`, only those that have one of them.
    pub fn rules(&self, tags: &[String], repo: Option<&str>) -> Result<Rules> {
        let repo = match repo {
            Some(name) => Some(&self.project().repo(name)?.name),
            None => self.repo(),
        };
        let listing = self.project().knowledge().list()?;
        let has_tag =
            |own: &String| tags.iter().any(|tag| tag.trim().to_lowercase() == own.to_lowercase());
        let is_wanted = |record: &Record| {
            (record.kind, record.status) == (Kind::Rule, Status::Confirmed)
                && (tags.is_empty() || record.tags.iter().any(has_tag))
        };
        let (mut applying, other_repos) =
            divide(listing.records.into_iter().filter(is_wanted), repo);
        self.location().check_anchors(&mut applying, Effort::Thorough);
        applying.iter_mut().for_each(|rule| self.abridge(rule));
        let warnings = listing.problems.iter().map(ToString::to_string).collect();
        Ok(Rules { rules: applying.into_iter().map(Rule::from).collect(), other_repos, warnings })
    }

    /// Worded as a fact about the project, since agents distrust hook text that gives orders.
    pub(crate) fn announce_rules(&self) -> Result<Announcement> {
        let (mut applying, others) = divide(self.project().knowledge().rules()?, self.repo());
        let loaded = applying.extract_if(.., |rule| self.reader.file_with(rule).is_some()).count();
        let mut head = match applying.len() {
            0 if loaded > 0 => "No rules apply here beyond those loaded already".to_owned(),
            0 => "No rules apply here".to_owned(),
            1 => "1 rule applies here. context_rules returns it, to be read before planning or editing".to_owned(),
            n => format!("{n} rules apply here. context_rules returns them, to be read before planning or editing"),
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
        Ok(Announcement {
            entry: entry.with_body(&mask_secrets(&names.join("; "))),
            any_apply: !applying.is_empty(),
        })
    }
}

/// Those that apply in `repo`, and how many each other repository has.
fn divide(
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
