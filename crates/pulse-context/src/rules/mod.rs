//! The team's rules. Injected text only summarises them; the agent fetches them with a tool.

mod subject;

use std::collections::BTreeMap;

use pulse_base::Result;
use pulse_base::units::count;
use pulse_store::knowledge::{Effort, Kind, Status};
use pulse_store::{Record, RepoName};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::subject::Subject;
use crate::conversation::ProjectFile;
use crate::text::{Entry, Mark, Section, shorten};
use crate::{Pulse, reader};

/// How much of the summary may go to naming the scopes of other rules.
const MAX_GLOBS_BYTES: usize = 120;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RulesOptions {
    /// Only rules with one of these tags.
    pub tags: Option<Vec<String>>,
    /// This repository's rules, instead of the current one's.
    pub repo: Option<String>,
    /// The rules for these files and folders, instead of those for the working directory.
    pub paths: Option<Vec<String>>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// The project's first, then the repository's.
    pub rules: Vec<Rule>,
    pub other_repos: Vec<OtherRepo>,
    pub other_paths: Vec<OtherPaths>,
    /// What was not looked at, such as a knowledge file that cannot be read.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Rule {
    pub id: String,
    pub title: String,
    pub repo: Option<RepoName>,
    pub tags: Vec<String>,
    /// The globs to which it is scoped, if any.
    pub paths: Vec<String>,
    pub body: String,
    pub caveat: Option<String>,
}

/// A repository with rules of its own.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OtherRepo {
    pub repo: RepoName,
    pub rules: usize,
}

/// Globs with rules of their own, which do not cover what was asked about.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OtherPaths {
    pub paths: Vec<String>,
    pub rules: usize,
}

/// What injected text says about the rules.
pub(crate) struct RulesSummary {
    pub(crate) entry: Entry,
    pub(crate) any_apply: bool,
}

/// The rules that apply to some subjects, and counts of the rest.
struct Partition {
    applying: Vec<Record>,
    other_repos: Vec<OtherRepo>,
    other_paths: Vec<OtherPaths>,
}

pub(crate) fn applicable(pulse: &Pulse, options: &RulesOptions) -> Result<Rules> {
    let repo = match &options.repo {
        Some(name) => Some(&pulse.project().repo(name)?.name),
        None => pulse.repo(),
    };
    let listing = pulse.project().knowledge().list()?;
    let mut warnings: Vec<_> = listing.problems.iter().map(ToString::to_string).collect();
    let mut subjects = Vec::new();
    for path in options.paths.iter().flatten() {
        let named = Subject::named(pulse, path.trim(), repo);
        if named.is_empty() {
            warnings.push(format!("{path} is in no repository of the project, and was ignored"));
        }
        subjects.extend(named);
    }
    if subjects.is_empty() {
        subjects.push(Subject::here(pulse, repo));
    }

    let tags = options.tags.as_deref().unwrap_or_default();
    let has_tag =
        |own: &String| tags.iter().any(|tag| tag.trim().to_lowercase() == own.to_lowercase());
    let is_wanted = |record: &Record| {
        (record.kind, record.status) == (Kind::Rule, Status::Confirmed)
            && (tags.is_empty() || record.tags.iter().any(has_tag))
    };
    let Partition { mut applying, other_repos, other_paths } =
        partition(listing.records.into_iter().filter(is_wanted), &subjects);
    pulse.location().check_anchors(&mut applying, Effort::Thorough);
    for rule in &mut applying {
        reader::replace_if_loaded(pulse, rule);
        let broken = rule.check_paths().err();
        warnings.extend(broken.map(|cause| cause.within(rule.file.display()).to_string()));
    }
    let rules = applying.into_iter().map(Rule::from).collect();
    Ok(Rules { rules, other_repos, other_paths, warnings })
}

/// Worded as a fact about the project, since agents distrust hook text that gives orders.
pub(crate) fn summary(pulse: &Pulse) -> Result<RulesSummary> {
    let Partition { mut applying, other_repos, other_paths } =
        partition(pulse.project().knowledge().rules()?, &[Subject::here(pulse, pulse.repo())]);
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
    if applying.is_empty() && !other_repos.is_empty() {
        head += "; context_rules returns those of other repositories";
    }
    if let scoped @ 1.. = other_paths.iter().map(|other| other.rules).sum::<usize>() {
        let globs: Vec<_> = other_paths.iter().map(|other| other.paths.join(", ")).collect();
        let (rules, globs) = (count(scoped, "rule"), shorten(&globs.join(", "), MAX_GLOBS_BYTES));
        head += &format!(". Given paths, context_rules also has {rules} for {globs}");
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

/// Word of the rules that govern `file`, and that the summary has not announced.
pub(crate) fn notices_for(pulse: &Pulse, rules: &[Record], file: &ProjectFile) -> Vec<Entry> {
    let (here, there) = (Subject::here(pulse, pulse.repo()), Subject::file(file));
    let mut news: Vec<_> = rules
        .iter()
        .filter(|rule| there.is_governed_by(rule) && !here.is_governed_by(rule))
        .collect();
    let Some(root) = pulse.location().checkout_of(&file.repo).filter(|_| !news.is_empty()) else {
        return Vec::new();
    };
    let full = file.path.under(root);
    news.retain(|rule| !reader::loads_on_reading(pulse, &full, rule));

    let path = pulse.path_from_here(&full).display();
    let notice = |rule: &Record| {
        let title = mask_secrets(&rule.title);
        let head =
            format!("\"{title}\" applies to {path}. context_rules returns it, given that path");
        Entry::marked(Section::Rules, &head, &Mark::new(&rule.id))
    };
    news.into_iter().map(notice).collect()
}

fn partition(rules: impl IntoIterator<Item = Record>, subjects: &[Subject]) -> Partition {
    let mut applying = Vec::new();
    let mut by_repo = BTreeMap::<RepoName, usize>::new();
    let mut by_paths = BTreeMap::<Vec<String>, usize>::new();
    for rule in rules {
        let is_nearby = subjects.iter().any(|subject| subject.is_in_repo_of(&rule));
        match rule.repo.clone() {
            _ if subjects.iter().any(|subject| subject.is_governed_by(&rule)) => {
                applying.push(rule)
            }
            Some(repo) if !is_nearby => *by_repo.entry(repo).or_default() += 1,
            _ => *by_paths.entry(rule.paths).or_default() += 1,
        }
    }
    applying.sort_by(|one, other| {
        (&one.repo, &one.title, &one.id).cmp(&(&other.repo, &other.title, &other.id))
    });
    Partition {
        applying,
        other_repos: by_repo.into_iter().map(|(repo, rules)| OtherRepo { repo, rules }).collect(),
        other_paths: by_paths
            .into_iter()
            .map(|(paths, rules)| OtherPaths { paths, rules })
            .collect(),
    }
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
            paths: record.paths,
        }
    }
}
