//! Keeps the index current without a daemon: by a short-lived background process, and by a quick
//! update before each search.

mod process;

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use pulse_base::{AtPath, Error, Lock, Result};
use pulse_index::{Outcome, UpdateOptions};
use pulse_store::Home;

pub use self::process::spawn_detached;
use crate::indexing::{IndexProblem, IndexView};
use crate::session::broken_uses;
use crate::{OnProgress, Pulse};

/// A search waits for this many files to be indexed, which takes well under a second.
const CATCH_UP_FILES: usize = 200;
/// A hook cannot see new files, so it requests a refresh of any index older than this.
const INDEX_MAX_AGE: Duration = Duration::from_secs(120);

/// Whether `pulse pause` or `PULSE_DISABLE` has switched hooks and refreshes off.
pub fn is_paused(home: &Home) -> bool {
    home.env().flag("PULSE_DISABLE") || home.pause_marker().exists()
}

/// Keeps a project's index current without a daemon.
pub struct Refresher<'a> {
    pub(crate) pulse: &'a Pulse,
}

impl Refresher<'_> {
    /// Starts a background refresh and returns at once. If one is running, it runs once more.
    pub fn request(&self) -> Result<()> {
        if !self.is_enabled() {
            return Ok(());
        }
        let request = self.marker_file("requested");
        pulse_base::create_private_dir(self.pulse.home().local_dir(self.pulse.project().id()))?;
        fs::write(&request, "").at("write", &request)?;
        if self.try_lock()?.is_none() {
            return Ok(());
        }
        process::start_detached(
            self.pulse.home(),
            &["refresh", "--project", self.pulse.project().id().as_str()],
        )
    }

    /// What the background process does. It ends when no request is left, or leaves the requests
    /// to a refresh that is already running.
    pub fn run(&self) -> Result<()> {
        let request = self.marker_file("requested");
        // Looked at after the lock is freed, so that a request made while it was held is seen.
        while request.exists() {
            let Some(_lock) = self.try_lock()? else { break };
            if fs::remove_file(&request).is_ok() {
                self.run_once().inspect_err(|cause| self.record_failure(cause))?;
            }
        }
        Ok(())
    }

    /// Why the last background refresh failed, unless an update has succeeded since.
    pub fn last_failure(&self) -> Option<String> {
        fs::read_to_string(self.marker_file("failed")).ok()
    }

    /// Indexes what has changed if that is quick. Otherwise it says why results may be behind.
    /// If `progress` is given, it also waits for a first index, however long that takes.
    pub fn catch_up(&self, progress: Option<OnProgress>) -> Option<String> {
        if !self.is_enabled() {
            return None;
        }
        let is_built =
            matches!(pulse_index::Index::open(&self.pulse.indexer().folder()), Ok(Some(_)));
        let quick = UpdateOptions {
            try_lock: true,
            max_files: Some(CATCH_UP_FILES),
            only_worktrees: Some(
                self.pulse.viewpoint().checkouts.into_iter().map(|(_, root)| root).collect(),
            ),
            ..UpdateOptions::default()
        };
        let outcome = match progress.filter(|_| !is_built) {
            Some(progress) => self.pulse.indexer().update_text(&UpdateOptions::default(), progress),
            None => self.pulse.indexer().update_text(&quick, &|_, _, _| ()),
        };
        let why = match outcome {
            Ok(Outcome::Done(report)) => {
                self.pulse.embeddings().update_later(&report);
                return None;
            }
            // The writer may only be merging segments, or rebuilding.
            Ok(Outcome::Busy) if self.pulse.indexer().is_current(&quick) => return None,
            Ok(Outcome::Busy) => "the index is being updated".to_owned(),
            Ok(_) => self.request().map_or_else(
                |cause| cause.to_string(),
                |()| "much has changed, and is being indexed in the background".to_owned(),
            ),
            Err(cause) => cause.to_string(),
        };
        Some(format!("results may be out of date: {why}"))
    }

    /// Whether `view` may be out of date, judged without reading the repositories.
    pub(crate) fn may_be_stale(&self, view: &IndexView) -> bool {
        let is_old = view.index.checked_at().elapsed().is_ok_and(|age| age > INDEX_MAX_AGE);
        let is_unseen = |(repo, root): &(_, PathBuf)| !view.index.has_checkout(repo, root);
        view.problem.is_some() || is_old || self.pulse.viewpoint().checkouts.iter().any(is_unseen)
    }

    /// A problem with the index that the next refresh will not fix.
    pub(crate) fn persistent_fault(&self, view: &IndexView) -> Option<Error> {
        let problem = view.problem.as_ref().map(IndexProblem::error);
        let failure = self
            .last_failure()
            .map(|cause| Error::new(format!("the index is not refreshing: {cause}")));
        failure.or(problem.filter(|_| !self.is_enabled()))
    }

    pub(crate) fn clear_failure(&self) {
        // The file rarely exists.
        let _ = fs::remove_file(self.marker_file("failed"));
    }

    fn run_once(&self) -> Result<()> {
        fail::fail_point!("refresh::round");
        // Reopened, since the manifest may have changed since the last run.
        let current =
            Pulse::at(self.pulse.home().project(self.pulse.project().id().as_str())?.into())?;
        current.indexer().update_text(&UpdateOptions::default(), &|_, _, _| ())?;
        // `pulse index` and `pulse why` report what goes wrong here.
        current.indexer().update_history(false);
        pulse_graph::refresh(current.project())?;
        broken_uses::update(&current)?;
        // A search works either way, and an update reports what is wrong with the index.
        let _ = pulse_index::merge_segments(&current.indexer().folder());
        // Indexing text is more urgent, so embedding stops for a new request and resumes after it.
        let request = self.marker_file("requested");
        let stop_if_requested = |_, _| match request.exists() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        // The text is indexed even if the model is broken; searches and `doctor` report that.
        let _ = current.embeddings().update(stop_if_requested);
        Ok(())
    }

    fn record_failure(&self, cause: &Error) {
        // If this cannot be written either, `doctor` finds the home unwritable.
        let _ = fs::write(self.marker_file("failed"), cause.to_string());
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.pulse.settings().auto_index
            && self.pulse.project().is_registered()
            && !is_paused(self.pulse.home())
    }

    fn try_lock(&self) -> Result<Option<Lock>> {
        Lock::try_acquire(
            self.pulse.home().lock_file(&format!("refresh-{}", self.pulse.project().id())),
        )
    }

    fn marker_file(&self, state: &str) -> PathBuf {
        self.pulse.home().refresh_marker(self.pulse.project().id(), state)
    }
}
