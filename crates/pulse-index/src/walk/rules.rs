//! Pulse's own rules, applied to the names that git does not ignore.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::names::{Name, Names};
use super::patterns::{IgnoreFiles, Ruling};
use super::{MAX_FILE_BYTES, Skip, Walker, folders, is_linked_worktree, stamp};

const IGNORE_FILE: &str = ".pulseignore";

pub(super) enum Verdict {
    In {
        stamp: Option<u64>,
    },
    Out(Skip),
    /// A repository inside this one, whose files count as this one's.
    Tree,
    /// Git tracks it, but it is not there.
    Gone,
}

pub(super) struct Rules<'a> {
    pub(super) root: &'a Path,
    walker: &'a Walker<'a>,
    ignore_files: IgnoreFiles,
    /// Why each folder is left out, if it is.
    folders: FxHashMap<String, Option<Skip>>,
    /// A folder of clones is searched whole, while a clone inside a repository is someone else's.
    includes_clones: bool,
    started: SystemTime,
}

impl<'a> Rules<'a> {
    pub(super) fn new(walker: &'a Walker, root: &'a Path, warnings: &mut Vec<String>) -> Self {
        // Read even if git ignores it, as someone's private rules would be.
        let mut ignore_files = IgnoreFiles::default();
        ignore_files.read(root, IGNORE_FILE, warnings);
        let (folders, started) = (FxHashMap::default(), SystemTime::now());
        Self { root, walker, ignore_files, folders, includes_clones: false, started }
    }

    /// Reads the ignore files among `names`, and judges their folders.
    pub(super) fn learn(&mut self, names: &Names, is_repository: bool, warnings: &mut Vec<String>) {
        self.includes_clones = !is_repository;
        let paths = || names.found.iter().map(|name| name.path.as_str());
        let is_nested_ignore_file = |path: &&str| {
            path.strip_suffix(IGNORE_FILE).is_some_and(|folder| folder.ends_with('/'))
        };
        let mut ignore_files: Vec<_> = paths().filter(is_nested_ignore_file).collect();
        ignore_files.sort_by_key(|path| path.len());
        for path in ignore_files {
            self.ignore_files.read(self.root, path, warnings);
        }
        for folder in paths().filter_map(parent) {
            self.learn_folder(folder, names);
        }
    }

    fn learn_folder(&mut self, folder: &str, names: &Names) -> Option<Skip> {
        if let Some(known) = self.folders.get(folder) {
            return *known;
        }
        let reason = parent(folder)
            .and_then(|parent| self.learn_folder(parent, names))
            .or_else(|| self.by_patterns(folder, true))
            .or_else(|| names.linked_folders.iter().any(|it| it == folder).then_some(Skip::Symlink))
            .or_else(|| {
                let reason =
                    folders::by_name(folder).or_else(|| folders::by_content(folder, names));
                reason.filter(|_| !self.is_asked_for(folder, true))
            });
        self.folders.insert(folder.to_owned(), reason);
        reason
    }

    pub(super) fn into_closed_folders(self) -> Vec<String> {
        self.folders.into_iter().filter_map(|(folder, reason)| reason.map(|_| folder)).collect()
    }

    /// Why a folder need not even be entered.
    pub(super) fn closed(&self, folder: &str) -> Option<Skip> {
        let holds = |marker: &str| self.root.join(folder).join(marker).exists();
        let marked = || folders::MARKERS.iter().find(|(marker, _)| holds(marker));
        self.by_patterns(folder, true).or_else(|| {
            let reason = folders::by_name(folder).or_else(|| marked().map(|(_, reason)| *reason));
            reason.filter(|_| !self.is_asked_for(folder, true))
        })
    }

    pub(super) fn judge(&self, name: &Name) -> Verdict {
        let path = name.path.as_str();
        if let Some(reason) = parent(path).and_then(|folder| *self.folders.get(folder)?) {
            return Verdict::Out(reason);
        }
        let look_up = || fs::symlink_metadata(self.root.join(path));
        let about = match name.about.clone().map_or_else(look_up, Ok) {
            Ok(about) => about,
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Verdict::Gone;
            }
            Err(_) => return Verdict::Out(Skip::Unreadable),
        };
        match self.by_patterns(path, about.is_dir()) {
            Some(reason) => Verdict::Out(reason),
            None if about.is_dir() => self.judge_inner_repository(name),
            None => match self.against_file(path, &about) {
                Some(reason) => Verdict::Out(reason),
                None => Verdict::In { stamp: stamp::stamp(path, &about, self.started) },
            },
        }
    }

    fn against_file(&self, path: &str, about: &fs::Metadata) -> Option<Skip> {
        let has_extension = |ending: &String| {
            let start = path.len().checked_sub(ending.len());
            start
                .and_then(|start| path.get(start..))
                .is_some_and(|end| end.eq_ignore_ascii_case(ending))
        };
        if about.is_symlink() {
            // What it leads to is indexed under its own name, or lies outside.
            Some(Skip::Symlink)
        } else if !about.is_file() {
            Some(Skip::Unreadable)
        } else if pulse_syntax::is_secret_file(path) {
            Some(Skip::Secret)
        } else if let Some(reason) = crate::entry::against_name(path)
            && !self.walker.extensions.iter().any(has_extension)
            && !self.is_asked_for(path, false)
        {
            Some(reason)
        } else {
            (about.len() > MAX_FILE_BYTES).then_some(Skip::TooLarge)
        }
    }

    fn judge_inner_repository(&self, name: &Name) -> Verdict {
        let folder = self.root.join(&name.path);
        if !folder.join(".git").exists() {
            // Otherwise it is a tracked file that became a folder, whose files git lists too.
            let is_empty = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
            return if is_empty { Verdict::Out(Skip::EmptySubmodule) } else { Verdict::Gone };
        }
        if name.is_tracked {
            Verdict::Tree
        } else if is_linked_worktree(&folder) {
            Verdict::Out(Skip::Worktree)
        } else if self.includes_clones || self.is_asked_for(&name.path, true) {
            Verdict::Tree
        } else {
            Verdict::Out(Skip::NestedRepository)
        }
    }

    fn by_patterns(&self, path: &str, is_folder: bool) -> Option<Skip> {
        let is_knowledge = |folder: &PathBuf| *folder == self.root.join(path);
        if is_folder && self.walker.knowledge_folders.iter().any(is_knowledge) {
            return Some(Skip::Knowledge);
        }
        self.pattern_against(path, is_folder).map(|(reason, _)| reason)
    }

    pub(super) fn pattern_against(&self, path: &str, is_folder: bool) -> Option<(Skip, &str)> {
        match (
            self.walker.exclusions.ruling(path, is_folder),
            self.ignore_files.ruling(path, is_folder),
        ) {
            (Some(Ruling::Out(pattern)), _) => Some((Skip::Excluded, pattern)),
            (_, Some(Ruling::Out(pattern))) => Some((Skip::Pulseignore, pattern)),
            _ => None,
        }
    }

    /// A `!` line in `.pulseignore` overrules what Pulse would leave out of its own accord.
    fn is_asked_for(&self, path: &str, is_folder: bool) -> bool {
        self.ignore_files.ruling(path, is_folder) == Some(Ruling::In)
    }
}

fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}
