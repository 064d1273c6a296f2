//! The changes that a watcher has heard of and not yet acted on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::folders::Survey;

/// An editor's save is several events in a row; this much quiet means that it is over.
const QUIET: Duration = Duration::from_millis(25);
/// A stream of changes that never pauses is still indexed this often.
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// With more changes than this, looking at everything costs less than remembering them.
const MOST_PATHS: usize = 2000;
const IGNORE_FILES: [&str; 2] = [".gitignore", ".pulseignore"];

#[derive(Debug, Default)]
pub(crate) struct Pending {
    /// Files and folders of the checkouts.
    pub(crate) paths: BTreeSet<PathBuf>,
    /// Whether changes are not confined to `paths` and the knowledge.
    pub(crate) everything: bool,
    /// Whether the set of folders to follow may have changed.
    pub(crate) resurvey: bool,
    /// When the first change and the last were heard.
    heard: Option<(Instant, Instant)>,
}

impl Pending {
    /// When to act, if there is anything to act on.
    pub(crate) fn due(&self) -> Option<Instant> {
        self.heard.map(|(first, last)| (last + QUIET).min(first + LONGEST_WAIT))
    }

    pub(crate) fn note(&mut self, path: PathBuf, survey: &Survey) {
        let folder = path.parent().unwrap_or(&path);
        let is_named = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
        let is_folder = || survey.follows(&path) || is_real_folder(&path);

        if survey.layout.contains(&path) || survey.layout.contains(folder) {
            self.note_everything();
        } else if survey.project.contains(folder) || survey.project.contains(&path) {
            self.resurvey |= is_folder();
            self.hear();
        } else if survey.source.contains(folder) || survey.roots.contains(&path) {
            if is_named(&IGNORE_FILES) {
                return self.note_everything();
            }
            self.resurvey |= is_folder();
            self.note_path(path);
        }
    }

    fn note_path(&mut self, path: PathBuf) {
        if self.paths.len() < MOST_PATHS && path.to_str().is_some() {
            self.paths.insert(path);
        } else {
            self.everything = true;
        }
        self.hear();
    }

    pub(crate) fn note_everything(&mut self) {
        (self.everything, self.resurvey) = (true, true);
        self.hear();
    }

    fn hear(&mut self) {
        let now = Instant::now();
        self.heard = Some((self.heard.map_or(now, |(first, _)| first), now));
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|about| about.is_dir())
}
