//! Why code is as it is: the commits that shaped it, and the knowledge about it.

use std::path::Path;

use pulse_base::units::count;
use pulse_base::{Checkout, Error, Result};
use pulse_index::{Category, Commit, Filter, History, Index, Log, Passage, Query, SearchOptions};
use pulse_store::knowledge::Effort;
use pulse_store::{CodeLocation, Record, RepoName, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use crate::search::{check_text, deliverable_record, search_options};
use crate::target::{self, Located};
use crate::{Hit, OnProgress, Pulse, impact};

const MAX_COMMITS: usize = 200;
const MAX_FILES_PER_COMMIT: usize = 30;
const MAX_RECORDS_FOR_A_QUESTION: usize = 3;
/// Git's shortest usual abbreviation.
const SHORT_HASH: usize = 7;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Why {
    /// The code that was asked about. Null for a question.
    pub target: Option<Hit>,
    /// For code, the newest first, and last the one that introduced it. For a question, the best first.
    pub commits: Vec<Commit>,
    pub knowledge: Vec<Hit>,
    pub warnings: Vec<String>,
}

pub(crate) fn why(
    pulse: &Pulse,
    target: &str,
    limit: usize,
    progress: Option<OnProgress>,
) -> Result<Why> {
    check_text("target", target)?;
    if !(1..=MAX_COMMITS).contains(&limit) {
        return Err(Error::invalid("limit", format!("the limit is {limit}"))
            .hint(format!("ask for 1 to {MAX_COMMITS} commits")));
    }
    let mut why = Why::default();
    why.warnings.extend(pulse.refresher().catch_up(progress));
    let view = pulse.indexer().view()?;
    why.warnings.extend(view.problem.as_ref().map(|problem| problem.error().to_string()));

    let target = target.trim();
    let chunk = view.index.get(target, &pulse.viewpoint())?.filter(|it| it.path.is_some());
    let chunk = chunk.map(|passage| Located { passage, is_whole_file: false, others: Vec::new() });
    match chunk.map_or_else(|| target::locate(pulse, &view.index, target), |it| Ok(Some(it)))? {
        Some(located) => why.trace(pulse, &located, limit)?,
        None => why.answer(pulse, &view.index, target, limit)?,
    }
    why.commits.iter_mut().for_each(|commit| commit.files.truncate(MAX_FILES_PER_COMMIT));
    Ok(why)
}

impl Why {
    fn trace(&mut self, pulse: &Pulse, located: &Located, limit: usize) -> Result<()> {
        let Located { passage, is_whole_file, others } = located;
        let Passage { repo: Some(repo), path: Some(path), root: Some(root), .. } = passage else {
            return Ok(());
        };
        self.target = Some(Hit::of_passage(passage, passage.lines));
        if let Some(other) = others.first() {
            self.warnings.push(format!(
                "this name also fits {}, such as {other}",
                count(others.len(), "other place")
            ));
        }

        // A file of a submodule has its history there.
        let file = path.under(root);
        let checkout = Checkout::containing(&file).filter(|it| it.root.starts_with(root));
        match checkout.and_then(|it| Some((RepoPath::inside(&it.root, &file)?, it.root))) {
            Some((path, root)) => {
                let log = Log::new(pulse.env(), repo, &root);
                let trace = log.trace(&path, Some(passage.lines).filter(|_| !is_whole_file))?;
                self.commits = trace.commits;
                self.warnings.extend(trace.gaps);
                self.warnings.extend(if_shallow(repo, &root));
            }
            None => {
                self.warnings.push(format!("{repo} is not a git repository, so it has no history"))
            }
        }

        let place = CodeLocation {
            repo: repo.clone(),
            path: path.clone(),
            line: passage.lines.start,
            symbol: passage.title.clone(),
        };
        let is_attached = |record: &Record| {
            record.anchors.iter().any(|anchor| impact::covers(anchor, &place))
                || self
                    .commits
                    .iter()
                    .any(|commit| record.body.contains(&commit.hash[..SHORT_HASH]))
        };
        let mut records = pulse.project().knowledge().list()?.records;
        records.retain(|record| record.is_deliverable() && is_attached(record));
        pulse.location().check_anchors(&mut records, Effort::Thorough);
        self.knowledge = records.iter().map(Hit::of_record).collect();

        if self.commits.len() > limit {
            let between = self.commits.drain(limit - 1..self.commits.len() - 1).count();
            self.warnings.push(format!(
                "left out: {} after the first; raise the limit to see them",
                count(between, "commit")
            ));
        }
        Ok(())
    }

    fn answer(&mut self, pulse: &Pulse, index: &Index, question: &str, limit: usize) -> Result<()> {
        self.warnings.extend(pulse.indexer().update_history(false));
        let query = Query::new(question, &pulse.settings().stopwords);
        let history = History::open(&pulse.indexer().folder());
        self.commits = history.as_ref().map_or(Ok(Vec::new()), |it| it.search(&query, limit))?;
        if self.commits.is_empty() {
            let searched = count(history.map_or(0, |it| it.commit_count()), "commit");
            self.warnings.push(format!("no indexed file or symbol has this name, and no message among the latest {searched} has its words"));
        }
        let project = pulse.project();
        let repos = project.repos().iter().map(|repo| &repo.name);
        self.warnings.extend(repos.filter_map(|repo| if_shallow(repo, project.path_of(repo)?)));

        let filter = Filter { category: Some(Category::Knowledge), ..Filter::default() };
        let options = SearchOptions {
            filter,
            one_per_file: true,
            ..search_options(pulse, MAX_RECORDS_FOR_A_QUESTION)
        };
        let relevant =
            index.search(&query, &options)?.into_iter().filter(|found| found.is_relevant);
        let records =
            relevant.filter_map(|it| deliverable_record(pulse, &it.passage.id, Effort::Thorough));
        self.knowledge = records.map(|record| Hit::of_record(&record)).collect();
        Ok(())
    }
}

/// A warning, if the clone at `root` lacks its older commits.
fn if_shallow(repo: &RepoName, root: &Path) -> Option<String> {
    Checkout::at(root)?.common_dir.join("shallow").exists().then(|| {
        format!("{repo} is a shallow clone, so older commits are missing; `git fetch --unshallow` gets them")
    })
}
