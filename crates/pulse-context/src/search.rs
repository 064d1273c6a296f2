//! An explicit search, as `pulse search` and `context_search` run it.

use pulse_base::{Error, Result};
use pulse_index::{Kind, Match, Query, SearchOptions};
use pulse_store::Record;
use pulse_store::knowledge::Effort;
use schemars::JsonSchema;
use serde::Serialize;

use crate::semantic::Access;
use crate::{Hit, OnProgress, Pulse};

const MAX_LIMIT: usize = 1_000;
const MAX_QUERY_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct SearchRequest<'a> {
    pub limit: usize,
    /// Only the best hit of each file.
    pub files: bool,
    pub only_repo: Option<String>,
    /// Match words only, without the embedding model.
    pub lexical: bool,
    /// If set, the search waits for a first index to be built, and reports its progress here.
    pub progress: Option<OnProgress<'a>>,
}

impl Default for SearchRequest<'_> {
    fn default() -> Self {
        Self { limit: 10, files: false, only_repo: None, lexical: false, progress: None }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SearchResults {
    pub mode: Mode,
    pub results: Vec<Hit>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Hybrid,
    Lexical,
}

pub(crate) fn search(pulse: &Pulse, text: &str, request: &SearchRequest) -> Result<SearchResults> {
    request.check(text)?;
    let mut options = search_options(pulse, request.limit);
    options.one_per_file = request.files;
    if let Some(name) = &request.only_repo {
        options.only_repo = Some(pulse.project().repo(name)?.name.clone());
    }

    let mut warnings = Vec::from_iter(pulse.refresher().catch_up(request.progress));
    let view = pulse.indexer().view()?;
    warnings.extend(view.problem.as_ref().map(|problem| problem.error().to_string()));
    warnings.extend(absent_repositories(pulse));
    let mut mode = Mode::Lexical;
    match (!request.lexical).then(|| pulse.embeddings().neighbours(&view.index, text, Access::Load))
    {
        Some(Ok(nearest)) => (mode, options.nearest) = (Mode::Hybrid, nearest),
        Some(Err(cause)) => warnings.push(cause.to_string()),
        None => {}
    }

    let matches = view.index.search(&Query::new(text, &pulse.settings().stopwords), &options)?;
    let results = matches.iter().filter_map(|found| to_hit(pulse, found)).collect();
    Ok(SearchResults { mode, results, warnings })
}

pub(crate) fn search_options(pulse: &Pulse, limit: usize) -> SearchOptions {
    SearchOptions {
        limit,
        viewpoint: pulse.viewpoint(),
        current_repo: pulse.repo().cloned(),
        deprioritise: pulse.settings().deprioritise.clone(),
        boosts: pulse.activity().heat_boosts(),
        ..SearchOptions::default()
    }
}

/// A record as it is now, with its anchors checked. `None` if it has gone, is superseded or
/// cannot be read.
pub(crate) fn deliverable_record(pulse: &Pulse, id: &str, effort: Effort) -> Option<Record> {
    let mut record = pulse.project().knowledge().find(id).ok()?.filter(Record::is_deliverable)?;
    pulse.location().check_anchors([&mut record], effort);
    Some(record)
}

/// `None` for a record that has been deleted or superseded since it was indexed.
fn to_hit(pulse: &Pulse, found: &Match) -> Option<Hit> {
    if found.passage.kind != Kind::Knowledge {
        return Some(Hit::of_match(found));
    }
    let record = deliverable_record(pulse, &found.passage.id, Effort::Thorough)?;
    Some(Hit { score: Some(found.score), ..Hit::of_record(&record) })
}

fn absent_repositories(pulse: &Pulse) -> impl Iterator<Item = String> {
    let project = pulse.project();
    let absent =
        project.repos().iter().filter_map(|repo| project.existing_path_of(&repo.name).err());
    absent.map(|problem| problem.to_string())
}

impl SearchRequest<'_> {
    pub(crate) fn check(&self, text: &str) -> Result<()> {
        if !(1..=MAX_LIMIT).contains(&self.limit) {
            let message = format!("the limit is {}", self.limit);
            return Err(
                Error::invalid("limit", message).hint(format!("ask for 1 to {MAX_LIMIT} results"))
            );
        }
        check_text("query", text)
    }
}

/// `field` is "query" or "prompt".
pub(crate) fn check_text(field: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid(field, format!("the {field} is empty"))
            .hint("give some words, an identifier or an error message"));
    }
    if text.len() > MAX_QUERY_BYTES {
        return Err(Error::invalid(
            field,
            format!("the {field} is over {} MiB", MAX_QUERY_BYTES >> 20),
        )
        .hint("pass only the part that matters"));
    }
    Ok(())
}
