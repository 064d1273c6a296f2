//! The session map: what an agent is told about the whole system before its first prompt.

use std::collections::BTreeMap;
use std::iter;

use pulse_base::Result;
use pulse_store::{Part, Presence, Relationship, Repo, RepoName};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::indexing::IndexView;
use crate::text::{Budget, Entry, Mark, Section, render, shorten};
use crate::{Pulse, relationships, rules};

/// A repository with more components than this has them counted, and not named.
const MAX_COMPONENTS_NAMED: usize = 40;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    pub text: String,
    pub bytes: usize,
    pub estimated_tokens: usize,
    /// `sessionTokens`.
    pub budget: usize,
    /// Whether the names and mandatory purposes alone are more than the budget.
    pub over_budget: bool,
    #[serde(skip)]
    pub(crate) entries: Vec<Entry>,
}

/// Everything that a map could say.
struct Contents<'a> {
    identity: Entry,
    index_state: Entry,
    /// Each repository, with its language and location.
    repos: Vec<(&'a Repo, String)>,
    parts: Vec<Part>,
    relationships: Vec<Entry>,
    /// The confirmed relationships that are too obvious for an entry of their own.
    inner_dependencies: usize,
    rules: Entry,
    conflicts: Option<Entry>,
}

/// A level of detail. The map uses the highest one that fits.
#[derive(Clone, Copy)]
struct Detail {
    optional_purpose_bytes: usize,
    mandatory_purpose_bytes: usize,
    components: Components,
    relationships: bool,
    /// The rules' names and the state of the index.
    extras: bool,
    locations: bool,
    repos: usize,
}

#[derive(Clone, Copy)]
enum Components {
    /// A line each, with its folder, test command and purpose.
    Described,
    /// One line of folders for each repository.
    Named,
    Omitted,
}

pub(crate) fn build(pulse: &Pulse, view: &IndexView, cap: Budget) -> Result<Map> {
    let budget = Budget::tokens(pulse.settings().session_tokens as usize);
    if budget.in_bytes() == 0 {
        let entries = vec![Entry::new(Section::Project, &identity(pulse))];
        return Ok(Map::new(render(&entries).replace('\n', ""), entries, budget, false));
    }
    let contents = contents(pulse, view, budget)?;
    let first_within = |limit: Budget, details: &mut dyn Iterator<Item = Detail>| {
        details.map(|detail| contents.entries(detail)).find(|entries| limit.holds(&render(entries)))
    };
    let entries = first_within(budget.min(cap), &mut Detail::levels_for_budget())
        .or_else(|| first_within(cap, &mut Detail::levels_for_cap(cap, contents.repos.len())))
        .unwrap_or_default();
    let text = render(&entries);
    let over_budget = !budget.holds(&text);
    Ok(Map::new(text, entries, budget, over_budget))
}

/// The path of a repository's checkout, or a note that it has none.
pub(crate) fn describe_location(pulse: &Pulse, repo: &RepoName) -> String {
    match (pulse.project().presence_of(repo), pulse.location().checkout_of(repo)) {
        (Presence::Present, Some(root)) => root.display().to_string(),
        _ => "not on this machine".to_owned(),
    }
}

fn identity(pulse: &Pulse) -> String {
    let project = pulse.project();
    let id = if project.name() == project.id().as_str() {
        String::new()
    } else {
        format!(" ({})", project.id())
    };
    let here = pulse.repo().map(|repo| format!(", in the repository {repo}")).unwrap_or_default();
    format!(
        "This is the project {}{id}{here}. Pulse's context_search covers all of it.",
        project.name()
    )
}

