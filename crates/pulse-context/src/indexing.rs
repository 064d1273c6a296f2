//! Bringing the project's index up to date, and opening it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, UNIX_EPOCH};

use jiff::Timestamp;
use pulse_base::{Error, Result, at_once};
use pulse_index::{Index, Note, Outcome, Report, Repository, Sources, UpdateOptions};
use pulse_store::{ProjectId, Record};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Pulse;

/// If more files than this have changed, they are parsed for symbols in the background.
const MAX_FILES_PARSED_AT_ONCE: usize = 500;

const MANY_RECORDS: usize = 100;
/// An update must start this long after a write for file times to prove that it came later.
const FILE_TIME_RESOLUTION: Duration = Duration::from_millis(25);

/// Receives the current step's name, the work done and the total. Called from any thread.
pub type OnProgress<'a> = &'a (dyn Fn(&str, u64, u64) + Sync);

#[derive(Debug, Clone, Copy, Default)]
pub struct IndexRequest {
    pub rebuild: bool,
    /// Leave vectors as they are.
    pub lexical: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IndexReport {
    pub project: ProjectId,
    #[serde(flatten)]
    pub report: Report,
    /// How many texts got a vector.
    pub embedded: usize,
    pub elapsed_ms: u64,
}

/// An index that can always be searched. If the stored one is unusable, it holds only knowledge.
pub(crate) struct IndexView {
    pub(crate) index: Index,
    /// Why the stored index could not be used.
    pub(crate) problem: Option<IndexProblem>,
}

pub(crate) enum IndexProblem {
    NotBuilt,
    Damaged(Error),
}

/// Builds and opens a project's index.
pub struct Indexer<'a> {
    pub(crate) pulse: &'a Pulse,
}

