//! The session map: what an agent is told about the whole system before its first prompt.

use std::iter;

use pulse_base::Result;
use pulse_store::{Presence, Relationship, Repo, RepoName};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::indexing::View;
use crate::text::{Budget, Entry, Mark, Section, render, shorten};
use crate::{Pulse, relationships};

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
struct Material<'a> {
    identity: Entry,
    index_state: Entry,
    /// Each repository, with its language and location.
    repos: Vec<(&'a Repo, String)>,
    relationships: Vec<Entry>,
    rules: Entry,
}

/// How much of it one map says.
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

impl Pulse {
    /// The map within `sessionTokens` if it can be, and within the client's `cap` always.
    pub fn map(&self, cap: Budget) -> Result<Map> {
        self.map_of(&self.view()?, cap)
    }

    pub(crate) fn map_of(&self, view: &View, cap: Budget) -> Result<Map> {
        let budget = Budget::tokens(self.settings().session_tokens as usize);
        if budget.in_bytes() == 0 {
            let entries = vec![Entry::new(Section::Project, &self.identity())];
            return Ok(Map::new(render(&entries).replace('\n', ""), entries, budget, false));
        }
        let material = self.material(view, budget)?;
        let first_within = |limit: Budget, details: &mut dyn Iterator<Item = Detail>| {
            details
                .map(|detail| material.entries(detail))
                .find(|entries| limit.holds(&render(entries)))
        };
        let entries = first_within(budget.min(cap), &mut Detail::giving_way_to_budget())
            .or_else(|| {
                first_within(cap, &mut Detail::giving_way_to_cap(cap, material.repos.len()))
            })
            .unwrap_or_default();
        let text = render(&entries);
        let over_budget = !budget.holds(&text);
        Ok(Map::new(text, entries, budget, over_budget))
    }

    /// Where a repository is, as seen from here.
    pub(crate) fn whereabouts(&self, repo: &RepoName) -> String {
        match (self.project().presence_of(repo), self.location().checkout_of(repo)) {
            (Presence::Present, Some(root)) => root.display().to_string(),
            _ => "not on this machine".to_owned(),
        }
    }

    fn identity(&self) -> String {
        let project = self.project();
        let id = if project.name() == project.id().as_str() {
            String::new()
        } else {
            format!(" ({})", project.id())
        };
        let here =
            self.repo().map(|repo| format!(", in the repository {repo}")).unwrap_or_default();
        format!(
            "This is the project {}{id}{here}. Pulse's context_search covers all of it.",
            project.name()
        )
    }

    fn material(&self, view: &View, budget: Budget) -> Result<Material<'_>> {
        let statistics = view.index.repositories();
        let about = |repo: &RepoName| {
            let indexed = statistics.iter().find(|indexed| indexed.name == *repo);
            let language = indexed.and_then(|indexed| indexed.language.clone());
            let owner = self
                .project()
                .owner_of(repo)
                .map(|agent| format!("owned by the agent {}", agent.name));
            [language, Some(self.whereabouts(repo)), owner]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", ")
        };
        let index_state = match view.gap {
            Some(_) => "The index is not built yet.".to_owned(),
            None => format!(
                "The index is built (files: {}, knowledge records: {}).",
                statistics.iter().map(|repo| repo.files).sum::<usize>(),
                view.index.knowledge_count()
            ),
        };
        let edges = self.project().confirmed_relationships()?;
        Ok(Material {
            identity: Entry::new(Section::Project, &self.identity()),
            index_state: Entry::marked(Section::Project, &index_state, &Mark::new("index")),
            repos: self.project().repos().iter().map(|repo| (repo, about(&repo.name))).collect(),
            relationships: edges.iter().map(relationship_entry).collect(),
            rules: self.announce_rules()?.entry.cut_to(budget.in_bytes() / 5),
        })
    }
}

impl Material<'_> {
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
    const POINTING: Self = Self { optional_purpose_bytes: 0, relationships: false, ..Self::FULL };
    const ESSENTIAL: Self = Self { extras: false, ..Self::POINTING };
    const NAMES: Self = Self { locations: false, ..Self::ESSENTIAL };

    /// From most to least. Names and mandatory purposes stay whole.
    fn giving_way_to_budget() -> impl Iterator<Item = Self> {
        let purposes = [usize::MAX, 240, 120, 60, 0]
            .map(|bytes| Self { optional_purpose_bytes: bytes, ..Self::FULL });
        purposes.into_iter().chain([Self::POINTING, Self::ESSENTIAL, Self::NAMES])
    }

    /// Past its cap a client shows the model nearly nothing, so here even those give way.
    fn giving_way_to_cap(cap: Budget, repos: usize) -> impl Iterator<Item = Self> {
        let dwindling =
            |from: usize| iter::successors(Some(from), |&n| (n > 0).then(|| n - n.div_ceil(4)));
        let purposes = dwindling(cap.in_bytes())
            .map(|bytes| Self { mandatory_purpose_bytes: bytes, ..Self::NAMES });
        let names =
            dwindling(repos).map(|repos| Self { repos, mandatory_purpose_bytes: 0, ..Self::NAMES });
        [Self::ESSENTIAL].into_iter().chain(purposes).chain(names)
    }
}

impl Map {
    fn new(text: String, entries: Vec<Entry>, budget: Budget, over_budget: bool) -> Self {
        let (bytes, estimated_tokens) = (text.len(), Budget::estimate_tokens(&text));
        Self { text, bytes, estimated_tokens, budget: budget.in_tokens(), over_budget, entries }
    }
}

/// Maps and packets word these alike, which is how the ledger knows them for the same.
pub(crate) fn purpose_entry(name: &str, purpose: Option<&str>, bytes: usize) -> Option<Entry> {
    let purpose = shorten(mask_secrets(purpose?).trim(), bytes);
    (!purpose.is_empty()).then(|| Entry::new(Section::Purposes, &format!("{name}: {purpose}")))
}

pub(crate) fn relationship_entry(edge: &Relationship) -> Entry {
    Entry::new(Section::Relationships, &relationships::sentence(edge))
}