fn contents<'a>(pulse: &'a Pulse, view: &IndexView, budget: Budget) -> Result<Contents<'a>> {
    let statistics = view.index.repositories();
    let parts = pulse.project().parts();
    let about = |repo: &RepoName| {
        let tests = parts.iter().find(|part| part.repo == *repo).and_then(relationships::tests_of);
        let indexed = statistics.iter().find(|indexed| indexed.name == *repo);
        let language = indexed.and_then(|indexed| indexed.language.clone());
        let owner = pulse
            .project()
            .owner_of(repo)
            .map(|agent| format!("owned by the agent {}", agent.name));
        [language, Some(describe_location(pulse, repo)), tests, owner]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    };
    let index_state = match view.problem {
        Some(_) => "The index is not built yet.".to_owned(),
        None => format!(
            "The index is built (files: {}, knowledge records: {}).",
            statistics.iter().map(|repo| repo.files).sum::<usize>(),
            view.index.knowledge_count()
        ),
    };
    let project = pulse.project();
    let (inner, edges): (Vec<_>, Vec<_>) =
        project.confirmed_relationships()?.into_iter().partition(|edge| {
            edge.kind == "depends-on" && project.repo_of(&edge.from) == project.repo_of(&edge.to)
        });
    Ok(Contents {
        identity: Entry::new(Section::Project, &identity(pulse)),
        index_state: Entry::marked(Section::Project, &index_state, &Mark::new("index")),
        repos: pulse.project().repos().iter().map(|repo| (repo, about(&repo.name))).collect(),
        parts,
        relationships: edges.iter().map(relationship_entry).collect(),
        inner_dependencies: inner.len(),
        rules: rules::summary(pulse)?.entry.cut_to(budget.in_bytes() / 5),
        conflicts: conflicts_entry(pulse)?,
    })
}

/// Such records are left out of every answer, which the agent could not otherwise know.
fn conflicts_entry(pulse: &Pulse) -> Result<Option<Entry>> {
    const MAX_NAMED: usize = 3;
    let files = pulse.project().knowledge().conflicted()?;
    let named =
        files.iter().take(MAX_NAMED).map(|it| pulse.path_from_here(it).display().to_string());
    let more = (files.len() > MAX_NAMED).then(|| format!("and {} more", files.len() - MAX_NAMED));
    let names = named.chain(more).collect::<Vec<_>>().join(", ");
    let line = format!("Knowledge that is left out until its merge conflict is resolved: {names}");
    Ok((!files.is_empty()).then(|| Entry::new(Section::Project, &line)))
}

impl Contents<'_> {
    fn entries(&self, detail: Detail) -> Vec<Entry> {
        let mut entries = vec![self.identity.clone()];
        for (repo, about) in self.repos.iter().take(detail.repos) {
            let line = if detail.locations {
                format!("{} ({about})", repo.name)
            } else {
                repo.name.to_string()
            };
            entries.push(Entry::new(Section::Repositories, &line));
            let bytes = if repo.mandatory && repo.purpose.is_some() {
                detail.mandatory_purpose_bytes
            } else {
                detail.optional_purpose_bytes
            };
            let mut parts = self.parts.iter().filter(|part| part.repo == repo.name);
            let purpose = parts.next().and_then(relationships::purpose_of);
            entries.extend(purpose_entry(repo.name.as_str(), purpose.as_deref(), bytes));
            entries.extend(component_entries(&parts.collect::<Vec<_>>(), detail.components));
        }
        if let more @ 1.. = self.repos.len().saturating_sub(detail.repos) {
            let line = format!("{more} more, which context_relationships lists");
            entries.push(Entry::new(Section::Repositories, &line));
        }
        match self.relationships.len() + self.inner_dependencies {
            count if count > 0 && !detail.relationships => {
                let line = format!("{count} confirmed, which context_relationships returns");
                entries.push(Entry::new(Section::Relationships, &line));
            }
            _ => entries.extend_from_slice(&self.relationships),
        }
        if detail.relationships && self.inner_dependencies > 0 {
            let count = self.inner_dependencies;
            let line = format!(
                "{count} between the packages of one repository, which context_relationships returns"
            );
            entries.push(Entry::new(Section::Relationships, &line));
        }
        match detail.extras {
            true => entries.extend([self.rules.clone(), self.index_state.clone()]),
            false => entries.push(self.rules.cut_to(0)),
        }
        entries.extend(self.conflicts.clone().filter(|_| detail.locations));
        entries
    }
}

