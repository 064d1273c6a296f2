//! Bringing the project's index up to date, and opening it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use pulse_base::{Error, Result};
use pulse_index::{Index, Note, Outcome, Report, Repository, Sources, UpdateOptions};
use pulse_store::{ProjectId, Record};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Pulse;

/// Told the current step, how much of it is done, and of how much. Called from any thread.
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

/// What a reader searches, which is always something.
pub(crate) struct View {
    pub(crate) index: Index,
    /// Why it holds the knowledge alone.
    pub(crate) gap: Option<Gap>,
}

pub(crate) enum Gap {
    NotBuilt,
    Damaged(Error),
}

impl Pulse {
    /// Makes everything searchable, waiting for another writer if there is one.
    pub fn index(&self, request: IndexRequest, progress: OnProgress) -> Result<IndexReport> {
        self.index_until(&Arc::default(), request, progress)
    }

    /// The same, but it ends early once `stop` is set, and leaves a whole index behind.
    pub fn index_until(
        &self,
        stop: &Arc<AtomicBool>,
        request: IndexRequest,
        progress: OnProgress,
    ) -> Result<IndexReport> {
        let started = Instant::now();
        let options = UpdateOptions {
            rebuild: request.rebuild,
            stop: Some(Arc::clone(stop)),
            ..UpdateOptions::default()
        };
        let Outcome::Done(mut report) = self.update_index(&options, progress)? else {
            unreachable!("an update that waits and has no limit always ends in a report");
        };
        report.warnings.extend(self.keep_links(false).err().map(|cause| cause.to_string()));
        let embedding = (!request.lexical).then(|| {
            self.embed(|done, total| {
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
        Ok(IndexReport { project: self.project().id().clone(), report, embedded, elapsed_ms })
    }

    /// Updates the text index alone.
    pub fn update_index(&self, options: &UpdateOptions, progress: OnProgress) -> Result<Outcome> {
        self.home().check_version()?;
        let (sources, problems) = self.gather_sources()?;
        let mut outcome =
            pulse_index::update(self.env(), &self.index_folder(), &sources, options, &|step| {
                progress(&format!("indexing {}", step.repo), step.done as u64, step.total as u64);
            })?;
        if let Outcome::Done(report) = &mut outcome {
            report.warnings.extend(problems.iter().map(Error::to_string));
            // So that a hook, which starts no parser, finds the answers waiting.
            report
                .warnings
                .extend(self.location().refresh_anchors().err().map(|cause| cause.to_string()));
            self.forget_refresh_failure();
        }
        Ok(outcome)
    }

    /// What belongs in the index.
    pub fn sources(&self) -> Result<Sources> {
        Ok(self.gather_sources()?.0)
    }

    pub fn index_folder(&self) -> PathBuf {
        self.home().index_dir(self.project().id())
    }

    /// The stored index, with knowledge that was written since. `None` before the first build.
    pub fn open_index(&self) -> Result<Option<Index>> {
        let Some(index) = Index::open(&self.index_folder())? else { return Ok(None) };
        if !self.project().knowledge().has_changed_since(index.checked_at()) {
            return Ok(Some(index));
        }
        index.with_notes(&self.notes()?.0).map(Some)
    }

    pub(crate) fn view(&self) -> Result<View> {
        let gap = match self.open_index() {
            Ok(Some(index)) => return Ok(View { index, gap: None }),
            Ok(None) => Gap::NotBuilt,
            Err(cause) => Gap::Damaged(cause),
        };
        Ok(View { index: Index::in_memory(&[], &self.notes()?.0)?, gap: Some(gap) })
    }

    /// A repository that is not here and a record that cannot be read are problems, not failures.
    fn gather_sources(&self) -> Result<(Sources, Vec<Error>)> {
        let project = self.project();
        let (notes, mut problems) = self.notes()?;
        let mut repositories = Vec::new();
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
        let (exclusions, extensions) =
            (self.settings().exclusions.clone(), self.settings().extensions.clone());
        let knowledge_folders = self.knowledge_folders_in(&repositories);
        Ok((Sources { repositories, notes, exclusions, extensions, knowledge_folders }, problems))
    }

    /// A team keeps its knowledge in one of its repositories. Indexed as documents too, records
    /// would be found twice, and superseded ones delivered.
    fn knowledge_folders_in(&self, repositories: &[Repository]) -> Vec<PathBuf> {
        let [shared, _] = self.project().knowledge().folders();
        let copies = repositories.iter().filter_map(|repo| {
            let inside = shared.strip_prefix(&repo.root).ok()?;
            Some(repo.worktrees.iter().chain([&repo.root]).map(move |root| root.join(inside)))
        });
        copies.flatten().collect()
    }

    fn notes(&self) -> Result<(Vec<Note>, Vec<Error>)> {
        let listing = self.project().knowledge().list()?;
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

impl Gap {
    pub(crate) fn error(&self) -> Error {
        match self {
            Self::NotBuilt => {
                Error::new("the repositories are not indexed yet").hint("run `pulse index`")
            }
            Self::Damaged(cause) => cause.clone(),
        }
    }
}
