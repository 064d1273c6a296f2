//! Changes that have been reported but not yet indexed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::folders::WatchSet;

/// A save causes a burst of events, which counts as finished after this long without one.
const DEBOUNCE: Duration = Duration::from_millis(25);
/// Index after this long even if events keep coming.
const MAX_DELAY: Duration = Duration::from_millis(300);
/// With more changed paths than this, a full scan is cheaper than tracking them.
const MAX_PATHS: usize = 2000;
const IGNORE_FILES: [&str; 2] = [".gitignore", ".pulseignore"];

#[derive(Debug, Default)]
pub(crate) struct Pending {
    /// Files and folders of the checkouts.
    pub(crate) paths: BTreeSet<PathBuf>,
    /// Whether a full scan is needed, because `paths` may be incomplete.
    pub(crate) everything: bool,
    /// Whether the set of folders to watch may have changed.
    pub(crate) rescan: bool,
    /// The times of the first and the latest event.
    event_times: Option<(Instant, Instant)>,
}

impl Pending {
    /// When to act, if there is anything to act on.
    pub(crate) fn due(&self) -> Option<Instant> {
        self.event_times.map(|(first, last)| (last + DEBOUNCE).min(first + MAX_DELAY))
    }

    pub(crate) fn note(&mut self, path: PathBuf, watch_set: &WatchSet) {
        let folder = path.parent().unwrap_or(&path);
        let is_named = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
        let is_folder = || watch_set.follows(&path) || is_real_folder(&path);

        if watch_set.layout.contains(&path) || watch_set.layout.contains(folder) {
            self.note_everything();
        } else if watch_set.project.contains(folder) || watch_set.project.contains(&path) {
            self.rescan |= is_folder();
            self.note_event_time();
        } else if watch_set.source.contains(folder) || watch_set.roots.contains(&path) {
            if is_named(&IGNORE_FILES) {
                return self.note_everything();
            }
            self.rescan |= is_folder();
            self.note_path(path);
        }
    }

    fn note_path(&mut self, path: PathBuf) {
        if self.paths.len() < MAX_PATHS && path.to_str().is_some() {
            self.paths.insert(path);
        } else {
            self.everything = true;
        }
        self.note_event_time();
    }

    pub(crate) fn note_everything(&mut self) {
        (self.everything, self.rescan) = (true, true);
        self.note_event_time();
    }

    fn note_event_time(&mut self) {
        let now = Instant::now();
        self.event_times = Some((self.event_times.map_or(now, |(first, _)| first), now));
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|about| about.is_dir())
}