/// The entries for the components of one repository.
fn component_entries(components: &[&Part], detail: Components) -> Vec<Entry> {
    let Some(Part { repo, .. }) = components.first() else { return Vec::new() };
    let described = |part: &&Part| {
        let place =
            part.path.as_ref().map_or_else(|| repo.to_string(), |path| format!("{repo}: {path}"));
        let tests =
            relationships::tests_of(part).map(|tests| format!(", {tests}")).unwrap_or_default();
        let purpose = relationships::purpose_of(part)
            .map(|it| format!(": {}", mask_secrets(&it)))
            .unwrap_or_default();
        format!("{} ({place}{tests}){purpose}", part.node.name())
    };
    let lines = match detail {
        Components::Omitted => Vec::new(),
        _ if components.len() > MAX_COMPONENTS_NAMED => {
            vec![format!("{repo} has {}, which context_relationships lists", components.len())]
        }
        Components::Described => components.iter().map(described).collect(),
        Components::Named => vec![format!("{repo}: {}", folders(components))],
    };
    lines.iter().map(|line| Entry::new(Section::Components, line)).collect()
}

/// `apps/{api,web}, worker`
fn folders(components: &[&Part]) -> String {
    let mut by_parent: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for part in components {
        let path = part.path.as_ref().map_or(part.node.name(), |path| path.as_str());
        let (parent, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        by_parent.entry(parent).or_default().push(name);
    }
    let group = |(parent, names): (&str, Vec<&str>)| match parent.is_empty() || names.len() == 1 {
        true => format!("{parent}{}", names.join(", ")),
        false => format!("{parent}{{{}}}", names.join(",")),
    };
    by_parent.into_iter().map(group).collect::<Vec<_>>().join(", ")
}

impl Detail {
    const FULL: Self = Self {
        optional_purpose_bytes: usize::MAX,
        mandatory_purpose_bytes: usize::MAX,
        components: Components::Named,
        relationships: true,
        extras: true,
        locations: true,
        repos: usize::MAX,
    };
    const COUNTS_ONLY: Self =
        Self { optional_purpose_bytes: 0, relationships: false, ..Self::FULL };
    const ESSENTIAL: Self =
        Self { extras: false, components: Components::Omitted, ..Self::COUNTS_ONLY };
    const NAMES: Self = Self { locations: false, ..Self::ESSENTIAL };

    /// The levels to try for `sessionTokens`, fullest first. Names and mandatory purposes stay.
    fn levels_for_budget() -> impl Iterator<Item = Self> {
        let described = [Self { components: Components::Described, ..Self::FULL }];
        let purposes = [usize::MAX, 240, 120, 60, 0]
            .map(|bytes| Self { optional_purpose_bytes: bytes, ..Self::FULL });
        described.into_iter().chain(purposes).chain([
            Self::COUNTS_ONLY,
            Self::ESSENTIAL,
            Self::NAMES,
        ])
    }

    /// A runtime drops nearly all of a text over its cap, so these levels cut names and purposes too.
    fn levels_for_cap(cap: Budget, repos: usize) -> impl Iterator<Item = Self> {
        let decreasing =
            |from: usize| iter::successors(Some(from), |&n| (n > 0).then(|| n - n.div_ceil(4)));
        let purposes = decreasing(cap.in_bytes())
            .map(|bytes| Self { mandatory_purpose_bytes: bytes, ..Self::NAMES });
        let names = decreasing(repos).map(|repos| Self {
            repos,
            mandatory_purpose_bytes: 0,
            ..Self::NAMES
        });
        [Self::ESSENTIAL].into_iter().chain(purposes).chain(names)
    }
}

impl Map {
    fn new(text: String, entries: Vec<Entry>, budget: Budget, over_budget: bool) -> Self {
        let (bytes, estimated_tokens) = (text.len(), Budget::estimate_tokens(&text));
        Self { text, bytes, estimated_tokens, budget: budget.in_tokens(), over_budget, entries }
    }
}

/// Shared by maps and packets: the ledger recognises a repeated entry by its wording.
pub(crate) fn purpose_entry(name: &str, purpose: Option<&str>, bytes: usize) -> Option<Entry> {
    let purpose = shorten(mask_secrets(purpose?).trim(), bytes);
    (!purpose.is_empty()).then(|| Entry::new(Section::Purposes, &format!("{name}: {purpose}")))
}

pub(crate) fn relationship_entry(edge: &Relationship) -> Entry {
    Entry::new(Section::Relationships, &relationships::sentence(edge))
}
