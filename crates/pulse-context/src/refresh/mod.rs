//! Staying fresh with no daemon: a short-lived refresh in the background, and a search's catch-up.

mod process;

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use pulse_base::{AtPath, Error, Lock, Result};
use pulse_index::{Outcome, UpdateOptions};
use pulse_store::Home;

pub use self::process::spawn_detached;
use crate::indexing::{Gap, View};
use crate::{OnProgress, Pulse};

/// A search waits for this many files to be indexed, which takes well under a second.
const CATCH_UP_FILES: usize = 200;
/// A new file leaves no sign that a hook could see, so age counts as one.
const TRUSTED_FOR: Duration = Duration::from_secs(120);

/// Whether `pulse pause` or `PULSE_DISABLE` has switched hooks and refreshes off.
pub fn is_paused(home: &Home) -> bool {
    home.env().flag("PULSE_DISABLE") || home.root().join("paused").exists()
}

impl Pulse {
    /// Starts a refresh and returns at once. If one is running, it goes round again instead.
    pub fn refresh_in_background(&self) -> Result<()> {
        if !self.refreshes_itself() {
            return Ok(());
        }
        let request = self.refresh_file("requested");
        pulse_base::create_private_dir(self.home().local_dir(self.project().id()))?;
        fs::write(&request, "").at("write", &request)?;
        if self.try_refresh_lock()?.is_none() {
            return Ok(());
        }
        process::start_detached(
            self.home(),
            &["refresh", "--project", self.project().id().as_str()],
        )
    }

    /// What the background process does. It ends when no request is left, or leaves the requests
    /// to a refresh that is already running.
    pub fn refresh(&self) -> Result<()> {
        let request = self.refresh_file("requested");
        // Looked at after the lock is freed, so that a request made while it was held is seen.
        while request.exists() {
            let Some(_lock) = self.try_refresh_lock()? else { break };
            if fs::remove_file(&request).is_ok() {
                self.refresh_once().inspect_err(|cause| self.note_refresh_failure(cause))?;
            }
        }
        Ok(())
    }

    /// Why the last background refresh failed, unless an update has succeeded since.
    pub fn refresh_failure(&self) -> Option<String> {
        fs::read_to_string(self.refresh_file("failed")).ok()
    }

    /// Indexes what has changed if that is quick. Otherwise it says why results may be behind.
    /// With `patient` progress to show, a first index is waited for, however long it takes.
    pub fn catch_up(&self, patient: Option<OnProgress>) -> Option<String> {
        if !self.refreshes_itself() {
            return None;
        }
        let is_built = matches!(pulse_index::Index::open(&self.index_folder()), Ok(Some(_)));
        let quick = UpdateOptions {
            try_lock: true,
            at_most: Some(CATCH_UP_FILES),
            ..UpdateOptions::default()
        };
        let outcome = match patient.filter(|_| !is_built) {
            Some(progress) => self.update_index(&UpdateOptions::default(), progress),
            None => self.update_index(&quick, &|_, _, _| ()),
        };
        let why = match outcome {
            Ok(Outcome::Done(report)) => {
                self.embed_later(&report);
                return None;
            }
            Ok(Outcome::Busy) => "the index is being updated".to_owned(),
            Ok(_) => self.refresh_in_background().map_or_else(
                |cause| cause.to_string(),
                |()| "much has changed, and is being indexed in the background".to_owned(),
            ),
            Err(cause) => cause.to_string(),
        };
        Some(format!("results may be out of date: {why}"))
    }

    /// Whether a hook, which cannot afford to look at the repositories, has cause to doubt `view`.
    pub(crate) fn doubts(&self, view: &View) -> bool {
        let is_old = view.index.checked_at().elapsed().is_ok_and(|age| age > TRUSTED_FOR);
        let is_unseen = |(repo, root): &(_, PathBuf)| !view.index.has_checkout(repo, root);
        view.gap.is_some() || is_old || self.viewpoint().checkouts.iter().any(is_unseen)
    }

    /// What is wrong with `view` that no refresh is about to mend.
    pub(crate) fn lasting_fault(&self, view: &View) -> Option<Error> {
        let gap = view.gap.as_ref().map(Gap::error);
        let failure = self
            .refresh_failure()
            .map(|cause| Error::new(format!("the index is not refreshing: {cause}")));
        failure.or(gap.filter(|_| !self.refreshes_itself()))
    }

    pub(crate) fn forget_refresh_failure(&self) {
        // Nearly always there is none.
        let _ = fs::remove_file(self.refresh_file("failed"));
    }

    fn refresh_once(&self) -> Result<()> {
        fail::fail_point!("refresh::round");
        // The manifest may have changed since the round before.
        let current = Self::at(self.home().project(self.project().id().as_str())?.into())?;
        current.update_index(&UpdateOptions::default(), &|_, _, _| ())?;
        current.keep_links(true)?;
        // Fresh text comes first: embedding gives way to a new request, and resumes after it.
        let request = self.refresh_file("requested");
        let give_way = |_, _| match request.exists() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        // A broken model leaves the text fresh, and searches and `doctor` name its cure.
        let _ = current.embed(give_way);
        Ok(())
    }

    fn note_refresh_failure(&self, cause: &Error) {
        // If this cannot be written either, `doctor` finds the home unwritable.
        let _ = fs::write(self.refresh_file("failed"), cause.to_string());
    }

    fn refreshes_itself(&self) -> bool {
        self.settings().auto_index && !is_paused(self.home())
    }

    fn try_refresh_lock(&self) -> Result<Option<Lock>> {
        Lock::try_acquire(self.home().lock_file(&format!("refresh-{}", self.project().id())))
    }

    fn refresh_file(&self, state: &str) -> PathBuf {
        self.home().local_dir(self.project().id()).join(format!("refresh-{state}"))
    }
}
