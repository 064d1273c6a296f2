//! The session map: what an agent is told about the whole system before its first prompt.

use std::iter;

use pulse_base::Result;
use pulse_store::{Presence, Relationship, Repo, RepoName};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::indexing::IndexView;
use crate::text::{Budget, Entry, Mark, Section, render, shorten};
use crate::{Pulse, relationships, rules};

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
    relationships: Vec<Entry>,
    rules: Entry,
    conflicts: Option<Entry>,
}

/// A level of detail. The map uses the highest one that fits.
#[derive(Clone, Copy)]
struct Detail {
    optional_purpose_bytes: usize,
    mandatory_purpose_bytes: usize,
    relationships: bool,
    /// The rules' names and the state of the index.
    extras: bool,
    locations: bool,
    repos: usize,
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
    let about = |repo: &RepoName| {
        let indexed = statistics.iter().find(|indexed| indexed.name == *repo);
        let language = indexed.and_then(|indexed| indexed.language.clone());
        let owner = pulse
            .project()
            .owner_of(repo)
            .map(|agent| format!("owned by the agent {}", agent.name));
        [language, Some(describe_location(pulse, repo)), owner]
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
    let edges = pulse.project().confirmed_relationships()?;
    Ok(Contents {
        identity: Entry::new(Section::Project, &identity(pulse)),
        index_state: Entry::marked(Section::Project, &index_state, &Mark::new("index")),
        repos: pulse.project().repos().iter().map(|repo| (repo, about(&repo.name))).collect(),
        relationships: edges.iter().map(relationship_entry).collect(),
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
            let bytes = if repo.mandatory {
                detail.mandatory_purpose_bytes
            } else {
                detail.optional_purpose_bytes
            };
            entries.extend(purpose_entry(repo.name.as_str(), repo.purpose.as_deref(), bytes));
        }
        if let more @ 1.. = self.repos.len().saturating_sub(detail.repos) {
            let line = format!("{more} more, which context_relationships lists");
            entries.push(Entry::new(Section::Repositories, &line));
        }
        match self.relationships.len() {
            count if count > 0 && !detail.relationships => {
                let line = format!("{count} confirmed, which context_relationships returns");
                entries.push(Entry::new(Section::Relationships, &line));
            }
            _ => entries.extend_from_slice(&self.relationships),
        }
        match detail.extras {
            true => entries.extend([self.rules.clone(), self.index_state.clone()]),
            false => entries.push(self.rules.cut_to(0)),
        }
        entries.extend(self.conflicts.clone().filter(|_| detail.locations));
        entries
    }
}

impl Detail {
    const FULL: Self = Self {
        optional_purpose_bytes: usize::MAX,
        mandatory_purpose_bytes: usize::MAX,
        relationships: true,
        extras: true,
        locations: true,
        repos: usize::MAX,
    };
    const COUNTS_ONLY: Self =
        Self { optional_purpose_bytes: 0, relationships: false, ..Self::FULL };
    const ESSENTIAL: Self = Self { extras: false, ..Self::COUNTS_ONLY };
    const NAMES: Self = Self { locations: false, ..Self::ESSENTIAL };

    /// The levels to try for `sessionTokens`, fullest first. Names and mandatory purposes stay.
    fn levels_for_budget() -> impl Iterator<Item = Self> {
        let purposes = [usize::MAX, 240, 120, 60, 0]
            .map(|bytes| Self { optional_purpose_bytes: bytes, ..Self::FULL });
        purposes.into_iter().chain([Self::COUNTS_ONLY, Self::ESSENTIAL, Self::NAMES])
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
