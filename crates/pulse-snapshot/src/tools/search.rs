use indexmap::IndexSet;
use pulse_base::Result;
use pulse_index::{Document, Index, Match, Query, SearchOptions};
use pulse_store::{RepoName, RepoPath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::More;
use super::reply::Refusal;
use super::{Filter, Library, Request, position};
use crate::model::{Record, Summary};

const MAX_QUERY_BYTES: usize = 256;
const MAX_QUERY_TERMS: usize = 8;
const MAX_RESULTS: usize = 5;
const MAX_EXCERPT_BYTES: usize = 384;
/// How many of the best records are counted and can be paged through.
const WINDOW: usize = 30;
/// A provider or target sieves the ranking afterwards, so more of it is needed.
const SIEVED_WINDOW: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Search {
    /// Up to eight words.
    query: String,
    /// Such as doc, source, knowledge or example.
    category: Option<String>,
    /// 1 to 5.
    limit: Option<i64>,
    /// The nextOffset of the reply before.
    offset: Option<i64>,
    #[serde(flatten)]
    filter: Filter,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Answer {
    results: Vec<Hit>,
    total_matches: usize,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit {
    #[serde(flatten)]
    summary: Summary,
    excerpt: String,
    excerpt_truncated: bool,
    /// In thousandths, since clients of this contract expect an integer.
    score: i32,
}

impl Request for Search {
    const NAME: &str = "pulse.search";
    const DESCRIPTION: &str = "Search the snapshot's documents, source, knowledge and examples.";
    type Answer = Answer;

    fn answer(self, library: &Library) -> Result<Answer, Refusal> {
        let limit = self.checked_limit()?;
        self.check_query()?;
        self.filter.check(library)?;
        let sieved = self.filter.provider.is_some() || self.filter.target.is_some();
        let window = if sieved { SIEVED_WINDOW } else { WINDOW };

        let records = &library.snapshot.contents.records;
        let found: Vec<_> = (library.finder.find(&self.query, self.category.as_deref(), window)?)
            .into_iter()
            .filter_map(|found| Some((records.get(Finder::position_of(&found)?)?, found)))
            .filter(|(record, _)| self.filter.admits(&record.summary.applicability))
            .take(WINDOW)
            .collect();
        let offset = position(self.offset, found.len())?;
        let results: Vec<_> = found[offset..].iter().take(limit).map(hit).collect();
        let more = More::after(offset + results.len(), found.len());
        Ok(Answer { results, total_matches: found.len(), more })
    }
}

impl Search {
    fn checked_limit(&self) -> Result<usize, Refusal> {
        let limit = self.limit.map_or(Ok(MAX_RESULTS), usize::try_from).ok();
        let limit = limit.filter(|limit| (1..=MAX_RESULTS).contains(limit));
        limit.ok_or_else(|| Refusal::invalid(format!("limit must be 1 to {MAX_RESULTS}")))
    }

    fn check_query(&self) -> Result<(), Refusal> {
        let terms = self.query.split_whitespace().count();
        if self.query.len() <= MAX_QUERY_BYTES && (1..=MAX_QUERY_TERMS).contains(&terms) {
            return Ok(());
        }
        Err(Refusal::invalid(format!(
            "query must have 1 to {MAX_QUERY_TERMS} words and at most {MAX_QUERY_BYTES} bytes"
        )))
    }
}

fn hit((record, found): &(&Record, Match)) -> Hit {
    let mut excerpt = found.passage.text_of(found.focus);
    excerpt.truncate(excerpt.floor_char_boundary(MAX_EXCERPT_BYTES));
    Hit {
        summary: record.summary.clone(),
        excerpt_truncated: excerpt.trim() != record.content.trim(),
        excerpt,
        score: (found.score * 1000.0).round() as i32,
    }
}

/// Pulse's own index over the records. A category stands in it as a repository, which lets the
/// index filter by it, and a record as a file in a folder named by its position.
pub(super) struct Finder {
    index: Index,
    categories: IndexSet<String>,
}

impl Finder {
    pub(super) fn new(records: &[Record]) -> Result<Self> {
        let mut categories = IndexSet::new();
        let mut documents = Vec::with_capacity(records.len());
        for (position, Record { summary, content }) in records.iter().enumerate() {
            let (category, _) = categories.insert_full(summary.category.clone());
            let path = RepoPath::new(format!("{position}/{}", summary.source.path))?;
            // A note's title stands in its frontmatter, and so is no part of its content.
            let text = match summary.category.as_str() {
                "knowledge" => format!("# {}\n\n{content}", summary.title),
                _ => content.clone(),
            };
            documents.push(Document { repo: repo_of(category)?, path, text });
        }
        Ok(Self { index: Index::in_memory(&documents, &[])?, categories })
    }

    fn find(
        &self,
        query: &str,
        category: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Match>, Refusal> {
        let category = category.map(|category| self.category(category)).transpose()?;
        let search = || {
            let only_repo = category.map(repo_of).transpose()?;
            let options =
                SearchOptions { limit, one_per_file: true, only_repo, ..SearchOptions::default() };
            self.index.search(&Query::new(query, &[]), &options)
        };
        search().map_err(|error| Refusal::invalid(error.message))
    }

    fn category(&self, name: &str) -> Result<usize, Refusal> {
        self.categories.get_index_of(name).ok_or_else(|| {
            let known: Vec<_> = self.categories.iter().map(String::as_str).collect();
            Refusal::invalid(format!("category must be one of: {}", known.join(", ")))
        })
    }

    fn position_of(found: &Match) -> Option<usize> {
        found.passage.path.as_ref()?.as_str().split_once('/')?.0.parse().ok()
    }
}

fn repo_of(category: usize) -> Result<RepoName> {
    RepoName::new(format!("c{category}"))
}
