//! The folders to watch, and the operating system's watches on them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::Watcher as _;
use notify::{Config, ErrorKind, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode};
use pulse_base::{Error, Result};
use serde::{Deserialize, Serialize};

/// On macOS and Windows one watch covers a whole tree, and Windows cannot rename a folder that
/// contains watched ones. Linux needs a watch per folder, so it gets only those that are indexed.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

/// The paths whose changes matter.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct WatchSet {
    /// The top folders of the checkouts.
    pub(crate) roots: BTreeSet<PathBuf>,
    /// All their folders, except ignored ones.
    pub(crate) source: BTreeSet<PathBuf>,
    /// The project's own folder and those of its knowledge.
    pub(crate) project: BTreeSet<PathBuf>,
    /// Other files that determine the project's contents: settings, the registry and worktree
    /// lists.
    pub(crate) layout: BTreeSet<PathBuf>,
    /// The folder of the watcher's status file.
    #[serde(rename = "own")]
    pub(crate) status_folder: Vec<PathBuf>,
}

impl WatchSet {
    pub(crate) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.union(&self.project)
    }

    pub(crate) fn follows(&self, folder: &Path) -> bool {
        self.source.contains(folder) || self.project.contains(folder)
    }

    fn watches(&self) -> BTreeSet<&Path> {
        let source = if WATCHES_TREES { &self.roots } else { &self.source };
        let of_layout = self.layout.iter().flat_map(|path| path.ancestors().take(2));
        let folders =
            source.iter().chain(&self.project).chain(&self.status_folder).map(PathBuf::as_path);
        folders.chain(of_layout.filter(|path| path.is_dir())).collect()
    }
}

pub(crate) struct Watches {
    system: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

impl Watches {
    pub(crate) fn new(on_event: impl EventHandler) -> Result<Self> {
        // Leave out read events, or every build and search would wake the watcher.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system = RecommendedWatcher::new(on_event, config).map_err(unavailable)?;
        Ok(Self { system, watched: BTreeSet::new() })
    }

    /// Watches what `watch_set` lists, and nothing else. Returns the folders that are newly watched.
    pub(crate) fn follow(&mut self, watch_set: &WatchSet) -> Result<Vec<PathBuf>> {
        let wanted = watch_set.watches();
        for gone in self.watched.extract_if(.., |folder| !wanted.contains(folder.as_path())) {
            // The system has already dropped the watch of a deleted folder.
            let _ = self.system.unwatch(&gone);
        }
        let mut added = Vec::new();
        for folder in wanted {
            let whole_tree = WATCHES_TREES && watch_set.roots.contains(folder);
            if !self.watched.contains(folder) && self.add(folder, whole_tree)? {
                added.push(folder.to_owned());
            }
        }
        Ok(added)
    }

    /// A folder that was removed or renamed needs new watches, even if its name comes back.
    pub(crate) fn forget(&mut self, folder: &Path) {
        if !self.watched.contains(folder) {
            return;
        }
        for gone in self.watched.extract_if(.., |watched| watched.starts_with(folder)) {
            let _ = self.system.unwatch(&gone);
        }
    }

    fn add(&mut self, folder: &Path, whole_tree: bool) -> Result<bool> {
        fail::fail_point!("watch-add", |_| Err(unavailable(notify::Error::new(
            ErrorKind::MaxFilesWatch
        ))));
        let mode = if whole_tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        match self.system.watch(folder, mode) {
            Ok(()) => Ok(self.watched.insert(folder.to_owned())),
            // The folder was deleted after it was listed, or the index cannot read it either.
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
