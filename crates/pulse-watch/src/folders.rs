//! The folders that a watcher follows, and the system's watches on them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::Watcher as _;
use notify::{Config, ErrorKind, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode};
use pulse_base::{Error, Result};
use serde::{Deserialize, Serialize};

/// macOS and Windows follow a whole tree for the price of one folder, and Windows cannot rename a
/// folder with watched ones in it. Linux pays for each folder, so it is given only those that count.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

/// Where a change can matter.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// The top folders of the checkouts.
    pub(crate) roots: BTreeSet<PathBuf>,
    /// Their folders, less the ignored trees.
    pub(crate) source: BTreeSet<PathBuf>,
    /// The project's own folder and those of its knowledge.
    pub(crate) project: BTreeSet<PathBuf>,
    /// Files elsewhere that decide what the project holds: settings, paths and lists of worktrees.
    pub(crate) layout: BTreeSet<PathBuf>,
    /// The folder of the watcher's status file.
    pub(crate) own: Vec<PathBuf>,
}

impl Survey {
    pub(crate) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.union(&self.project)
    }

    pub(crate) fn follows(&self, folder: &Path) -> bool {
        self.source.contains(folder) || self.project.contains(folder)
    }

    fn watches(&self) -> BTreeSet<&Path> {
        let source = if WATCHES_TREES { &self.roots } else { &self.source };
        let of_layout = self.layout.iter().flat_map(|path| path.ancestors().take(2));
        let folders = source.iter().chain(&self.project).chain(&self.own).map(PathBuf::as_path);
        folders.chain(of_layout.filter(|path| path.is_dir())).collect()
    }
}

pub(crate) struct Watches {
    system: RecommendedWatcher,
    held: BTreeSet<PathBuf>,
}

impl Watches {
    pub(crate) fn new(on_event: impl EventHandler) -> Result<Self> {
        // Being told of reads would wake the watcher for every build and search.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system = RecommendedWatcher::new(on_event, config).map_err(unavailable)?;
        Ok(Self { system, held: BTreeSet::new() })
    }

    /// Watches what `survey` lists, and nothing else. Returns the folders that are newly watched.
    pub(crate) fn follow(&mut self, survey: &Survey) -> Result<Vec<PathBuf>> {
        let wanted = survey.watches();
        for gone in self.held.extract_if(.., |folder| !wanted.contains(folder.as_path())) {
            // The system has already dropped the watch of a deleted folder.
            let _ = self.system.unwatch(&gone);
        }
        let mut added = Vec::new();
        for folder in wanted {
            let whole_tree = WATCHES_TREES && survey.roots.contains(folder);
            if !self.held.contains(folder) && self.add(folder, whole_tree)? {
                added.push(folder.to_owned());
            }
        }
        Ok(added)
    }

    /// A folder that was removed or renamed needs new watches, even if its name comes back.
    pub(crate) fn forget(&mut self, folder: &Path) {
        if !self.held.contains(folder) {
            return;
        }
        for gone in self.held.extract_if(.., |held| held.starts_with(folder)) {
            let _ = self.system.unwatch(&gone);
        }
    }

    fn add(&mut self, folder: &Path, whole_tree: bool) -> Result<bool> {
        fail::fail_point!("watch-add", |_| Err(unavailable(notify::Error::new(
            ErrorKind::MaxFilesWatch
        ))));
        let mode = if whole_tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        match self.system.watch(folder, mode) {
            Ok(()) => Ok(self.held.insert(folder.to_owned())),
            // It has gone since the survey, or is closed to the index as well.
            Err(_) if folder.read_dir().is_err() => Ok(false),
            Err(cause) => Err(unavailable(cause)),
        }
    }
}

fn unavailable(cause: notify::Error) -> Error {
    match cause.kind {
        ErrorKind::MaxFilesWatch => Error::new("the system's file watches ran out, so Pulse polls")
            .hint("for instant updates, raise fs.inotify.max_user_watches and start again"),
        _ => Error::new(format!("the system cannot report changes, so Pulse polls: {cause}")),
    }
}