impl Indexer<'_> {
    /// Makes everything searchable, waiting for another writer if there is one.
    pub fn update(&self, request: IndexRequest, progress: OnProgress) -> Result<IndexReport> {
        self.update_until(&Arc::default(), request, progress)
    }

    /// Like [`Self::update`], but ends early once `stop` is set. The index stays consistent.
    pub fn update_until(
        &self,
        stop: &Arc<AtomicBool>,
        request: IndexRequest,
        progress: OnProgress,
    ) -> Result<IndexReport> {
        let started = Instant::now();
        let options = UpdateOptions {
            rebuild: request.rebuild,
            drops_missing_worktrees: true,
            stop: Some(Arc::clone(stop)),
            ..UpdateOptions::default()
        };
        let Outcome::Done(mut report) = self.update_text(&options, progress)? else {
            unreachable!("an update that waits and has no limit always ends in a report");
        };
        let (history, graph) =
            at_once(|| self.update_history(request.rebuild), || self.update_graph(&report))?;
        report.warnings.extend(history.into_iter().chain(graph.err().map(|it| it.to_string())));
        let embedding = (!request.lexical).then(|| {
            self.pulse.embeddings().update(|done, total| {
                progress("embedding", done, total);
                match stop.load(Ordering::Relaxed) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            })
        });
        let embedded = embedding.unwrap_or(Ok(0)).unwrap_or_else(|cause| {
            report.warnings.push(cause.to_string());
            0
        });
        let elapsed_ms = started.elapsed().as_millis() as u64;
        Ok(IndexReport { project: self.pulse.project().id().clone(), report, embedded, elapsed_ms })
    }

    /// Updates the text index alone.
    pub fn update_text(&self, options: &UpdateOptions, progress: OnProgress) -> Result<Outcome> {
        self.pulse.home().check_version()?;
        let (sources, problems) = self.gather_sources()?;
        let mut outcome =
            pulse_index::update(self.pulse.env(), &self.folder(), &sources, options, &|step| {
                progress(&format!("indexing {}", step.repo), step.done as u64, step.total as u64);
            })?;
        if let Outcome::Done(report) = &mut outcome {
            report.warnings.extend(problems.iter().map(Error::to_string));
            // Anchors are checked now and cached, because a hook starts no parser.
            report.warnings.extend(
                self.pulse.location().refresh_anchors().err().map(|cause| cause.to_string()),
            );
            self.pulse.refresher().clear_failure();
        }
        Ok(outcome)
    }

    /// Whether the text index has every file as it is now.
    pub(crate) fn is_current(&self, options: &UpdateOptions) -> bool {
        let is_current =
            |sources| pulse_index::is_current(self.pulse.env(), &self.folder(), &sources, options);
        self.sources().is_ok_and(is_current)
    }

    /// For after a record was written. Until it is indexed, every hook lists all the records, which
    /// is slow if there are many. A failure costs only that time, so it is not reported.
    pub fn index_knowledge_now(&self) {
        let knowledge = self.pulse.project().knowledge();
        let is_behind = Index::open(&self.folder()).is_ok_and(|index| {
            index.is_some_and(|it| {
                // After the clock was set back, an update also makes the index's time usable again.
                (it.knowledge_count() >= MANY_RECORDS || it.notes_checked_at() == UNIX_EPOCH)
                    && knowledge.has_changed_since(it.notes_checked_at())
            })
        });
        if is_behind && !crate::is_paused(self.pulse.home()) {
            std::thread::sleep(FILE_TIME_RESOLUTION);
            let options = UpdateOptions {
                try_lock: true,
                max_files: Some(0),
                changed: Some(Vec::new()),
                ..UpdateOptions::default()
            };
            let _ = self.update_text(&options, &|_, _, _| ());
        }
    }

    /// Indexes the commits that are new. Search works without them, so problems are warnings.
    pub(crate) fn update_history(&self, rebuild: bool) -> Vec<String> {
        let Sources { repositories, missing, .. } =
            Sources::new(self.pulse.project(), self.pulse.settings(), self.repositories().0);
        let updated = self.pulse.home().check_version().and_then(|()| {
            let (env, folder) = (self.pulse.env(), self.folder());
            pulse_index::update_history(env, &folder, &repositories, &missing, rebuild)
        });
        updated.unwrap_or_else(|cause| vec![cause.to_string()])
    }

    /// Updates components, symbols and links, once the text is searchable.
    fn update_graph(&self, report: &Report) -> Result<()> {
        let (project, refresher) = (self.pulse.project(), self.pulse.refresher());
        let changed: usize = report.repos.iter().map(|it| it.added + it.changed + it.removed).sum();
        if changed > MAX_FILES_PARSED_AT_ONCE && refresher.is_enabled() {
            self.pulse.workspace()?.refresh_map()?;
            return refresher.request();
        }
        pulse_graph::refresh(project)
    }

    /// What belongs in the index.
    pub fn sources(&self) -> Result<Sources> {
        Ok(self.gather_sources()?.0)
    }

    pub fn folder(&self) -> PathBuf {
        self.pulse.home().index_dir(self.pulse.project().id())
    }

    /// The stored index, with knowledge that was written since. `None` before the first build.
    pub fn open(&self) -> Result<Option<Index>> {
        let Some(index) = Index::open(&self.folder())? else { return Ok(None) };
        let project = self.pulse.project();
        let registered = project.is_worktree_copy().then(|| project.registered()).transpose()?;
        let indexed = registered.as_ref().unwrap_or(project).knowledge();
        if indexed.has_changed_since(index.notes_checked_at()) {
            return index.with_notes(&self.notes()?.0).map(Some);
        }
        if registered.is_none() {
            return Ok(Some(index));
        }
        // The index holds the registered directory's records, so only the differences are read.
        let changed = project.knowledge().changed_from(&indexed)?;
        let notes: Vec<_> = changed.values().flatten().cloned().map(note).collect();
        index.with_some_notes(&notes, |id| changed.contains_key(id)).map(Some)
    }

    pub(crate) fn view(&self) -> Result<IndexView> {
        let problem = match self.open() {
            Ok(Some(index)) => return Ok(IndexView { index, problem: None }),
            Ok(None) => IndexProblem::NotBuilt,
            Err(cause) => IndexProblem::Damaged(cause),
        };
        Ok(IndexView { index: Index::in_memory(&[], &self.notes()?.0)?, problem: Some(problem) })
    }

    /// A missing repository or an unreadable record is returned as a warning; the rest is indexed.
    fn gather_sources(&self) -> Result<(Sources, Vec<Error>)> {
        let project = self.pulse.project();
        // Every checkout shares the index, so it follows the project's registered directory.
        if project.is_worktree_copy() {
            return Pulse::at(project.registered()?.into())?.indexer().gather_sources();
        }
        let ((notes, unreadable), (repositories, missing)) = (self.notes()?, self.repositories());
        let sources = Sources::new(project, self.pulse.settings(), repositories);
        Ok((Sources { notes, ..sources }, [unreadable, missing].concat()))
    }

    fn repositories(&self) -> (Vec<Repository>, Vec<Error>) {
        let project = self.pulse.project();
        let (mut repositories, mut problems) = (Vec::new(), Vec::new());
        for name in project.repos().iter().map(|repo| &repo.name) {
            match project.existing_path_of(name) {
                Ok(root) => repositories.push(Repository {
                    name: name.clone(),
                    root: root.to_owned(),
                    worktrees: project.worktrees_of(name),
                }),
                Err(problem) => problems.push(problem),
            }
        }
        (repositories, problems)
    }

    fn notes(&self) -> Result<(Vec<Note>, Vec<Error>)> {
        let listing = self.pulse.project().knowledge().list()?;
        let notes = listing.records.into_iter().filter(Record::is_deliverable).map(note);
        Ok((notes.collect(), listing.problems))
    }
}

fn note(record: Record) -> Note {
    Note {
        title: mask_secrets(&record.title).into_owned(),
        body: mask_secrets(&record.body).into_owned(),
        id: record.id,
        repo: record.repo,
        tags: record.tags,
    }
}

impl IndexView {
    /// When the index was last known to be current.
    pub(crate) fn indexed_at(&self) -> Option<Timestamp> {
        let is_known = self.problem.is_none() && self.index.checked_at() != UNIX_EPOCH;
        self.index.checked_at().try_into().ok().filter(|_| is_known)
    }
}

impl IndexProblem {
    pub(crate) fn error(&self) -> Error {
        match self {
            Self::NotBuilt => {
                Error::new("the repositories are not indexed yet").hint("run `pulse index`")
            }
            Self::Damaged(cause) => cause.clone(),
        }
    }
}
