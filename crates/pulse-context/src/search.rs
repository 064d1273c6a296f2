//! A search that someone asked for.

use pulse_base::{Error, Result};
use pulse_index::{Kind, Match, Query};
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
    /// Leave meaning out.
    pub lexical: bool,
    /// Given by a caller that can wait for a first index, and show how it goes.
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

impl Pulse {
    /// Searches every repository and the knowledge, after catching up with recent changes.
    pub fn search(&self, text: &str, request: &SearchRequest) -> Result<SearchResults> {
        request.check(text)?;
        let mut options = self.search_options(request.limit);
        options.one_per_file = request.files;
        if let Some(name) = &request.only_repo {
            options.only_repo = Some(self.project().repo(name)?.name.clone());
        }

        let mut warnings = Vec::from_iter(self.catch_up(request.progress));
        let view = self.view()?;
        warnings.extend(view.gap.as_ref().map(|gap| gap.error().to_string()));
        warnings.extend(self.absent_repositories());
        let mut mode = Mode::Lexical;
        match (!request.lexical).then(|| self.neighbours(&view.index, text, Access::Load)) {
            Some(Ok(nearest)) => (mode, options.nearest) = (Mode::Hybrid, nearest),
            Some(Err(cause)) => warnings.push(cause.to_string()),
            None => {}
        }

        let matches = view.index.search(&Query::new(text, &self.settings().stopwords), &options)?;
        let results = matches.iter().filter_map(|found| self.hit(found)).collect();
        Ok(SearchResults { mode, results, warnings })
    }

    /// `None` for a record that is no longer to be delivered.
    fn hit(&self, found: &Match) -> Option<Hit> {
        if found.passage.kind != Kind::Knowledge {
            return Some(Hit::of_match(found));
        }
        let record = self.deliverable_record(&found.passage.id, Effort::Thorough)?;
        Some(Hit { score: Some(found.score), ..Hit::of_record(&record) })
    }

    fn absent_repositories(&self) -> impl Iterator<Item = String> {
        let project = self.project();
        let absent =
            project.repos().iter().filter_map(|repo| project.existing_path_of(&repo.name).err());
        absent.map(|problem| problem.to_string())
    }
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
