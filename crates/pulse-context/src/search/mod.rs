//! An explicit search, as `pulse search` and `context_search` run it.

mod answer;
mod request;

use std::path::Path;

use pulse_base::Result;
use pulse_index::SearchOptions;
use pulse_store::knowledge::Effort;
use pulse_store::{Node, Record, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::answer::Search;
pub use self::request::SearchRequest;
pub(crate) use self::request::{Question, check_text};
use crate::semantic::Access;
use crate::{Hit, Pulse, org};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SearchResults {
    pub mode: Mode,
    pub results: Vec<Hit>,
    /// In an exact search, how many lines match, whether or not they are all listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Hybrid,
    Lexical,
    Exact,
}

pub(crate) fn search(pulse: &Pulse, text: &str, request: &SearchRequest) -> Result<SearchResults> {
    let question = request.parse(text, &pulse.settings().stopwords)?;
    let mut options = narrowed(pulse, request)?;
    let mut warnings = Vec::from_iter(pulse.refresher().catch_up(request.progress));
    let view = pulse.indexer().view()?;
    let problem =
        view.problem.as_ref().filter(|_| !(pulse.covers_org && pulse.project().repos().is_empty()));
    warnings.extend(problem.map(|problem| problem.error().to_string()));
    warnings.extend(absent_repositories(pulse));
    let mut mode = Mode::Lexical;
    if !request.lexical && !request.is_exact() {
        match pulse.embeddings().neighbours(&view.index, text, Access::Load) {
            Ok(nearest) => (mode, options.nearest) = (Mode::Hybrid, nearest),
            Err(cause) => warnings.push(cause.to_string()),
        }
    }
    let (index, published) = match pulse.covers_org {
        true => org::add_candidates(pulse, view.index, &question, &options, &mut warnings)?,
        false => (view.index, org::Published::default()),
    };
    let record =
        |id: &str| published.record(id).or_else(|| deliverable_record(pulse, id, Effort::Thorough));
    let search = Search { index: &index, request, options, record: &record };
    let mut found = search.run(&question, mode, warnings)?;
    found.results.iter_mut().for_each(|hit| published.mark(hit));
    Ok(found)
}

/// The options for the part of the project that `request` names.
fn narrowed(pulse: &Pulse, request: &SearchRequest) -> Result<SearchOptions> {
    let project = pulse.project();
    let mut options = request.applied_to(search_options(pulse, request.limit()))?;
    let names = project.repos().iter().map(|repo| &repo.name);
    options.missing_repos = names.filter(|name| project.is_missing(name)).cloned().collect();
    if let Some(name) = &request.only_repo {
        options.only_repo = Some(match project.repo(name) {
            Err(_) if pulse.covers_org => name.parse()?,
            repo => repo?.name.clone(),
        });
    }
    // Results show absolute paths for other repositories, so those come back as filters.
    if let Some(path) = request.path.as_deref().map(Path::new).filter(|path| path.is_absolute()) {
        for repo in project.repos().iter().map(|repo| &repo.name) {
            if let Some(root) = pulse.location().checkout_of(repo).filter(|it| path.starts_with(it))
            {
                options.filter.pattern =
                    RepoPath::inside(root, path).map(|path| format!("/{path}"));
                options.only_repo = Some(repo.clone());
            }
        }
    }
    if let Some(name) = &request.component {
        let node = Node::Component(name.trim_start_matches("component:").parse()?);
        let (repo, path) = match project.parts().into_iter().find(|part| part.node == node) {
            Some(part) => (part.repo, part.path),
            None => project
                .manifest()
                .component(node.name())
                .map(|it| (it.repo.clone(), it.path.clone()))?,
        };
        (options.only_repo, options.filter.folder) = (Some(repo), path);
    }
    Ok(options)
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

fn absent_repositories(pulse: &Pulse) -> impl Iterator<Item = String> {
    let project = pulse.project();
    let absent =
        project.repos().iter().filter_map(|repo| project.existing_path_of(&repo.name).err());
    absent.map(|problem| problem.to_string())
}
